"""Values and pure functions: tracks, paths, labels, matching, grading, pay and stitching. No I/O."""
