import sys

import pytest

from keytrack import formats
from keytrack_cli.main import main
from tests.formats.samples import annotations, walker

TRACKS = walker(1, range(40)), walker(2, range(40), x=300, label="car")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, tracks in {
        "truth.json": TRACKS,
        "all.txt": TRACKS,
        "one.txt": TRACKS[:1],
        "none.txt": (),
    }.items():
        format = formats.format_named("json" if name.endswith("json") else "mot")
        formats.write(annotations(*tracks), tmp_path / name, format)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["keytrack", "grade", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        ("truth.json all.txt", 0, "PASS"),
        ("all.txt truth.json", 0, "PASS"),
        ("truth.json one.txt", 1, "Track 2 (car, frames 0 to 39) is missing."),
        ("truth.json one.txt --wrong-tracks 0.5", 0, "is missing"),
        ("truth.json one.txt", 1, "precision 1.00000, recall 0.50000, IDF1 0.66667, HOTA 0.70711"),
        ("truth.json none.txt", 1, "FAIL"),
        ("none.txt all.txt", 2, "no track"),
        ("truth.json absent.txt", 2, "absent.txt"),
        ("truth.json all.txt --least-iou 7", 2, "--least-iou"),
    ],
)
def test_the_exit_code_tells_the_outcome(run, arguments, code, said):
    result, output = run(*arguments.split())
    assert result == code
    assert said in output
