"""The fast tier (`pytest --fast`): the tests that need no other process and no PyTorch. Of those that open an
SQLite database, it takes only the first in each file.

Tests are not marked. One is left out at the moment that it asks for what the tier does not give.
"""

import sys
import threading
from pathlib import Path

import pytest
from sqlalchemy import Engine, event

REASON = "not in the fast tier"
_fast = False


def needs_another_process():
    """Call before starting or connecting to one. In the fast tier, this ends the test."""
    if _fast:
        pytest.skip(REASON)


def needs_pytorch():
    """Call before importing it, which takes seconds. In the fast tier, this ends the test."""
    needs_another_process()
    pytest.importorskip("torch").set_num_threads(1)  # Its threads spin while other test processes run.


def is_left_out(report):
    return report.skipped and REASON in str(report.longrepr)


class FastTier:
    """A pytest plugin that holds tests to the rule."""

    def __init__(self):
        global _fast
        _fast = True
        self._test, self._first_in_file = None, {}
        sys.addaudithook(self._on_audit_event)
        event.listen(Engine, "do_connect", self._on_database_connection)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item):
        self._test = item

    def _on_audit_event(self, name, arguments):
        """Notices a new Python process, including one that keytrack itself starts."""
        if name == "subprocess.Popen" and Path(arguments[0]).parent == Path(sys.executable).parent:
            needs_another_process()

    def _on_database_connection(self, *_):
        if threading.current_thread() is not threading.main_thread():  # The template is made on another.
            return
        if self._first_in_file.setdefault(self._test.path, self._test) is not self._test:
            pytest.skip(REASON)
