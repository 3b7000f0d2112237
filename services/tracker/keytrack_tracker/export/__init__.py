"""Exports: the stitched tracks of a video, written to the media store."""
