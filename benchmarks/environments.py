"""Peers bring other builds of OpenCV, so they are installed apart from keytrack."""

import subprocess
import sys
from pathlib import Path


def peer_python(name: str, *packages: str) -> Path:
    """The Python of an environment under build/ with these packages. The first call makes it."""
    folder = Path(__file__).parents[1] / "build" / name
    python = folder / "bin" / "python"
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        (folder / "installed").touch()
    return python
