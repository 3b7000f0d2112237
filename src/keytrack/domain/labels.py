"""The kinds of object that a project asks for."""

from collections.abc import Mapping

from pydantic import Field

from keytrack.domain.tracks import Id, Track, Value


class Attribute(Value):
    id: Id
    name: str
    choices: tuple[str, ...] = Field(default=(), description="The values that tracks hold. Empty for a flag.")
    choice_names: dict[str, str] = Field(
        default={},
        exclude_if=lambda names: not names,
        description="The name of each choice that has been renamed, as screens and files show it.",
    )

    def name_of(self, choice: str) -> str:
        return self.choice_names.get(choice, choice)

    def allows(self, value: bool | str) -> bool:
        return value in self.choices if self.choices else isinstance(value, bool)


class Label(Value):
    id: Id
    name: str
    attributes: tuple[Attribute, ...] = ()


def label_error(track: Track, labels: Mapping[str, Label]) -> str | None:
    """Why the track's label or attributes are not allowed, or None if they are. `labels` is by id."""
    if track.label not in labels:
        return f"no label has the id {track.label!r}"
    attributes = {attribute.id: attribute for attribute in labels[track.label].attributes}
    for attribute_id, changes in track.attributes.items():
        if attribute_id not in attributes:
            return f"its label has no attribute with the id {attribute_id!r}"
        for change in changes:
            if change.value is not None and not attributes[attribute_id].allows(change.value):
                return f"{change.value!r} is not a value of the attribute {attribute_id!r}"
    return None
