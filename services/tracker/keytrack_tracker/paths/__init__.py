"""Answers each edit with the paths of the tracks that it changed."""
