"""The image's versions agree with pyproject.toml. .ci/installed sees that indirect ones are pinned too."""

import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("extra", [None, "models"])
def test_every_dependency_is_pinned_to_a_version_that_it_allows(extra):
    dockerfile = (ROOT / "Dockerfile").read_text()
    full, minor = re.match(r"FROM python:((3\.\d+)\.\d+)-slim-\w+\n", dockerfile).groups()
    image = {"python_full_version": full, "python_version": minor, "sys_platform": "linux"}
    file = f"deploy/constraints-{extra}.txt" if extra else "deploy/constraints.txt"
    assert f"-c /source/{file}" in dockerfile

    def in_image(lines):
        requirements = (Requirement(line) for line in lines if not line.startswith("#"))
        return {r.name: r.specifier for r in requirements if not r.marker or r.marker.evaluate(image)}

    pins = in_image((ROOT / file).read_text().splitlines())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = in_image(project["optional-dependencies"][extra] if extra else project["dependencies"])
    assert [name for name, pin in pins.items() if not re.fullmatch(r"==[\w.]+", str(pin))] == []
    stale = [
        name for name, allowed in wanted.items() if name not in pins or str(pins[name])[2:] not in allowed
    ]
    assert stale == [], "docs/containers.md says how to renew the pins"
