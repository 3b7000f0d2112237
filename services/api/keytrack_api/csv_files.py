"""CSV replies that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from fastapi import Response

_FORMULA = re.compile(r'[\s"]*[-=+@]')


def csv_reply(file_name: str, header: Sequence[str], rows: Iterable[Iterable[object]]) -> Response:
    text = io.StringIO()
    table = csv.writer(text, quoting=csv.QUOTE_ALL)
    table.writerow(header)
    table.writerows([escape_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    return Response(text.getvalue().encode("utf-8-sig"), media_type="text/csv", headers=headers)


def escape_formula(text: str) -> str:
    """Prefixes a quote where a spreadsheet would run a formula: at the start, or after a semicolon."""
    return ";".join(
        f"'{part}" if _FORMULA.match(normalize("NFKC", part)) else part for part in text.split(";")
    )
