"""The default method: ridge-regression templates. See `pipeline` for gaps, and `open_end` for the rest."""
