"""Reviewing and correcting stitched work."""
