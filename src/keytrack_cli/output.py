"""What commands print.

Results go to standard output, all else to standard error, and users' text is escaped.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, TypeVar

from keytrack.domain.currencies import format_amount
from keytrack.errors import BadInput
from keytrack_cli import status_line

if TYPE_CHECKING:
    from rich.progress import Progress

# What a terminal would act on, what reorders or breaks a line, and what cannot be encoded.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_Row = TypeVar("_Row")


def escape_controls(text: object) -> str:
    """Text with control characters written as backslash escapes, so that a terminal cannot act on them."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(text))


def print_note(note: object) -> None:
    """Print a message to standard error."""
    print(f"keytrack: {escape_controls(note)}", file=sys.stderr)


def format_money(cents: int, currency: str) -> str:
    return f"{format_amount(cents, currency, thousands=',')} {currency}"


def pluralize(number: int, noun: str) -> str:
    """A number with its noun, such as "1 job" or "1,200 jobs"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _format_cell(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M}"
    if isinstance(value, bool):
        return "yes" if value else ""
    return "" if value is None else escape_controls(value)


def align_rows(rows: Iterable[Iterable[object]]) -> list[str]:
    """Lines with the cells padded into columns. Nothing is wrapped or cut, so that ids can be copied."""
    from rich.cells import cell_len

    cells = [[_format_cell(value) for value in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    ]


def format_table(rows: Iterable[_Row], columns: Mapping[str, str | Callable[[_Row], object]]) -> list[str]:
    """The lines of a table. `columns` maps each title to an attribute name or a function of the row.

    A column that is empty in every row is left out.
    """
    cells = [
        [_format_cell(getattr(row, get) if isinstance(get, str) else get(row)) for get in columns.values()]
        for row in rows
    ]
    filled = [column for column in zip(map(str.upper, columns), *cells, strict=True) if any(column[1:])]
    return align_rows(zip(*filled, strict=True))


@contextmanager
def progress_bars() -> Iterator["Progress"]:
    """Progress bars, shown only on a terminal and erased afterwards.

    Use `escape_controls` on descriptions.
    """
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
    with Progress(
        *columns,
        TimeRemainingColumn(),
        console=Console(stderr=True, markup=False, emoji=False, highlight=False),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    ) as progress:
        yield progress


def confirm(consequence: str, yes: bool) -> None:
    """Ask before going on, unless `yes` is set.

    Raises `BadInput` on a refusal, or if there is no terminal.
    """
    if yes:
        return
    if not sys.stdin.isatty():
        raise BadInput(f"{consequence} Pass --yes to go ahead.")
    status_line.hide()
    print(f"{escape_controls(consequence)} Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise BadInput("Not confirmed.")
    status_line.set_text()
