"""Numba's cache on disk, keyed by all the code that goes into a kernel.

A kernel holds a compiled copy of every kernel and constant that it uses, but Numba looks only at the
kernel's own file to see whether it has changed.
"""

import ast
import hashlib
import sys
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from numba.core.caching import CompileResultCacheImpl, FunctionCache


class _Files(CompileResultCacheImpl):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        # In the names, so that two versions which share a folder never write to the same file.
        self._filename_base += f".{_digest(function.__module__)}"


class KernelCache(FunctionCache):
    _impl_class = _Files


@cache
def _digest(module: str) -> str:
    """Of a module, and of every module of keytrack's that it imports, directly or through others."""
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in sources and name in sys.modules:
            sources[name], imported = _read(name)
            waiting += (other for other in imported if other.startswith("keytrack"))
    return hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()[:16]


@cache
def _read(name: str) -> tuple[bytes, list[str]]:
    module = sys.modules[name]
    source = Path(module.__file__).read_bytes() if module.__file__ else b""
    return source, list(_imported(ast.parse(source), module.__package__))


def _imported(tree: ast.Module, package: str | None) -> Iterator[str]:
    """What may be a module, among the names that the top level imports. A kernel sees no others."""
    for statement in tree.body:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            origin = resolve_name("." * statement.level + (statement.module or ""), package)
            yield origin
            yield from (f"{origin}.{alias.name}" for alias in statement.names)
