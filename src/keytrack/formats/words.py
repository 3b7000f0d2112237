"""Tables of numbers that have words in them too."""

import csv
import re
from functools import cache

from keytrack.formats.table import is_number

_AFTER_FIRST_NUMBER = re.compile(r'[ "]*[-+]?\d[\d.eE+]*(?:,0+(?=[;\t]))?"? *([;\t|,]?)(?=[ "]*[-+\d])')
_WORD = re.compile(r'"([^"]*)"|([^\s"]+)')


def first_row(text: str) -> tuple[str | None, list[str]]:
    """The separator and cells of the first line that begins with two numbers. None is runs of spaces."""
    for line in text[:20_000].split("\n"):
        if found := _AFTER_FIRST_NUMBER.match(line):
            separator = found[1] or None
            cells = [cell.strip() for cell in line.split(separator)]
            if len(cells) > 2 and is_number(cells[1]):
                return separator, cells
    return None, []


def take_words(text: str, place: int, to_the_end: bool) -> tuple[str, list[tuple[str, ...]]]:
    """The text without the cell at `place`, or without all from there on; and each line's words."""
    separator = first_row(text)[0]

    @cache
    def parsed(cells: str) -> tuple[str, ...]:
        if separator is None or (separator == "\t" and '" "' in cells):
            found = [quoted or bare for quoted, bare in _WORD.findall(cells)]
        else:
            found = next(
                csv.reader([cells[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True), []
            )
        return tuple(filter(None, (word.strip(' "') for word in found)))

    numbers, words = [], []
    for line in text.split("\n"):
        cells = line.split(separator, place + (not to_the_end))
        words.append(parsed(cells.pop(place)) if len(cells) > place else ())
        numbers.append((separator or " ").join(cells))
    return "\n".join(numbers), words
