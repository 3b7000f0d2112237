"""Annotation files: one model, and a small module for each format."""

from keytrack.formats.model import Annotations, Boxes, FileLabel, FileTrack, Gap, Header, VideoFacts, Window
from keytrack.formats.registry import FORMATS, Format, format_named, read, write

__all__ = [
    "FORMATS",
    "Annotations",
    "Boxes",
    "FileLabel",
    "FileTrack",
    "Format",
    "Gap",
    "Header",
    "VideoFacts",
    "Window",
    "format_named",
    "read",
    "write",
]
