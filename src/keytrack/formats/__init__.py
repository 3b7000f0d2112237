"""Annotation files: one model, and a small module for each format.

A format has a row in `registry.py`, a rule in `recognising.py`, and its name in
tests/formats/test_round_trips.py. Its `read` collects `Rows`, which `assembled` checks and turns into
`keytrack.domain.annotations`. Its `write` gets a `Header` and then windows, which are the pieces of all
tracks in one run of frames after another. `sheets.py` gives them as columns, and `pieces.whole_tracks` track
by track.
"""

from keytrack.formats.read_write import read, write
from keytrack.formats.registry import FORMATS, Format, format_named

__all__ = ["FORMATS", "Format", "format_named", "read", "write"]
