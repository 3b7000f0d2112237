"""Ultralytics' labels: a file for each picture, and a line for each box, in shares of the picture."""
