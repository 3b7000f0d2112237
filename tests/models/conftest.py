import sys

import pytest

from keytrack_cli.main import main
from tests.support import tiers


@pytest.fixture(scope="module")
def pytorch():
    tiers.needs_pytorch()


@pytest.fixture
def propose(monkeypatch, capsys):
    """Runs the command in this process, which has PyTorch loaded. Gives its status and its messages."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["keytrack", "propose", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, capsys.readouterr().err

    return run
