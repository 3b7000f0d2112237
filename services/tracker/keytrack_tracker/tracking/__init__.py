"""From key frames and pixels to a box on every frame. docs/tracker.md explains the method."""
