"""Compiling the kernels before the first edit."""

from collections.abc import Iterator

from keytrack_tracker.tracking import methods


def compile_kernels() -> Iterator[None]:
    """Fills Numba's cache on disk. It is for a child process: compiling holds the GIL for many seconds."""
    methods.load("auto")
    yield
