"""keytrack's own JSON. It loses nothing."""

from keytrack.formats.native.reading import read
from keytrack.formats.native.writing import write

__all__ = ["read", "write"]
