"""Links across borders, and video-track ids. Written by the stitcher."""
