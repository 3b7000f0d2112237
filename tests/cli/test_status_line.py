"""What a person at a terminal sees of a command that takes a while."""

import io
import time

import pytest

from keytrack_cli import status_line
from tests.support.server import eventually


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def rows(self):
        return [row.rpartition("\r\x1b[K")[2] for row in self.getvalue().split("\n")]


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(status_line, "DELAY_SECONDS", 0.01)
    monkeypatch.setattr(status_line, "REDRAW_SECONDS", 0.01)


def test_the_line_gives_way_to_output_and_to_questions_and_is_gone_at_the_end(monkeypatch):
    terminal = Terminal()
    monkeypatch.setattr("sys.stdout", terminal)
    monkeypatch.setattr("sys.stderr", terminal)
    with status_line.enable():
        eventually(lambda: terminal.rows()[-1].startswith("Working, "), 10)
        status_line.hide()
        print("Go ahead? ", end="")
        time.sleep(0.1)
        print("yes")
        status_line.set_text("Frame 7")
        eventually(lambda: terminal.rows()[-1].startswith("Frame 7, "), 10)
    assert terminal.rows() == ["Go ahead? yes", ""]


def test_a_script_gets_no_such_line(capsys):
    with status_line.enable():
        time.sleep(0.1)
    assert tuple(capsys.readouterr()) == ("", "")
