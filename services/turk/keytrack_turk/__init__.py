"""Opens a job for each segment and decides on the work that comes back."""
