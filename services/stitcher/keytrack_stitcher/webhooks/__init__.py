"""Telling other programs that a video has finished or failed."""
