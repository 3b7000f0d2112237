"""An LRU cache for what the service keeps between edits. It affects speed and nothing else."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class Cache(Generic[_Value]):
    """Evicts the least recently used values beyond `limit` bytes, as `size` counts them. Thread-safe."""

    def __init__(self, limit: int, size: Callable[[_Value], int]) -> None:
        self._limit, self._size = limit, size
        self._values: OrderedDict[Hashable, _Value] = OrderedDict()
        self._lock = threading.Lock()
        self.bytes = 0

    def get(self, key: Hashable) -> _Value | None:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
            return self._values.get(key)

    def __setitem__(self, key: Hashable, value: _Value) -> None:
        with self._lock:
            if key in self._values:
                self.bytes -= self._size(self._values.pop(key))
            self._values[key] = value
            self.bytes += self._size(value)
            while self.bytes > self._limit:
                self.bytes -= self._size(self._values.popitem(last=False)[1])


class CacheView(Generic[_Value]):
    """The entries of a cache under one prefix, such as a segment's id."""

    def __init__(self, cache: Cache[_Value], prefix: Hashable) -> None:
        self._cache, self._prefix = cache, prefix

    def get(self, key: Hashable) -> _Value | None:
        return self._cache.get((self._prefix, key))

    def __setitem__(self, key: Hashable, value: _Value) -> None:
        self._cache[self._prefix, key] = value
