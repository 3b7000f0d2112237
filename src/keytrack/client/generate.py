"""Writes `models.py` and `operations.py` from the OpenAPI schema on standard input. Run by `make client`."""

import json
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
HEADER = "# Generated from the OpenAPI schema by `make client`. Do not edit.\n# ruff: noqa: E501, RUF012"
JSON = "application/json"
PLAIN_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
# The server enforces limits, and has better messages for them.
DROPPED_KEYWORDS = {
    "title",
    "examples",
    "pattern",
    "minLength",
    "maxLength",
    "minProperties",
    "maxProperties",
}
DROPPED_KEYWORDS |= {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "propertyNames"}
MODEL_OPTIONS = """
    --input-file-type openapi --output-model-type pydantic_v2.BaseModel --target-python-version 3.11
    --base-class keytrack.client.base.Model --enum-field-as-literal all --strict-nullable
    --use-annotated --use-default-kwarg --collapse-root-models --disable-future-imports
    --use-schema-description --use-field-description --use-single-line-docstring --use-type-alias
    --formatters builtin
"""


def simplify_schema(node: Any, *, names: bool = False) -> Any:
    """Drop what the client need not check.

    `names` says that the node's keys are field names, not keywords.
    """
    if isinstance(node, list):
        return [simplify_schema(item) for item in node]
    if not isinstance(node, dict):
        return node
    if names:
        return {name: simplify_schema(value) for name, value in node.items()}
    node = {key: value for key, value in node.items() if key not in DROPPED_KEYWORDS}
    if "patternProperties" in node:
        (node["additionalProperties"],) = node.pop("patternProperties").values()
    if node.get("additionalProperties") is False:
        del node["additionalProperties"]
    if "prefixItems" not in node:
        node = {key: value for key, value in node.items() if key not in ("minItems", "maxItems")}
    return {key: simplify_schema(value, names=key == "properties") for key, value in node.items()}


def type_of(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return "models." + str(schema["$ref"]).rsplit("/", 1)[1]
    if "anyOf" in schema:
        return " | ".join(map(type_of, schema["anyOf"]))
    if "enum" in schema or "const" in schema:
        return f"Literal{schema.get('enum') or [schema['const']]}"
    if schema["type"] == "array":
        return f"list[{type_of(schema['items'])}]"
    return PLAIN_TYPES[schema["type"]]


def render_method(verb: str, path: str, operation: dict[str, Any]) -> str:
    """The source of one method. It takes the path's ids, then the body, then the query by keyword."""
    given = operation.get("parameters", [])
    parameters = ["self", *(f"{p['name']}: {type_of(p['schema'])}" for p in given if p["in"] == "path")]
    arguments = [
        repr(verb.upper()),
        "f" * ("{" in path) + repr(re.sub(r"{(\w+)}", r"{quote_path(\1)}", path)),
    ]
    keywords, query = [], [p for p in given if p["in"] == "query"]
    if sent := operation.get("requestBody", {}).get("content"):
        if JSON in sent:
            parameters.append(f"body: {type_of(sent[JSON]['schema'])}")
            arguments.append("body=body")
        else:
            parameters.append("content: Content")
            arguments.append("content=content")
            if len(sent) > 1:
                keywords.append(f"media_type: Literal{list(sent)}")
                arguments.append("media_type=media_type")
    for p in query:
        default = None if p["schema"].get("default") == [] else p["schema"].get("default")
        kind = type_of(p["schema"])
        kind += " | None" * (not p.get("required") and default is None and "None" not in kind)
        keywords.append(f"{p['name']}: {kind}" + ("" if p.get("required") else f" = {default!r}"))
    if query:
        arguments.append("query={" + ", ".join(f"{p['name']!r}: {p['name']}" for p in query) + "}")

    replies = [reply.get("content", {}) for code, reply in operation["responses"].items() if code[0] == "2"]
    if any(kind["schema"].get("format") == "binary" for reply in replies for kind in reply.values()):
        returns, call = "Download", "return self._download("
    else:
        returns = " | ".join(type_of(reply[JSON]["schema"]) if reply else "None" for reply in replies)
        call = "self._send(" if returns == "None" else f"return self._call({returns}, "
    signature = ", ".join([*parameters, *(["*", *keywords] if keywords else [])])
    text = textwrap.indent(operation.get("description", operation["summary"]), " " * 8).strip()
    return (
        f"    def {operation['operationId']}({signature}) -> {returns}:\n"
        f'        """{text}"""\n'
        f"        {call}{', '.join(arguments)})\n"
    )


def main() -> None:
    # A model that is both sent and received is described twice, and differs only in what may be left out.
    schema = json.loads(re.sub(r'(?<=\w)-Input"|(?<=\w)-Output"(?!:)', '"', sys.stdin.read()))
    models = {name: model for name, model in schema["components"]["schemas"].items() if "-Output" not in name}
    subprocess.run(
        [
            *(sys.executable, "-m", "datamodel_code_generator", *MODEL_OPTIONS.split()),
            *("--custom-file-header", f'{HEADER}\n"""What the REST API takes and gives."""'),
            *("--output", FOLDER / "models.py"),
        ],
        input=json.dumps(
            {"openapi": "3.1.0", "components": {"schemas": simplify_schema(models, names=True)}}
        ),
        text=True,
        check=True,
    )
    methods = [
        render_method(verb, path, operation)
        for path, operations in schema["paths"].items()
        for verb, operation in operations.items()
        if path.startswith("/api/")
    ]
    (FOLDER / "operations.py").write_text(
        f'{HEADER}\n"""A method for each operation of the REST API."""\n\n'
        "from typing import Literal\n\n"
        "from keytrack.client import models\n"
        "from keytrack.client.connection import Connection, Content, Download, quote_path\n\n\n"
        "class Operations(Connection):\n" + "\n".join(methods),
        encoding="utf-8",
    )
    written = (FOLDER / "models.py", FOLDER / "operations.py")
    for step in (("format",), ("check", "--fix"), ("format",)):
        subprocess.run([sys.executable, "-m", "ruff", *step, "--quiet", *written], check=True)


if __name__ == "__main__":
    main()
