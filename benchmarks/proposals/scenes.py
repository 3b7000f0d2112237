"""Scoring a command on the scenes, in which every object has ground truth."""

import json
import shlex
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.environments import peer_python
from benchmarks.report import shared_folder
from tests.support.server import KEYTRACK

PROPOSE = f"{shlex.quote(str(KEYTRACK))} propose {{video}} -o {{out}}"


def peers_python() -> Path:
    return peer_python("trackers", "trackers==2.6.1", "trackeval==1.3.0")


def botsort() -> str:
    """The command that links `{det}` with BoT-SORT."""
    return (
        shlex.join([str(peers_python()), "-P", str(Path(__file__).with_name("botsort.py"))])
        + " {video} {det} {out}"
    )


def score(command: str, every: int = 1, scenes: Path | None = None) -> dict[str, dict[str, float]]:
    """The figures of each scene, and their "mean". score_scenes.py explains them, and `command`."""
    with TemporaryDirectory() as folder:
        figures, scorer = Path(folder, "figures.json"), shared_folder() / "score_scenes.py"
        options = "--run", command, "--every", str(every), "--json", figures
        subprocess.run([peers_python(), scorer, scenes or shared_folder() / "scenes", *options], check=True)
        return json.loads(figures.read_text())
