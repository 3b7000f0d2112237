"""Taking a job, saving its tracks, reading their paths, and submitting."""
