"""Publishing, gold segments, workers and markets."""
