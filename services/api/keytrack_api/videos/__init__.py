"""Videos and their segments."""
