"""A column with few distinct values, such as labels."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

_Value = TypeVar("_Value", bound=Hashable)
_Other = TypeVar("_Other", bound=Hashable)


@dataclass(frozen=True)
class Coded(Generic[_Value]):
    values: Sequence[_Value]  # distinct
    codes: NDArray[np.int32]  # (n,): each row's index into `values`

    @classmethod
    def of(cls, items: Iterable[_Value]) -> "Coded[_Value]":
        """Its values are in the order in which they first appear."""
        coder = Coder[_Value]()
        coder.add(items)
        return coder.finish()

    @staticmethod
    def of_numbers(numbers: NDArray[Any]) -> "Coded[float]":
        values = np.unique(numbers)
        return Coded(values.tolist(), values.searchsorted(numbers).astype(np.int32))

    @classmethod
    def repeated(cls, value: _Value, length: int) -> "Coded[_Value]":
        return cls([value], np.zeros(length, np.int32))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: NDArray[Any]) -> "Coded[_Value]":
        return Coded(self.values, self.codes[rows])

    def map(self, function: Callable[[_Value], _Other]) -> "Coded[_Other]":
        mapped = Coded.of(map(function, self.values))
        return Coded(mapped.values, mapped.codes[self.codes])

    def column(self, function: Callable[[_Value], Any], dtype: type) -> NDArray[Any]:
        """An (n,) array of what the function gives for each row's value."""
        found: NDArray[Any] = np.fromiter(map(function, self.values), dtype)[self.codes]
        return found

    def mask(self, test: Callable[[_Value], bool]) -> NDArray[np.bool_]:
        return self.column(test, bool)


class Coder(Generic[_Value]):
    """Builds a `Coded` column part by part."""

    def __init__(self) -> None:
        self._numbers: defaultdict[_Value, int] = defaultdict(count().__next__)
        self._codes = array("i")

    def add(self, items: Iterable[_Value]) -> None:
        self._codes.extend(map(self._numbers.__getitem__, items))

    def finish(self) -> Coded[_Value]:
        return Coded(list(self._numbers), np.frombuffer(self._codes, np.int32))
