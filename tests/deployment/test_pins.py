"""The image's versions agree with pyproject.toml. .ci/installed sees that indirect ones are pinned too."""

import re
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    dockerfile = (ROOT / "Dockerfile").read_text()
    full, minor = re.match(r"FROM python:((3\.\d+)\.\d+)-slim-\w+\n", dockerfile).groups()
    image = {"python_full_version": full, "python_version": minor, "sys_platform": "linux"}
    assert "-c /source/deploy/constraints.txt" in dockerfile

    def in_image(lines):
        requirements = (Requirement(line) for line in lines if not line.startswith("#"))
        return {r.name: r.specifier for r in requirements if not r.marker or r.marker.evaluate(image)}

    pins = in_image((ROOT / "deploy/constraints.txt").read_text().splitlines())
    wanted = in_image(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    assert [name for name, pin in pins.items() if not re.fullmatch(r"==[\w.]+", str(pin))] == []
    stale = [
        name for name, allowed in wanted.items() if name not in pins or str(pins[name])[2:] not in allowed
    ]
    assert stale == [], "docs/containers.md says how to renew the pins"
