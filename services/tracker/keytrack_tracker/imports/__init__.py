"""Imports: an annotation file is read, fitted to its video and project, and cut into segments."""
