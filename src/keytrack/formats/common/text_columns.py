"""Separating the text columns, such as labels, from a table of numbers."""

import csv
import re
from functools import cache

from keytrack.formats.common.number_tables import is_number

_HEAD_CHARACTERS = 20_000  # characters, in which the first row and any header row lie
_AFTER_FIRST_NUMBER = re.compile(r'[ "]*[-+]?\d[\d.eE+]*(?:,0+(?=[;\t]))?"? *([;\t|,]?)(?=[ "]*[-+\d])')
_WORD = re.compile(r'"([^"]*)"|([^\s"]+)')


def first_row(text: str) -> tuple[str | None, list[str]]:
    """The separator and cells of the first line that begins with two numbers. None means runs of spaces."""
    for line in text[:_HEAD_CHARACTERS].split("\n"):
        if found := _AFTER_FIRST_NUMBER.match(line):
            separator = found[1] or None
            cells = [cell.strip() for cell in line.split(separator)]
            if len(cells) > 2 and is_number(cells[1]):
                return separator, cells
    return None, []


def header_row(text: str, *names: str) -> tuple[str | None, list[str]]:
    """The separator and lower-case cells of the first line that has all these names."""
    for line in text[:_HEAD_CHARACTERS].lower().split("\n"):
        separator = next((mark for mark in ";\t|," if mark in line), None)
        cells = [cell.strip(' "') for cell in line.split(separator)]
        if {*names} <= {*cells}:
            return separator, cells
    return None, []


def split_off_text(text: str, column: str, index: int, to_the_end: bool) -> tuple[str, list[tuple[str, ...]]]:
    """Remove the text cells from a table. Returns the remaining table, and each line's text cells.

    The cell at `index` is removed, or with `to_the_end` all cells from there on. A header row that
    names `column` overrides that.
    """
    separator, names = header_row(text, column, "occluded")
    if not names:
        separator = first_row(text)[0]
    elif names.index(column) != index:
        index, to_the_end = names.index(column), False

    @cache
    def parsed(cells: str) -> tuple[str, ...]:
        if separator is None and not to_the_end:  # One word, in which a quote is text unless a pair wraps it.
            return (re.sub(r'^"([^"]+)"$', r"\1", cells),)
        if separator is None or (separator == "\t" and '" "' in cells):
            found = [quoted or bare for quoted, bare in _WORD.findall(cells)]
        else:
            short = cells[: csv.field_size_limit()]
            found = next(csv.reader([short], delimiter=separator, skipinitialspace=True), [])
        return tuple(filter(None, (word.strip(' "') for word in found)))

    numbers, words = [], []
    for line in text.split("\n"):
        cells = line.split(separator, index + (not to_the_end))
        words.append(parsed(cells.pop(index)) if len(cells) > index else ())
        numbers.append((separator or " ").join(cells))
    return "\n".join(numbers), words
