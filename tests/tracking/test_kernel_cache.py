"""A cached kernel never outlives the code that went into it. Each run is a process, as after an upgrade."""

import os
import subprocess
import sys

KERNEL = "from keytrack_tracker.tracking.kernels.simd import kernel\n{}\n@kernel\ndef {}(x):\n    return {}\n"
RUN = "from keytrack_trial.outer import outer; print(outer(1), sum(outer.stats.cache_hits.values()))"


def test_a_change_reaches_every_caller_and_nothing_else_recompiles(tmp_path):
    package = tmp_path / "keytrack_trial"
    package.mkdir()

    def run_after(**sources):
        """The result, and whether it came from the cache."""
        for name, source in sources.items():
            (package / f"{name}.py").write_text(source)
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        printed = subprocess.check_output([sys.executable, "-B", "-c", RUN], cwd=tmp_path, env=env)
        return tuple(map(int, printed.split()))

    inner = KERNEL.format("from .constants import STEP", "inner", "x + STEP")
    assert run_after(
        constants="STEP = 1",
        inner=inner,
        middle=KERNEL.format("from keytrack_trial import inner", "middle", "inner.inner(x)"),
        outer=KERNEL.format("from keytrack_trial.middle import middle", "outer", "10 * middle(x)"),
    ) == (20, 0)
    assert run_after(inner=inner, unrelated="STEP = 5") == (20, 1)
    assert run_after(inner=inner.replace("x + STEP", "x - STEP")) == (0, 0)
    assert run_after(constants="STEP = 3") == (-20, 0)
