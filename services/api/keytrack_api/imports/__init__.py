"""Imports: annotation files as gold, as finished work, or as a starting point for workers."""
