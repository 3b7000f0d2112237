"""What the columns after the box hold in a table with no header row. Tools differ, and the values tell."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from keytrack.formats.common.tables.layout import unread_notes

BOX = ("frame", "id", "left", "top", "width", "height")
AFTER_BOX = ("confidence", "column 8", "column 9", "column 10")
UNSET = -1
IGNORE_REGION = "ignore region"  # a column of flags, for rows that mark no object

_VISDRONE_CLASSES = (
    *("an ignore region", "pedestrian", "people", "bicycle", "car", "van", "truck", "tricycle"),
    *("awning-tricycle", "bus", "motor", "others"),
)

Columns = dict[str, NDArray[Any]]


def name_last_columns(columns: Columns) -> list[str]:
    """Give columns 8 to 10 their names, or drop them. Returns notes."""
    eighth, ninth, tenth = (columns.pop(name, None) for name in AFTER_BOX[1:])
    if eighth is None:
        return []
    if ninth is not None and tenth is not None and _is_visdrone(eighth, ninth, tenth):
        columns |= {"class": eighth, "occluded": tenth, IGNORE_REGION: eighth == 0}
        used = np.unique(eighth[eighth > 0]).astype(int).tolist()
        named = ", ".join(f"{number} is {_VISDRONE_CLASSES[number]}" for number in used)
        return [f"it was read as VisDrone's, in which class {named}; truncation was left out"]
    unread = {"column 8": eighth, "column 9": ninth, "column 10": tenth}
    # MOT15 has a position in the world there, and some trackers pad with one number.
    is_padding = tenth is not None and all(np.all(column == eighth[:1]) for column in unread.values())
    if not is_padding and (tenth is None or (eighth % 1 == 0).all()):
        columns["class"] = eighth
        del unread["column 8"]
        if ninth is not None and _is_visibility(ninth, columns["confidence"]):
            columns["visibility"] = ninth
            del unread["column 9"]
    said = [name for name, column in unread.items() if column is not None and (column != UNSET).any()]
    return unread_notes([] if is_padding else said)


def _is_visdrone(category: NDArray[Any], truncation: NDArray[Any], occlusion: NDArray[Any]) -> bool:
    return bool(
        np.isin(occlusion, (0, 1, 2)).all()
        and np.isin(truncation, (0, 1, 2)).all()
        and np.isin(category, range(len(_VISDRONE_CLASSES))).all()
        and category.any()
        and not ((category == 1) & (truncation == 1) & (occlusion == 1)).all()
    )


def _is_visibility(ninth: NDArray[Any], seventh: NDArray[Any]) -> bool:
    """BoxMOT has a detection's index there: whole numbers, beside scores."""
    if ninth.max(initial=0) > 1:
        return False
    return bool(is_flags(seventh) and seventh.any()) or bool((ninth % 1).any() or ninth.all())


def is_flags(column: NDArray[Any]) -> bool:
    return bool(((column == 0) | (column == 1)).all())


def settle_seventh(columns: Columns) -> list[str]:
    """In ground truth the seventh column is `consider`, and elsewhere a score. Returns notes.

    Ground truth has only 0 and 1 there, and has either a 1 or a visibility.
    """
    if (seventh := columns.get("confidence")) is None or not len(seventh):
        return []
    if is_flags(seventh) and (seventh.any() or np.any(columns.get("visibility", UNSET) != UNSET)):
        columns.setdefault("consider", columns.pop("confidence"))
    elif not seventh.any():
        del columns["confidence"]
        return ["every row has a confidence of 0, which was not taken to mean that it is ignored"]
    elif (seventh == UNSET).all():
        del columns["confidence"]
    return []
