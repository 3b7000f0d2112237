"""The manual's links lead somewhere, its commands exist, and its Python runs."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
import typer

from keytrack_cli.main import app
from tests import videos
from tests.support.server import KEYTRACK, running

ROOT = Path(__file__).parents[2]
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
    for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL):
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


def test_the_python_examples_run(tmp_path):
    (tmp_path / "footage").mkdir()
    videos.make("base.mp4", tmp_path / "footage")
    (tmp_path / "boats.txt").write_text("".join(f"{frame},1,8,40,20,20\n" for frame in range(1, 91)))
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/rest.md").read_text(), re.DOTALL)
    with running(tmp_path) as server:
        server.operator()
        env = {"KEYTRACK_SERVER": server.url, "KEYTRACK_TOKEN": server.token}
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=env, check=True)
    assert any(name.endswith(".json") for name in ZipFile(tmp_path / "harbour.zip").namelist())


def test_the_json_example_is_read(tmp_path):
    (example,) = re.findall(r"```json\n(.*?)```", (ROOT / "docs/json.md").read_text(), re.DOTALL)
    (tmp_path / "example.json").write_text(example)
    subprocess.run([KEYTRACK, "convert", "example.json", "-o", "out.txt", "--to", "mot"], cwd=tmp_path)
    rows = [row.split(",")[:6] for row in (tmp_path / "out.txt").read_text().splitlines()]
    assert [[float(cell) for cell in row] for row in rows] == [
        [1, 1, 10, 20, 30, 70],
        [2, 1, 11.5, 20, 30, 70],
    ]
