"""Settings written as NAME=VALUE.

The names are the REST API's fields, so a new setting needs no code here.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from difflib import get_close_matches
from typing import Any

from keytrack.errors import BadInput

KeyPath = tuple[str, ...]


def flatten_settings(settings: Mapping[str, Any], under: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Yield the key path and value of each setting. A mapping by label, such as of rates, is one setting."""
    for name, value in settings.items():
        if isinstance(value, dict) and not name.startswith("label_"):
            yield from flatten_settings(value, (*under, name))
        else:
            yield (*under, name), value


def format_settings(settings: Mapping[str, Any]) -> list[str]:
    return [
        f"{'.'.join(path)}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for path, value in flatten_settings(settings)
    ]


def parse_changes(settings: Mapping[str, Any], assignments: Iterable[str]) -> dict[str, Any]:
    """The top-level settings that the NAME=VALUE texts change, with their new values.

    A dotted name may be shortened to its last parts, if that is unambiguous.
    """
    changes: dict[str, Any] = {}
    known = [path for path, _ in flatten_settings(settings)]
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        if not equals:
            raise BadInput(f"{assignment}: write a setting as NAME=VALUE.")
        path = _find_setting(name.replace("-", "_"), known)
        changes.setdefault(path[0], deepcopy(settings[path[0]]))
        holder = changes
        for part in path[:-1]:
            holder = holder[part]
        holder[path[-1]] = text if isinstance(settings[path[0]], str) else _parse_value(name, text)
    return changes


def _find_setting(name: str, known: list[KeyPath]) -> KeyPath:
    parts = tuple(name.split("."))
    found = [path for path in known if path[-len(parts) :] == parts]
    if len(found) == 1:
        return found[0]
    near = [".".join(path) for path in found] or get_close_matches(name, [path[-1] for path in known], 2, 0.5)
    raise BadInput(f"There is no setting {name}." + (f" Did you mean {' or '.join(near)}?" if near else ""))


def _parse_value(name: str, text: str) -> Any:
    """Parse lists, mappings and null. Numbers and booleans stay text, for pydantic to convert."""
    if not text.startswith(("[", "{")):
        return None if text.lower() in ("", "null", "none") else text
    try:
        return json.loads(text)
    except ValueError as error:
        raise BadInput(f"{name} is not valid JSON: {error}.") from None
