"""Reading a table's rows into columns, a block of lines at a time."""

import csv
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keytrack.errors import BadInput
from keytrack.formats.common.coded import Coded, Coder
from keytrack.formats.common.tables.head import SPACES, cell_reader, is_number, to_float, trim_row
from keytrack.formats.common.tables.layout import Layout

WORDS = "words"
_BLOCK_LINES = 20_000
_CLEAR_DECIMAL_COMMA = re.compile(r",(?!\d{3}(?!\d))|\d{4},|(?<!\d)0,")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_SPELLED = {"true": "1", "false": "0", "yes": "1", "no": "0"}
_EMPTY = ("", "none", "null", "na", "n/a", "nan")

Locator = Callable[[int], str]  # from a line's number to where it is, for messages


@dataclass(frozen=True)
class Table:
    """(n,) columns by name. A reader may `pop` those that it has used, to free their memory."""

    numbers: dict[str, NDArray[np.float64]]
    texts: dict[str, Coded[Any]]
    lines: NDArray[np.int32]  # each row's line number
    locate: Locator

    @property
    def length(self) -> int:
        return len(self.lines)

    def location(self, row: int) -> str:
        return self.locate(int(self.lines[row]))

    def require(self, valid: NDArray[np.bool_], column: str, rule: str) -> None:
        """Raise `BadInput` for the first row that is not valid, with its value in `column` and the rule."""
        if not valid.all():
            row = int(valid.argmin())
            raise BadInput(f"{self.location(row)}: {column} is {self.numbers[column][row]:.12g}; {rule}")

    def stack(self, names: Sequence[str]) -> NDArray[np.float64]:
        return np.column_stack([self.numbers[name] for name in names])


def read_table(lines: Iterable[str], layout: Layout, locate: Locator = "line {}".format) -> Table:
    reader = _TableReader(layout, locate)
    rest, done = islice(lines, layout.lines_above, None), layout.lines_above
    while block := list(islice(rest, _BLOCK_LINES)):
        done += reader.add_plain_numbers(block, done) or reader.add_cells(block, rest, done)
    return reader.finish()


@dataclass
class _TableReader:
    """Columns grow in `array`s, which are enlarged in place, so that a table is never in memory twice."""

    layout: Layout
    locate: Locator
    columns: defaultdict[str, "array[float]"] = field(default_factory=lambda: defaultdict(lambda: array("d")))
    lines: "array[int]" = field(default_factory=lambda: array("i"))
    coders: defaultdict[str, Coder[Any]] = field(default_factory=lambda: defaultdict(Coder))
    has_decimal_commas: bool = False  # Some comma can be nothing else.
    unclear_line: int | None = None  # the first with a number such as 1,250

    def add_plain_numbers(self, block: list[str], done: int) -> int:
        """Add a block that is nothing but rows of numbers, three times as fast. Returns the lines it took."""
        layout = self.layout
        if block[0].isspace() or not block[0] or self._text_names() or layout.separator == ";":
            return 0
        try:
            delimiter = None if layout.separator == SPACES else layout.separator
            values = np.loadtxt(block, delimiter=delimiter, comments=None, ndmin=2)
        except ValueError:
            return 0
        rows, width = values.shape
        if rows < len(block) or width not in layout.widths:
            return 0
        if any(at >= width and name not in layout.optional for name, at in layout.positions.items()):
            return 0
        for name, at in layout.positions.items():
            self.columns[name].frombytes((values[:, at] if at < width else np.full(rows, np.nan)).tobytes())
        self.lines.frombytes(np.arange(done + 1, done + 1 + rows, dtype=np.intc).tobytes())
        return len(block)

    def add_cells(self, block: list[str], rest: Iterator[str], done: int) -> int:
        """Add any block. Returns the lines it took, which include those of `rest` that a cell runs into."""
        layout, rows, lines = self.layout, [], []
        reader, taken = cell_reader(chain(block, rest), layout.separator, layout.quotes), 0
        try:
            for row in reader:
                if trim_row(row):
                    rows.append(row)
                    lines.append(done + taken + 1)
                if (taken := reader.line_num) >= len(block):
                    break
        except csv.Error as error:
            raise BadInput(f"{self.locate(done + taken + 1)}: a quote is out of place ({error})") from None
        self._check_widths(rows, lines)
        for name, at in layout.positions.items():
            cells = [row[at] if at < len(row) else "" for row in rows]
            if name in layout.texts:
                self.coders[name].add(cells)
            else:
                self.columns[name].frombytes(self._numbers(name, cells, lines).tobytes())
        if layout.words_from is not None:
            self.coders[WORDS].add([tuple(row[layout.words_from :]) for row in rows])
        self.lines.extend(lines)
        return taken

    def finish(self) -> Table:
        lines, locate, layout = self.lines, self.locate, self.layout
        if self.unclear_line and not self.has_decimal_commas:
            place = locate(self.unclear_line)
            raise BadInput(f"{place}: a comma may mark decimals or thousands; write 1.234 or 1234")
        texts = {name: self.coders[name].finish() for name in self._text_names()}
        numbers = {name: np.frombuffer(self.columns[name]) for name in layout.positions if name not in texts}
        self.columns.clear()
        table = Table(numbers, texts, np.frombuffer(lines, np.int32), locate)
        for name, column in numbers.items():
            valid = ~np.isinf(column) if name in layout.optional else np.isfinite(column)
            table.require(valid, name, "it must be a number")
        for name in texts.keys() - {WORDS, *layout.optional}:
            if (empty := texts[name].mask(lambda text: not text.strip())).any():
                raise BadInput(f"{table.location(int(empty.argmax()))}: {name} is missing")
        return table

    def _text_names(self) -> list[str]:
        names = [name for name in self.layout.positions if name in self.layout.texts]
        return names + [WORDS] * (self.layout.words_from is not None)

    def _check_widths(self, rows: list[list[str]], lines: list[int]) -> None:
        widths = self.layout.widths
        for row, line in zip(rows, lines, strict=True):
            if len(row) not in widths:
                limit = f"at most {widths[-1]}" if len(row) > widths[-1] else f"at least {widths[0]}"
                expected = f"the first row has {widths[0]}" if len(widths) == 1 else f"a row has {limit}"
                raise BadInput(f"{self.locate(line)}: {len(row)} values, but {expected}")

    def _numbers(self, name: str, cells: list[str], lines: list[int]) -> NDArray[np.float64]:
        if self.layout.separator == ";":  # as spreadsheets have it where a point marks thousands
            pointed = [cell for cell in cells if "." in cell]
            if 0 < len(pointed) < len(cells) and all(map(_THOUSANDS.fullmatch, pointed)):
                place = self.locate(lines[cells.index(pointed[0])])
                raise BadInput(f"{place}: {name} is {pointed[0]}; a point may mark decimals or thousands")
        with suppress(ValueError):
            return np.array(cells, np.float64)
        self.has_decimal_commas |= bool(_CLEAR_DECIMAL_COMMA.search(" ".join(cells)))
        values = {}
        for cell in dict.fromkeys(cells):
            word = cell.strip().lower()
            if word in _EMPTY and name in self.layout.optional:
                values[cell] = np.nan
            elif is_number(word := _SPELLED.get(word, word)):
                values[cell] = to_float(word)
                if "," in word and self.unclear_line is None:
                    self.unclear_line = lines[cells.index(cell)]
            else:
                problem = f"is {cell.strip()[:40]!r}; it must be a number" if word else "is missing"
                raise BadInput(f"{self.locate(lines[cells.index(cell)])}: {name} {problem}")
        return np.array([values[cell] for cell in cells])
