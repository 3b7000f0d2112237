"""Labels as VATIC's command line took them: `Person ~Walking ~Running Car`."""

import re
from collections.abc import Iterable

from keytrack.errors import BadInput


def parse_labels(arguments: Iterable[str]) -> dict[str, list[str]]:
    """Each label's flags. Commas separate too, and so do spaces in an argument that has a `~`."""
    labels: dict[str, list[str]] = {}
    flags = None
    for argument in arguments:
        for word in filter(
            None, map(str.strip, re.split(r"[,\s]" if "~" in argument[1:] else ",", argument))
        ):
            if not word.startswith("~"):
                flags = labels.setdefault(word, [])
            elif flags is None or word == "~":
                raise BadInput(f"{word!r}: write a flag as ~Name, after its label.")
            else:
                flags.append(word[1:])
    if not labels:
        raise BadInput("Name at least one label.")
    return labels
