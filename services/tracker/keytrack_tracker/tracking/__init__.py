"""From key frames and pixels to a box on every frame. docs/tracker.md explains how.

`engine` cuts tracks into chunks and feeds them pictures, `methods` fill one chunk with boxes, and `kernels`
are the compiled loops that methods share. Imports run in that order.
"""
