"""Annotation files: one model, and a small module for each format."""

from keytrack.formats.files import read, write
from keytrack.formats.model import Annotations, Boxes, FileLabel, FileTrack, Gap, Header, VideoFacts, Window
from keytrack.formats.options import ExportOptions
from keytrack.formats.registry import FORMATS, Format, format_named

__all__ = [
    "FORMATS",
    "Annotations",
    "Boxes",
    "ExportOptions",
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
