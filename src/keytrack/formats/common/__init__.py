"""Helpers that the formats share. Nothing here imports a format."""
