"""A project's proposals: how far they are, and what the operator can ask for."""
