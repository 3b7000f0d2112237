"""Validation errors in words for people, who know a form's labels and not the API's field names."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

# Where a field's own words would not be understood.
_FIELDS = {
    "base_cents": "the base pay",
    "budget_cents": "the budget",
    "check_cents": "the bonus per proposed track",
    "completion_cents": "the completion bonus",
    "drawn_on": "the frame size",
    "expected_minutes": "the minutes that a job takes",
    "fill": "the gap to fill",
    "label": "each line of labels",
    "label_cents": "a label's bonus",
    "least_box": "the least box size",
    "object_cents": "the bonus per object",
    "overlap_seconds": "the overlap",
    "paid_objects": "the most paid objects",
    "segment_seconds": "the segment's length",
    "url": "the address",
}
_FORMS = {
    "currency": "must be three letters, such as USD",
    "drawn_on": "must look like 720x405, or be vatic",
    "label": "must look like Pedestrian=person",
}
_RULES = {
    "finite_number": "must be a number",
    "float_parsing": "must be a number",
    "float_type": "must be a number",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "int_from_float": "must be a whole number",
    "int_parsing": "must be a whole number",
    "int_type": "must be a whole number",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be at most {le}",
    "missing": "must be given",
    "string_pattern_mismatch": "has a character that is not allowed",
    "string_too_long": "can have at most {max_length} characters",
    "string_too_short": "is too short, and needs {min_length} or more characters",
    "too_long": "can number at most {max_length}",
    "too_short": "must number at least {min_length}",
    "url_parsing": "must look like https://example.org/path",
    "url_scheme": "must begin with http:// or https://",
}


def in_plain_words(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors as a sentence, such as "The overlap must be more than 0."."""
    field = _field_of(error["loc"])
    if error["type"] == "value_error":
        text = re.sub(r"\b[a-z]+(_[a-z]+)+\b", lambda name: _words(name[0]), str(error["ctx"]["error"]))
    else:
        limits = {name: _amount(field, value) for name, value in error.get("ctx", {}).items()}
        form = _FORMS.get(field) if error["type"] == "string_pattern_mismatch" else None
        text = f"{_words(field)} {form or _RULES.get(error['type'], 'cannot be used').format(**limits)}"
    return text[0].upper() + text[1:].rstrip(".") + "."


def _field_of(location: Sequence[str | int]) -> str:
    """The innermost field, leaving out positions in lists and the keys of mappings by label."""
    names = [part for part in location if isinstance(part, str)]
    return next((name for name in names if name.startswith("label_")), names[-1])


def _words(field: str) -> str:
    return _FIELDS.get(field, f"the {field.removesuffix('_cents').replace('_', ' ')}")


def _amount(field: str, value: object) -> object:
    if not isinstance(value, int | float):
        return value
    return f"{value / 100:,.2f}" if field.endswith("cents") else f"{value:,.10g}"
