"""A page of the manual, whose examples are run by bash just as they are written."""

import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.server import KEYTRACK, PATIENCE, Process

ROOT = Path(__file__).parents[2]
# Lines that install or build. .ci/run, .ci/installed, .ci/image and tests/deployment do what they do.
SETTING_UP = re.compile(r"python3 -m venv |pip install |make |docker compose |deploy/secrets|uv pip compile ")


def blocks_of(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def examples_of(page):
    """In order: each line of an `sh` block, each `bash` block, and each quoted command that has arguments."""
    found = []
    pattern = r"```(\w*)\n(.*?)```|`(keytrack [a-z]+ [^`]+)`"
    for language, block, quoted in re.findall(pattern, page.read_text(), re.DOTALL):
        if language == "sh":
            found += [line for line in block.splitlines() if not SETTING_UP.match(line)]
        elif language == "bash" or quoted:
            found.append(block or quoted)
    return found


class Page:
    def __init__(self, file, folder, env):
        """Examples run in `folder`. `left` has those that have not been run."""
        self.left, self.folder = examples_of(file), folder
        self.env = env | {"PATH": f"{Path(KEYTRACK).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(self, *beginnings, filling=None):
        """Runs the examples that begin with any of these, or else all that are left. Returns their output.

        `filling` maps a placeholder, or any other text of the examples, to what takes its place.
        """
        return "".join(self.shell(line) for line in self._take(beginnings, filling))

    def shell(self, script):
        """Every question is answered with yes, on a terminal."""
        keyboard, terminal = os.openpty()
        with os.fdopen(keyboard, "w") as typing, os.fdopen(terminal) as stdin:
            print("y", file=typing, flush=True)
            done = subprocess.run(
                ["bash", "-eo", "pipefail", "-c", script],
                cwd=self.folder,
                env=os.environ | self.env,
                stdin=stdin,
                capture_output=True,
                text=True,
                timeout=PATIENCE,
            )
        assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
        return done.stdout

    @contextmanager
    def serving(self, beginning, filling=None):
        """Starts the one example that begins so, and yields its process."""
        (line,) = self._take([beginning], filling)
        script = f"cd '{self.folder}' && exec env {line}"
        process = Process(self.folder / "server.log", ["-c", script], self.env, program="bash")
        try:
            yield process
        finally:
            process.stop()

    def _take(self, beginnings, filling):
        taken = [line for line in self.left if line.startswith(tuple(beginnings) or "")]
        assert taken, f"No example is left that begins with {beginnings}."
        self.left = [line for line in self.left if line not in taken]
        for placeholder, text in (filling or {}).items():
            taken = [line.replace(placeholder, str(text)) for line in taken]
        return taken
