"""Which of a table's columns is which: as the user says, as its header row says, or as is usual."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from keytrack.errors import BadInput
from keytrack.formats.common.tables.column_names import COLUMNS, TEXT_COLUMNS, find_columns, plain_word
from keytrack.formats.common.tables.head import Head

COLUMNS_HINT = "--columns names the columns in order"
ANY_WIDTH = 1 << 30
SKIPPED = "-"
_MAX_LISTED = 8


@dataclass(frozen=True)
class Layout:
    separator: str
    lines_above: int
    positions: Mapping[str, int]  # of the columns that are read
    widths: range  # how many cells a row may have
    texts: Collection[str] = TEXT_COLUMNS  # The other columns hold numbers.
    optional: Collection[str] = ()  # An empty cell in these is NaN, or empty text.
    words_from: int | None = None  # The cells from this position on are the row's `words`.
    quotes: bool = True  # Whether quotes may wrap a cell.
    unread: tuple[str, ...] = ()  # further columns, as the user knows them

    @property
    def notes(self) -> list[str]:
        return unread_notes(self.unread)


def unread_notes(columns: Sequence[str]) -> list[str]:
    listed = ", ".join(name[:40] for name in columns[:_MAX_LISTED]) + ", ..." * (len(columns) > _MAX_LISTED)
    return [f"columns that were left out: {listed}; {COLUMNS_HINT}"] * bool(columns)


def named_layout(
    head: Head, given: str | None, wanted: Collection[str], missing: Callable[[Collection[str]], list[str]]
) -> Layout | None:
    """The layout that `given` or else the header row names, or None if there is neither.

    `wanted` are the columns that the format reads, and `missing` lists those that it needs and lacks.
    """
    if not given and not head.header:
        return None
    cells = _given_names(given, wanted) if given else head.header
    found = find_columns(cells, wanted)
    if lacking := ", ".join(missing(found)):
        if given:
            raise BadInput(f"--columns has no column for {lacking}")
        raise BadInput(f"line {head.header_line}: the header row has no column for {lacking}; {COLUMNS_HINT}")
    unread = [cell for at, cell in enumerate(cells) if plain_word(cell) and at not in found.values()]
    positions = {name: at + head.indent for name, at in found.items()}
    widths = range(ANY_WIDTH if given else len(cells) + 1)
    return Layout(head.separator, head.lines_above, positions, widths, unread=tuple(unread))


def _given_names(given: str, wanted: Collection[str]) -> list[str]:
    names = [name.strip() for name in given.split(",")]
    meanings = [next(iter(find_columns([name], wanted)), None) for name in names]
    for name, meaning in zip(names, meanings, strict=True):
        if meaning is None and name not in ("", SKIPPED):
            offered = ", ".join(column for column in COLUMNS if column in wanted)
            raise BadInput(f"--columns has {name[:40]!r}; choose from {offered}, or {SKIPPED} to skip one")
        if meaning and meanings.count(meaning) > 1:
            raise BadInput(f"--columns has {meaning} twice")
    return names


def usual_layout(head: Head, names: Sequence[str], needed: int) -> Layout:
    """The layout of a table with no header row, whose rows have at least the first `needed` of `names`."""
    listed = ", ".join(names[:needed])
    if head.unexpected_line:
        raise BadInput(f"line {head.unexpected_line}: expected numbers: {listed}")
    width = len(head.rows[0]) if head.rows else needed
    if width < needed:
        raise BadInput(f"line {head.lines_above + 1}: {width} values, but a row needs {listed}")
    positions = {name: at + head.indent for at, name in enumerate(names[:width]) if name != SKIPPED}
    return Layout(
        head.separator, head.lines_above, positions, range(head.indent + width, head.indent + width + 1)
    )
