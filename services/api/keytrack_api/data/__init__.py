"""A project as a data set: its figures, and a gallery in which wrong labels can be seen and mended."""
