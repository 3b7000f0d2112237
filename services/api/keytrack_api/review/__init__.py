"""Looking at stitched work, and putting it right."""
