"""Turning an imported file into submissions, and withdrawing them."""
