"""The built front end."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
