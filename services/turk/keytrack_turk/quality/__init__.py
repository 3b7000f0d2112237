"""Telling the good from the bad and the ugly (section 4.3)."""
