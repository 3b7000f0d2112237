"""The fast tier (`pytest --fast`): every test that runs within pytest's own process.

Tests are not marked. One leaves the tier at the moment that it asks for a database server, a broker, a
browser or any other process.
"""

import sys
from pathlib import Path

import pytest

REASON = "needs another process"
_fast = False


def needs_another_process():
    """Call before starting or connecting to one. In the fast tier, this ends the test."""
    if _fast:
        pytest.skip(REASON)


def _notice_python_processes(event, arguments):
    """An audit hook. It also sees the child processes that keytrack itself starts."""
    if event == "subprocess.Popen" and Path(arguments[0]).parent == Path(sys.executable).parent:
        needs_another_process()


def keep_to_fast_tier():
    global _fast
    _fast = True
    sys.addaudithook(_notice_python_processes)


def is_left_out(report):
    return report.skipped and REASON in str(report.longrepr)
