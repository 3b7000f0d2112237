"""Proposals in a project: the handlers that link imported detections, run detectors, and learn."""
