"""The kinds of object that a project asks for."""

from pydantic import Field

from keytrack.tracks import Id, Value


class Attribute(Value):
    id: Id
    name: str
    choices: tuple[str, ...] = Field(default=(), description="Empty for a flag.")

    def allows(self, value: bool | str) -> bool:
        return value in self.choices if self.choices else isinstance(value, bool)


class Label(Value):
    id: Id
    name: str
    attributes: tuple[Attribute, ...] = ()
