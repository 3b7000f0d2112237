"""Streaming XML parsing, and escaping. A file that declares entities is refused, so none is ever expanded."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from html import escape
from math import isfinite
from xml.parsers import expat

from msgspec import Struct, ValidationError, convert

from keytrack.errors import BadInput

DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'
MAX_DEPTH = 50
_CHUNK_CHARACTERS = (
    1 << 15
)  # Small enough that a chunk's nodes are still in the CPU cache when they are read.
_FLAGS = {"0": False, "1": True, "false": False, "true": True, "0.0": False, "1.0": True}


class Node(Struct, gc=False):
    """An XML element.

    Its getters raise `BadInput` with the line number if a value is missing or malformed.
    """

    tag: str
    attributes: dict[str, str]
    line: int
    children: list["Node"]
    text: str = ""  # kept only for an element without children

    def find_all(self, tag: str) -> list["Node"]:
        return [child for child in self.children if child.tag == tag]

    def child(self, tag: str) -> "Node":
        if not (found := self.find_all(tag)):
            raise BadInput(f"line {self.line}: <{self.tag}> has no {tag}")
        return found[0]

    def descendants(self, tag: str) -> list["Node"]:
        """The elements with this tag at any depth, apart from those inside one of them."""
        return [
            node
            for child in self.children
            for node in ([child] if child.tag == tag else child.descendants(tag))
        ]

    def string(self, name: str, default: str | None = None) -> str:
        """The XML attribute of this name, or else the text of the child with this tag."""
        found = self.attributes.get(name)
        if found is None:
            found = next((child.text.strip() for child in self.children if child.tag == name), "") or default
        if found is None:
            raise BadInput(f"line {self.line}: <{self.tag}> has no {name}")
        return found

    def number(self, name: str, default: str | None = None) -> float:
        word = self.attributes.get(name) or self.string(name, default)
        try:
            if isfinite(number := float(word)):
                return number
        except ValueError:
            pass
        raise BadInput(f"line {self.line}: {name} is {word[:40]!r}; it must be a number")

    def integer(self, name: str, default: str | None = None) -> int:
        """A whole number from 0."""
        number = self.number(name, default)
        if number % 1 or not 0 <= number < 2**31:
            raise BadInput(f"line {self.line}: {name} is {number:g}; it must be a whole number from 0")
        return int(number)

    def flag(self, name: str, default: str = "0") -> bool:
        word = self.attributes.get(name) or self.string(name, default)
        if (flag := _FLAGS.get(word.lower())) is None:
            raise BadInput(f"line {self.line}: {name} is {word[:40]!r}; it must be 0 or 1")
        return flag


def read_numbers(nodes: Sequence[Node], name: str) -> list[float]:
    """`Node.number` for each node, converted in one call unless a value is unusual."""
    with suppress(KeyError, ValidationError):
        found: list[float] = convert([node.attributes[name] for node in nodes], list[float], strict=False)
        if isfinite(sum(found)):
            return found
    return [node.number(name) for node in nodes]


def read_flags(nodes: Sequence[Node], name: str, default: str = "0") -> list[bool]:
    """`Node.flag` for each node, converted in one pass unless a value is unusual."""
    with suppress(KeyError):
        return [_FLAGS[node.attributes[name]] for node in nodes]
    return [node.flag(name, default) for node in nodes]


def read_corners(boxes: Sequence[Node]) -> list[tuple[float, ...]]:
    """Left, top, right, bottom of each node, from the attribute names that VATIC and CVAT use."""
    return list(zip(*(read_numbers(boxes, edge) for edge in ("xtl", "ytl", "xbr", "ybr")), strict=True))


def iter_children(text: str, root: str) -> Iterator[Node]:
    """Parse a document whose root has the tag `root`, and yield each of its children once it is complete."""
    start = len(text) - len(text.lstrip())
    skipped = text.count("\n", 0, start)
    parser = expat.ParserCreate()
    stack: list[Node] = []
    done: list[Node] = []
    characters: list[str] = []  # since the last element began

    def begin(tag: str, attributes: dict[str, str]) -> None:
        line = parser.CurrentLineNumber + skipped
        if not stack and tag != root:
            raise BadInput(f"line {line}: expected <{root}>, and found <{tag}>")
        if len(stack) > MAX_DEPTH:
            raise BadInput(f"line {line}: elements are nested over {MAX_DEPTH} deep")
        stack.append(Node(tag, attributes, line, []))
        characters.clear()

    def end(_: str) -> None:
        node = stack.pop()
        if characters and not node.children:
            node.text = "".join(characters)
        if stack:
            (done if len(stack) == 1 else stack[-1].children).append(node)

    def refuse(*_: object) -> None:
        raise BadInput(f"line {parser.CurrentLineNumber + skipped}: XML that declares entities is not read")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = begin, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = characters.append, refuse
    try:
        for at in range(start, len(text) + 1, _CHUNK_CHARACTERS):
            parser.Parse(text[at : at + _CHUNK_CHARACTERS], at + _CHUNK_CHARACTERS > len(text))
            yield from done
            done.clear()
    except expat.ExpatError as error:
        raise BadInput(f"line {error.lineno + skipped}: not XML: {expat.ErrorString(error.code)}") from None


def escape_xml(text: str) -> str:
    """Text that is safe in an attribute or between tags, on one line.

    Controls that XML lacks become U+FFFD.
    """
    escaped = re.sub(r"[\t\n\r]", lambda control: f"&#{ord(control[0])};", escape(text))
    return re.sub(r"[\x00-\x1f\ufffe\uffff]", "\ufffd", escaped)


def format_element(tag: str, **members: object) -> str:
    """An element with a child for each keyword argument."""
    return f"<{tag}>{''.join(f'<{k}>{escape_xml(str(v))}</{k}>' for k, v in members.items())}</{tag}>"
