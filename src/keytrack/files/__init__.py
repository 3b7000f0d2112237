"""Helpers for files that formats, the media store and the client share."""
