"""Label Studio's video rectangles: key frames that count from 1, in percent of the picture."""
