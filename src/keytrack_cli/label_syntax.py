"""Labels as VATIC's command line took them: `Person ~Walking ~Running Car`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from typer.core import TyperCommand

from keytrack.errors import BadInput


def parse_labels(arguments: Iterable[str]) -> dict[str, list[str]]:
    """Each label's flags, by label. Commas separate words, and so do spaces in an argument that has a `~`."""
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


def merge_labels(
    known: Iterable[Mapping[str, Any]], wanted: Mapping[str, Sequence[str]]
) -> list[dict[str, Any]]:
    """The `known` labels, in the REST API's form, with the `wanted` labels and flags added where missing."""
    labels = {label["name"].casefold(): {**label, "attributes": list(label["attributes"])} for label in known}
    for name, flags in wanted.items():
        attributes = labels.setdefault(name.casefold(), {"name": name, "attributes": []})["attributes"]
        for flag in flags:
            if all(flag.casefold() != attribute["name"].casefold() for attribute in attributes):
                attributes.append({"name": flag})
    return list(labels.values())


def expand_labels_option(arguments: Iterable[str]) -> list[str]:
    """Rewrite `--labels a b` as `--labels=a --labels=b`, so it takes every word up to the next option."""
    spread, taking = [], False
    for argument in arguments:
        if argument.startswith("-"):
            taking = argument == "--labels"
        if argument != "--labels":
            spread.append(f"--labels={argument}" if taking else argument)
    return spread


class CommandWithLabels(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, expand_labels_option(args))
