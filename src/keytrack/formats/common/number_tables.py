"""Reading delimited tables of numbers, as programs write them and as spreadsheets save them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from keytrack.errors import BadInput

_SEPARATORS = ";\t|,"  # the comma last: beside any other it is a decimal mark
_PADDING = _SEPARATORS + ' "\xa0'
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_CLEAR_DECIMAL_COMMA = re.compile(r",(?!\d{3}(?!\d))|\d{4},|(?<!\d)0,")

CORNERS = ("left", "top", "right", "bottom")
_HEADER_WORDS = {
    "frame": "frameid frameno framenumber frameindex",
    "id": "track trackid objectid objid identity",
    "left": "bbleft bboxleft x xmin x1 xtl",
    "top": "bbtop bboxtop y ymin y1 ytl",
    "right": "bboxright xmax x2 xbr",
    "bottom": "bboxbottom ymax y2 ybr",
    "width": "bbwidth bboxwidth w",
    "height": "bbheight bboxheight h",
    "centre": "cx xc xcenter xcentre centerx centrex",
    "confidence": "conf score consider notignored",
    "class": "classid cls",
    "visibility": "vis",
    "lost": "outside",
}


def header_aliases(*columns: str) -> dict[str, str]:
    """Map each header word that may stand for one of these columns to the column's name."""
    return {word: name for name in columns for word in (name, *_HEADER_WORDS.get(name, "").split())}


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip(' "')))


@dataclass(frozen=True)
class Table:
    """(n,) columns by name, with each row's line number for error messages."""

    columns: Mapping[str, NDArray[np.float64]]
    lines: NDArray[np.int64]  # of each row, from 1

    def location(self, row: int) -> str:
        return f"line {self.lines[row]}"

    def corners(self) -> NDArray[np.float64]:
        return np.column_stack([self.columns[edge] for edge in CORNERS])

    def text_cells(self, by_line: Sequence[tuple[str, ...]], first: str) -> list[tuple[str, ...]]:
        """Pick each row's text cells from those of every line.

        If a row has none, column `first` is missing.
        """
        found = [by_line[line - 1] for line in self.lines.tolist()]
        if () in found:
            raise BadInput(f"{self.location(found.index(()))}: {first} is missing")
        return found

    def require(self, valid: NDArray[np.bool_], column: str, rule: str) -> None:
        """Raise `BadInput` for the first row that is not valid, with its value in `column` and the rule."""
        if not valid.all():
            row = int(valid.argmin())
            raise BadInput(f"line {self.lines[row]}: {column} is {self.columns[column][row]:.12g}; {rule}")


def read_table(text: str, layouts: Mapping[int, Sequence[str]], aliases: Mapping[str, str]) -> Table:
    """Read the columns that a header row names, or else those of the layout for so many cells.

    `layouts` maps the least number of cells to column names; the shortest lists those that must be there.
    `aliases` maps the words of a header row, in lower case without punctuation, to column names.
    """
    needed = layouts[min(layouts)]
    lines = text.split("\n")
    numbers = [n for n, line in enumerate(lines, 1) if line.strip(_PADDING)[:1] not in ("", "#")]
    start = next((at for at, n in enumerate(numbers) if _is_data(lines[n - 1])), len(numbers))
    above = lines[: numbers[start] - 1] if start < len(numbers) else lines
    named = _named_columns(above, aliases, needed)
    if start == len(numbers):
        if numbers and not named:
            raise BadInput(f"line {numbers[0]}: expected numbers: {', '.join(needed)}")
        return Table({name: np.empty(0) for name in needed}, np.empty(0, np.int64))

    numbers = numbers[start:]
    rows = _normalize_rows([lines[n - 1].rstrip(_PADDING) for n in numbers], numbers)
    cells = rows[0].count(",") + 1
    if cells < len(needed):
        raise BadInput(f"line {numbers[0]}: {cells} values, but a row needs {', '.join(needed)}")
    layout = layouts[max(least for least in layouts if least <= cells)]
    indices = named or {name: index for index, name in enumerate(layout)}
    if not named:
        for number, row in zip(numbers, rows, strict=True):
            if (count := row.count(",") + 1) != cells:
                raise BadInput(f"line {number}: {count} values, but line {numbers[0]} has {cells}")
    try:
        values = np.loadtxt(rows, delimiter=",", usecols=list(indices.values()), ndmin=2)
    except ValueError as error:
        raise BadInput(_first_error(rows, numbers, indices) or str(error)) from None
    table = Table(dict(zip(indices, values.T, strict=True)), np.array(numbers))
    for name, column in table.columns.items():
        table.require(np.isfinite(column), name, "it must be a number")
    return table


def _separator(line: str) -> str | None:
    """The line's delimiter, or None for runs of spaces."""
    line = line.rstrip(_PADDING)
    return next((mark for mark in _SEPARATORS if line.count(mark) > 1), None)


def _cells(line: str) -> list[str]:
    return [cell.strip(' "') for cell in line.split(_separator(line))]


def _is_data(line: str) -> bool:
    """Whether a line is mostly numbers. A row with a typo is still data, so it is refused and not skipped."""
    numeric = [bool(_NUMBER.fullmatch(cell)) for cell in _cells(line) if cell]
    return 2 * sum(numeric) > len(numeric) or numeric[:2] == [True, True]


def _named_columns(above: list[str], aliases: Mapping[str, str], needed: Sequence[str]) -> dict[str, int]:
    """Column positions by name, from a header row among the lines `above` the data; empty if there is none.

    A header row that lacks a needed column and contradicts the usual layout is refused.
    """
    for number, line in reversed(list(enumerate(above, 1))):
        names = [aliases.get(re.sub(r"\(.*\)|[\W_]", "", cell.lower())) for cell in _cells(line)]
        if missing := [name for name in needed if name not in names]:
            misplaced = any(name not in (None, usual) for name, usual in zip(names, needed, strict=False))
            if misplaced and len(set(names) - {None}) > 2:
                raise BadInput(f"line {number}: the header row has no column for {', '.join(missing)}")
        else:
            return {name: names.index(name) for name in names if name}
    return {}


def _normalize_rows(rows: list[str], numbers: list[int]) -> list[str]:
    """The rows with commas between their cells, points in their numbers, and no quotes."""
    separator = _separator(rows[0])
    if separator == "," and not any('"' in row for row in rows):
        return rows
    text = "\n".join(rows).replace('"', "")
    if separator != ",":
        if "," in text and not _CLEAR_DECIMAL_COMMA.search(text):
            number = numbers[text.count("\n", 0, text.index(","))]
            raise BadInput(f"line {number}: a comma may mark decimals or thousands; write 1.234 or 1234")
        text = text.replace(",", ".")
        text = text.replace(separator, ",") if separator else re.sub(r"(?<=\S)[^\S\n]+", ",", text)
    return text.split("\n")


def _first_error(rows: list[str], numbers: list[int], indices: Mapping[str, int]) -> str | None:
    for number, row in zip(numbers, rows, strict=True):
        cells = row.split(",")
        for name, index in indices.items():
            cell = cells[index].strip() if index < len(cells) else ""
            if not cell:
                return f"line {number}: {name} is missing"
            if not _NUMBER.fullmatch(cell):
                return f"line {number}: {name} is {cell[:40]!r}; it must be a number"
    return None
