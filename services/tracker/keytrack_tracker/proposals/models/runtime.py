"""Where the networks run, and in which precision."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from keytrack.errors import TooLarge


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16() -> bool:
    """Whether the hardware computes in bfloat16. It then takes half the time; emulated, it takes far more."""
    if device().type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def fast_precision() -> torch.autocast:
    return torch.autocast(device().type, torch.bfloat16, enabled=has_bfloat16())


@contextmanager
def named_memory_errors() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # On a CPU, PyTorch reports a failed allocation as a plain RuntimeError.
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or "allocate memory" in str(error):
            raise TooLarge(
                "The detector needs more memory than the process may have. Allow it 2 GB or more."
            ) from error
        raise
