"""Joins the tracks of neighbouring segments into video tracks."""
