"""Fills Numba's cache on disk with the default tracking method's kernels."""

from keytrack_tracker.tracking import methods

if __name__ == "__main__":
    methods.load(methods.DEFAULT)
