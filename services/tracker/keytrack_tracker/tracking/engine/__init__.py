"""Runs any tracking method over a video: plans chunks, decodes and crops pictures, and assembles paths."""
