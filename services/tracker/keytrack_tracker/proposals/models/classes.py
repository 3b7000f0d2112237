"""Matching a project's labels to a pretrained detector's classes."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from keytrack.errors import BadInput

# Usual labels, and the classes of COCO or Pascal VOC that they stand for.
_SYNONYMS = {
    "people": ("person",),
    "pedestrian": ("person",),
    "human": ("person",),
    "player": ("person",),
    "vehicle": ("car", "truck", "bus"),
    "automobile": ("car",),
    "lorry": ("truck",),
    "bike": ("bicycle",),
    "motorbike": ("motorcycle",),
    "motorcycle": ("motorbike",),
    "plane": ("airplane", "aeroplane"),
    "aeroplane": ("airplane",),
    "airplane": ("aeroplane",),
    "ship": ("boat",),
    "cattle": ("cow",),
    "ball": ("sports ball",),
    "phone": ("cell phone",),
    **dict.fromkeys(("chicken", "duck", "goose", "gull", "penguin", "pigeon"), ("bird",)),
}
_UNUSED = "N/A"  # what COCO's models call the numbers that have no class


class ClassMatch(NamedTuple):
    labels: dict[int, int]  # for each class that is wanted, the index of its label
    unmatched: tuple[str, ...]  # labels that have no class


def match_classes(
    classes: Mapping[int, str], labels: Sequence[str], mapping: Mapping[str, Sequence[str]]
) -> ClassMatch:
    """A class goes to the label that maps it, else to the label of its name, else to a synonym.

    Raises BadInput if the mapping names an unknown label or class, or if no label has a class.
    """
    known = f"Its classes are: {', '.join(name for name in classes.values() if name != _UNUSED)}."

    def named(word: str) -> list[int]:
        return [number for number, name in classes.items() if _plain(name) in _singulars(word)]

    pairs = []
    for label, words in mapping.items():
        if label not in labels:
            raise BadInput(f'Classes are mapped to "{label}", which is not one of the labels.')
        for word in words:
            if not named(word):
                raise BadInput(f'The model has no class "{word}". {known}')
            pairs.append((label, word))
    rest = [label for label in labels if label not in mapping]
    pairs += [(label, label) for label in rest]
    pairs += [(label, word) for label in rest if not named(label) for word in _synonyms(label)]
    found = {number: labels.index(label) for label, word in reversed(pairs) for number in named(word)}
    if not found:
        raise BadInput(
            f"The model knows none of the labels {', '.join(labels)}. Map a label to some of its classes, "
            f"choose another model, or label some frames and learn from them. {known}"
        )
    return ClassMatch(
        found, tuple(label for index, label in enumerate(labels) if index not in found.values())
    )


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.casefold()).strip()


def _singulars(word: str) -> set[str]:
    plain = _plain(word)
    return {
        plain,
        plain.removesuffix("s"),
        re.sub(r"(s|x|ch|sh)es$", r"\1", plain),
        re.sub("ies$", "y", plain),
    }


def _synonyms(label: str) -> list[str]:
    return [word for form in _singulars(label) for word in _SYNONYMS.get(form, ())]
