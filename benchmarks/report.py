"""Figures beside their targets, and where the clips are."""

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from rich.console import Console
from rich.table import Table


def shared_folder() -> Path:
    """The folder with `clips/` and `score.py`. The clips may not be redistributed, so it lies outside."""
    folder = Path(os.environ.get("KEYTRACK_BENCH_DATA", Path(__file__).parents[2] / "shared"))
    if not (folder / "clips").is_dir():
        sys.exit(f"No clips in {folder}. Set KEYTRACK_BENCH_DATA; docs/benchmarks.md says what it holds.")
    return folder


class Report:
    def __init__(self, title: str) -> None:
        self._table = Table("figure", "measured", "target", "", title=title)
        self._missed = False

    def note(self, figure: str, value: float, unit: str = "") -> None:
        self._table.add_row(figure, _amount(value, unit))

    def at_most(self, figure: str, value: float, target: float, unit: str = "") -> None:
        self._judge(figure, _amount(value, unit), f"<= {_amount(target, unit)}", value <= target)

    def at_least(self, figure: str, value: float, target: float, unit: str = "") -> None:
        self._judge(figure, _amount(value, unit), f">= {_amount(target, unit)}", value >= target)

    def finish(self) -> None:
        """Print the table and exit, non-zero on a miss."""
        Console(width=120).print(self._table)
        sys.exit(self._missed)

    def _judge(self, figure: str, measured: str, target: str, met: bool) -> None:
        self._table.add_row(figure, measured, target, "ok" if met else "MISS")
        self._missed |= not met


def run_parts(title: str, parts: Mapping[str, Callable[[Report], None]]) -> None:
    """Runs the parts that the command line names, or all of them."""
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"No part {unknown.pop()}. There are {', '.join(parts)}.")
    report = Report(title)
    for part in sys.argv[1:] or parts:
        parts[part](report)
    report.finish()


def _amount(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}".strip() if abs(value) >= 1000 else f"{value:.3g} {unit}".strip()
