"""Imports: annotation files as gold, as finished work, or as proposals."""
