"""Exports: asking for one, following it, and fetching its file. The tracker service writes them."""
