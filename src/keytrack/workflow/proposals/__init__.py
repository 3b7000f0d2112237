"""Proposals in a project: how jobs begin with them, and which detector makes them."""
