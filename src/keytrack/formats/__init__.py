"""Annotation files: a module or folder for each format, and their shared helpers in `common`.

To add a format, give it an entry in `registry.py`, a rule in `sniffing.py`, and a row in
tests/formats/test_round_trips.py.

Its `read` collects a row for each box in `common.rows.Rows`. It returns them as `Parsed`, from which tracks
or detections are built, or it builds its tracks with `build_annotations`.

Its `write` takes a `Header` and a stream of windows, each with the pieces of all tracks in a run of frames.
`common.box_columns` turns windows into arrays, and `common.spooling.whole_tracks` into one track after
another.
"""

from keytrack.formats.read_write import read, write
from keytrack.formats.registry import FORMATS, WRITTEN, Format, format_named

__all__ = ["FORMATS", "WRITTEN", "Format", "format_named", "read", "write"]
