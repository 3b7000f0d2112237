"""Numba kernels that take and return arrays. Each has a slow reference version in the tests."""
