"""What the service remembers between edits. It affects speed and nothing else."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class Cache(Generic[_Value]):
    """Forgets the least recently used beyond a limit of bytes. Safe for threads."""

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


class Section(Generic[_Value]):
    """One segment's part of a cache."""

    def __init__(self, cache: Cache[_Value], segment_id: str) -> None:
        self._cache, self._segment_id = cache, segment_id

    def get(self, key: Hashable) -> _Value | None:
        return self._cache.get((self._segment_id, key))

    def __setitem__(self, key: Hashable, value: _Value) -> None:
        self._cache[self._segment_id, key] = value
