"""What a table's first lines show: its separator, its header row, and some rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import TYPE_CHECKING

from keytrack.formats.common.tables.column_names import count_known

if TYPE_CHECKING:
    from _csv import Reader

SPACES = " "  # as a separator: any run of spaces and tabs
_SEPARATORS = (";", "\t", "|", ",", SPACES)  # the comma late: beside another it is a decimal mark
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_COMMENT = re.compile(r'[ \t"]*#(?!N/A|[A-Z/0]+[!?]|#+[,;\t]\S)')  # but no spreadsheet's error, as #REF! is
_MAX_LINES_ABOVE = 1000


@dataclass(frozen=True)
class Head:
    separator: str
    lines_above: int  # the first row: titles, comments and the header row
    rows: list[list[str]]  # without the cells before `indent`
    indent: int = 0  # columns before the first that has data, in a table with no header row
    header: tuple[str, ...] = ()
    header_line: int = 0
    unexpected_line: int = 0  # the first that has text, if none has data


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def count_leading_numbers(row: Iterable[str]) -> int:
    return len(list(takewhile(is_number, row)))


def to_float(cell: str) -> float:
    """The value of a cell that `is_number`."""
    return float(cell.replace(",", "."))


def cell_reader(lines: Iterable[str], separator: str, quotes: bool = True) -> "Reader":
    """Yields each line's cells. A comment has none."""

    def tidied() -> Iterator[str]:
        for line in lines:
            if "#" in line and _COMMENT.match(line):
                yield ""
            else:
                yield (line.replace("\t", " ") if separator == SPACES else line).rstrip() + "\n"

    quote = '"' if quotes else None
    return csv.reader(tidied(), delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)


def trim_row(row: list[str]) -> list[str]:
    """Drops the empty cells at its end."""
    while row and not row[-1].strip():
        row.pop()
    return row


def read_head(text: str) -> Head:
    """`text` is the start of a file, in whole lines."""
    lines = text.split("\n")
    data = (
        (at, separator)
        for at, line in enumerate(lines[:_MAX_LINES_ABOVE])
        for separator in _SEPARATORS
        if _is_data(_cells(line, separator))
    )
    start, separator = next(data, (None, ","))
    if start is None:
        header, line = _find_header(lines[:_MAX_LINES_ABOVE], separator, None)
        texts = (number for number, each in enumerate(lines, 1) if _cells(each, separator))
        return Head(separator, line, [], 0, header, line, next(texts, 0))
    rows = [cells for line in lines[start:] if (cells := _cells(line, separator))]
    first, indent = rows[0], min(len(list(takewhile(lambda cell: not cell, row))) for row in rows)
    if first[-1] == str(len(numbers := list(filter(None, first))) - 1) and numbers == _counting(len(numbers)):
        # pandas numbers columns that have no names, and leaves the cell above its index empty.
        indent = len(first) - len(numbers)
        return Head(separator, start + 1, [row[indent:] for row in rows[1:]], indent)
    header, line = _find_header(lines[:start], separator, len(first))
    if header:
        return Head(separator, start, rows, 0, header, line)
    return Head(separator, start, [row[indent:] for row in rows], indent)


def _counting(count: int) -> list[str]:
    return [str(number) for number in range(count)]


def _cells(line: str, separator: str) -> list[str]:
    """One line's cells. If its quotes do not pair up, they are text."""
    try:
        cells = next(cell_reader([line], separator))
    except csv.Error:
        if separator != SPACES and line.count('"') % 2 == 0:
            return []
        cells = next(cell_reader([line], separator, quotes=False))
    return trim_row([cell.strip() for cell in cells])


def _is_data(cells: list[str]) -> bool:
    """A row with a typo is still data, so that it is refused and not skipped."""
    return sum(map(is_number, cells)) >= 4 or count_leading_numbers(cells) >= 2


def _find_header(above: list[str], separator: str, width: int | None) -> tuple[tuple[str, ...], int]:
    """The header row and its line number: the line with most names of columns, if it has three.

    Otherwise it is the last line that is shaped like a row, whose words are then unknown ones.
    """
    named = [
        (tuple(_cells(line.lstrip("# "), mark)), number)
        for number, line in enumerate(above, 1)
        for mark in (separator, *_SEPARATORS)
    ]
    best = max(named, key=lambda each: count_known(each[0]), default=((), 0))
    if count_known(best[0]) >= 3:
        return best
    for number, line in reversed(list(enumerate(above, 1))):
        cells = _cells(line if separator == SPACES else line.lstrip("# "), separator)
        if width and (len(cells) == width if separator == SPACES else len(list(filter(None, cells))) >= 5):
            return tuple(cells), number
    return (), 0
