"""A service compiles nothing in its own process, where that would hold up every request."""

import numba

from keytrack_tracker.paths import warm_up
from keytrack_tracker.tracking import methods


def test_only_a_kernel_that_is_not_cached_needs_a_child(monkeypatch, tmp_path):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def double(number):
        return 2 * number

    kernel = numba.njit(cache=True)(double)
    monkeypatch.setattr(methods, "load", lambda _: kernel(1))
    assert (warm_up._load_without_compiling(methods.DEFAULT), kernel.signatures) == (False, [])
    assert numba.njit(cache=True)(double)(1) == 2  # As the child would.
    assert (warm_up._load_without_compiling(methods.DEFAULT), len(kernel.signatures)) == (True, 1)
