"""The manual's links lead somewhere, its commands exist, and no example is left without a test."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from keytrack_cli.main import app
from tests.docs.pages import ROOT, examples_of

FOR_DEVELOPERS = ("CHANGELOG", "benchmarks", "development")
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_its_links_lead_somewhere(page):
    broken = []
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{name}#{anchor}")
    assert broken == []


@each_page
def test_its_commands_and_their_options_exist(page):
    root, unknown = typer.main.get_command(app), []
    text = page.read_text().replace("\\\n", "")
    lines = re.findall(r"`keytrack ([a-z][^`]*)`", text)
    for block in re.findall(r"```(?:ba)?sh\n(.*?)```", text, re.DOTALL):
        lines += re.findall(r"(?:^| |\(|bin/)keytrack ([a-z][^\n|)&]*)", block, re.MULTILINE)
    for line in lines:
        name, *words = shlex.split(line, comments=True)
        command = root.get_command(None, name)
        if group := getattr(command, "commands", None):
            command = group[words[0] if words and words[0] in group else "list"]
        known = {option for each in command.params for option in (*each.opts, *each.secondary_opts)}
        options = (word.partition("=")[0] for word in words if re.match("--?[a-z]", word))
        unknown += [f"{line}: {option}" for option in options if option not in {*known, "--help"}]
    assert unknown == []


def test_every_page_with_examples_has_a_test_that_runs_them():
    tests = "".join(file.read_text() for file in Path(__file__).parent.glob("test_*_examples.py"))
    names = [page.stem.lower() for page in PAGES if examples_of(page) and page.stem not in FOR_DEVELOPERS]
    assert [name for name in names if f"def test_{name.replace('-', '_')}(page" not in tests] == []
