"""A job in someone's hands: opening it, saving, merging newer work, and submitting."""
