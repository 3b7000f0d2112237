"""Joining the tracks of overlapping segments into video tracks."""
