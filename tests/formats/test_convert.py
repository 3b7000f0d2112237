import json

import pytest
from typer.testing import CliRunner

from keytrack import formats
from keytrack.domain.annotations import Gap
from keytrack.errors import BadInput
from keytrack.files.atomic import atomic_write
from keytrack_cli.main import app
from tests.formats.samples import annotations, walker

MOT = "1,3,10.10,20.00,30.00,40.00,1,1,1\n3,3,11.00,20.00,30.00,40.00,1,1,0\n"


def convert(*arguments):
    return CliRunner().invoke(app, ["convert", *map(str, arguments)], catch_exceptions=False)


def test_mot_comes_back_from_json_with_its_missing_row_still_missing(tmp_path):
    (tmp_path / "a.txt").write_text(MOT)
    convert(tmp_path / "a.txt", "-o", tmp_path / "new" / "b", "--to", "json")
    assert json.loads((tmp_path / "new" / "b").read_text())["tracks"][0]["path"]["frames"] == [0, 2]
    convert(tmp_path / "new" / "b", "-o", tmp_path / "c.txt", "--to", "mot")
    assert (tmp_path / "c.txt").read_text() == MOT


def test_what_mot_cannot_hold_is_said(tmp_path):
    content = annotations(walker(1, [0]), walker(2, [0], label="car"), gaps=(Gap(1, 9, "not done"),))
    formats.write(content, tmp_path / "a.json", formats.FORMATS["json"])
    said = convert(tmp_path / "a.json", "-o", tmp_path / "a.txt", "--to", "mot").stderr
    assert "frames 1 to 9 are not annotated: not done" in said
    assert "class 1 is person, 2 is car" in said


def test_a_name_that_suggests_another_format_changes_nothing_and_that_is_said(tmp_path):
    (tmp_path / "a.txt").write_text(MOT)
    assert "holds MOTChallenge" in convert(tmp_path / "a.txt", "-o", tmp_path / "b.xml").stderr
    assert (tmp_path / "b.xml").read_text() == MOT


def test_from_overrules_what_the_file_looks_like(tmp_path):
    (tmp_path / "a.txt").write_text(MOT)
    with pytest.raises(BadInput, match="not JSON"):
        convert(tmp_path / "a.txt", "-o", tmp_path / "b", "--from", "json")
    with pytest.raises(BadInput, match="unknown format 'mto'; choose from mot, json"):
        convert(tmp_path / "a.txt", "-o", tmp_path / "b", "--to", "mto")
    assert not (tmp_path / "b").exists()


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a.txt").write_text(MOT)
    with pytest.raises(OSError, match="full"), atomic_write(tmp_path / "a.txt") as out:
        out.write(b"1,")
        raise OSError("the disk is full")
    assert [file.read_text() for file in tmp_path.iterdir()] == [MOT]


def test_an_open_descriptor_is_written_to_and_its_file_is_not_replaced(tmp_path):
    (tmp_path / "a.txt").write_text(MOT)
    with (tmp_path / "log").open("a") as log:
        print("before", file=log, flush=True)
        convert(tmp_path / "a.txt", "-o", f"/dev/fd/{log.fileno()}")
        print("after", file=log)
    assert (tmp_path / "log").read_text() == f"before\n{MOT}after\n"
