import re
from pathlib import Path
from zipfile import ZipFile

import pytest

from keytrack.client import Client, models
from keytrack.errors import NotFound


def rows(frames):
    return "".join(f"{frame + 1},7,{10 + frame},20,30,40,1,1,1\n" for frame in frames)


def test_annotations_go_in_and_a_training_set_comes_out(keytrack, project, clip, tmp_path):
    clip("footage/a.mp4", 54), clip("footage/b.mp4", 20)
    keytrack("add footage --segment-seconds 1 --overlap-seconds 0.2 --no-wait")
    (tmp_path / "bad.txt").write_text(rows([0]) + "2,7,x,20,30,40,1,1,1\n")
    (tmp_path / "start.txt").write_text(rows(range(30)))
    (tmp_path / "all.txt").write_text(rows(range(54)))
    assert "line 2" in keytrack("import a.mp4 bad.txt --as gold", code=2).err
    assert "1 segment," in keytrack("import a.mp4 start.txt --as gold --frames 0-29").out
    assert len(keytrack("gold --json").json) == 1

    unfinished = keytrack("export a.mp4 --to mot", code=1)
    assert "frames 30 to 53 are unknown" in unfinished.err and "unfinished" in unfinished.out
    keytrack("export a.mp4 --to mot --partial")
    keytrack("segments exclude a.mp4@24")
    assert "excluded" in keytrack("export a.mp4 --to mot").err
    keytrack("segments exclude a.mp4@24 --undo")

    keytrack("import a.mp4 all.txt --as finished --replace", code=2)
    keytrack("import a.mp4 all.txt --as finished --replace --yes")
    keytrack("export a.mp4 --to mot -o out.txt")
    lefts = [float(line.split(",")[2]) for line in (tmp_path / "out.txt").read_text().splitlines()]
    assert lefts == list(range(10, 64))

    whole = keytrack("export --to yolo --every 10 -o set.zip --json", code=1)
    assert "b.mp4" in whole.err and whole.json["file"] == "set.zip"
    assert sum(name.endswith(".jpg") for name in ZipFile(tmp_path / "set.zip").namelist()) == 6
    assert keytrack("exports --json").json == []
    assert "yolo" in keytrack("exports formats").out and "yolo" in keytrack("export --to nothing", code=2).err

    (tmp_path / "b.txt").write_text(rows(range(20)))
    begun = keytrack("import b.mp4 b.txt --as start --json").json
    assert "b.txt" in keytrack("imports b.mp4").out
    keytrack(f"imports withdraw {begun['id']}")


def test_an_export_that_was_begun_elsewhere_is_fetched_and_deleted(keytrack, client, project, clip, tmp_path):
    clip("a.mp4", 20)
    keytrack("add a.mp4")
    failed = client.create_project_export(project.id, models.NewExport(format="mot"))
    assert "nothing to export" in keytrack(f"exports fetch {failed.id}", code=2).err
    keytrack(f"exports delete {failed.id}")

    (tmp_path / "in.txt").write_text(rows(range(20)))
    video_id = keytrack("import a.mp4 in.txt --as finished --json").json["video_id"]
    begun = client.create_export(video_id, models.NewExport(format="mot"))
    assert keytrack(f"exports fetch {begun.id}").out == "a.txt\n"
    assert len((tmp_path / "a.txt").read_text().splitlines()) == 20
    again = keytrack(f"exports fetch {begun.id} --json").json["file"]
    assert again != "a.txt" and Path(again).read_text() == Path("a.txt").read_text()
    assert begun.id in keytrack("exports").out

    keytrack(f"exports delete {begun.id}")
    assert keytrack("exports --json").json == []
    for verb in ("fetch", "delete"):
        assert begun.id in keytrack(f"exports {verb} {begun.id}", code=2).err


def test_what_an_export_is_saved_as_agrees_with_its_name(keytrack, project, clip, tmp_path):
    clip("a.mp4", 20)
    keytrack("add a.mp4")
    (tmp_path / "in.txt").write_text(rows(range(20)))
    keytrack("import a.mp4 in.txt --as finished")

    keytrack("export --to mot -o set")
    assert [entry.name for entry in Path("set").iterdir()] == ["a"]
    assert len(Path("set/a/gt/gt.txt").read_text().splitlines()) == 20
    keytrack("export --to cvat -o all.xml")
    assert Path("all.xml").read_text().startswith("<?xml")
    for arguments, cause in {
        "a.mp4 -o one.xml": "--to",
        "--to yolo -o one.txt": "must end in .zip",
        "a.mp4 --to mot -o one.zip": "no zip",
    }.items():
        assert cause in keytrack(f"export {arguments}", code=2).err
    assert not list(tmp_path.glob("one.*")) and keytrack("exports --json").json == []


def test_an_import_of_some_frames_is_excluded_and_withdrawn(keytrack, project, clip, tmp_path):
    def label_files(name):
        keytrack(f"export a.mp4 --to yolo -o {name}")
        return sum("labels/" in entry for entry in ZipFile(name).namelist())

    clip("a.mp4", 100)
    keytrack("add a.mp4")
    (tmp_path / "ten.txt").write_text(rows(range(10)))
    assert "--frames" in keytrack("import a.mp4 ten.txt --as finished").err
    assert re.search(r"partial +0-9", keytrack("segments a.mp4").out)
    assert label_files("part.zip") == 10

    whole = keytrack("import a.mp4 ten.txt --as finished --frames 0-99 --replace --yes --json").json
    assert label_files("whole.zip") == 100
    keytrack("segments exclude a.mp4@0")
    assert "excluded" in keytrack("export a.mp4 --to mot -o none.txt").err
    assert Path("none.txt").read_text() == ""
    keytrack("segments exclude a.mp4@0 --undo")

    assert "leaves the result" in keytrack(f"imports withdraw {whole['id']}", code=2).err
    assert label_files("still.zip") == 100
    keytrack(f"imports withdraw {whole['id']} --yes")
    assert label_files("again.zip") == 10


def test_interrupting_an_import_cancels_it(keytrack, client, project, clip, tmp_path, monkeypatch):
    clip("a.mp4", 20)
    keytrack("add a.mp4")
    (tmp_path / "in.txt").write_text(rows(range(20)))
    wait, begun = Client.wait_for_import, []

    def interrupted_at_the_last_moment(self, view):
        begun.append(view)
        wait(self, view)
        raise KeyboardInterrupt

    monkeypatch.setattr(Client, "wait_for_import", interrupted_at_the_last_moment)
    assert "cancelled" in keytrack("import a.mp4 in.txt --as gold", code=130).err
    assert [(one["state"], one["gold"]) for one in keytrack("segments a.mp4 --json").json] == [("open", None)]
    with pytest.raises(NotFound, match="was cancelled"):
        wait(client, begun[0])


def test_a_folder_is_imported_into_one_video_or_into_many(keytrack, project, clip, tmp_path):
    clip("footage/a.mp4", 20), clip("footage/b.mp4", 21), clip("footage/c.mp4", 22)
    keytrack("add footage")
    files = {f"runs/labels/a_{n}.txt": f"0 0.5 0.5 0.2 0.4 0.9 {n // 11 + 3}" for n in range(1, 21)}
    files |= {"runs/classes.txt": "person", "runs/b.csv": "b,a,c,d,e,f\n7,1,5,5,9,9", "runs/z.txt": ""}
    for name, text in (
        files | {"runs/c/gt/gt.txt": rows(range(22)), "runs/c/gt/labels.txt": "Person"}
    ).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    done = keytrack("import runs --as finished", code=1)
    assert re.findall(r"(\w).mp4: Imported 1 segment, with (\d) track", done.out) == [("a", "2"), ("c", "1")]
    assert "b.mp4: runs: line 1: the header row" in done.err and "of several: z.txt" in done.err
    assert keytrack("import b.mp4 runs --as start --columns id,frame,x,y,w,h --json").json["boxes"] == 1
    assert keytrack("import a.mp4 runs/labels --as gold --replace -y --json").json["boxes"] == 20
    assert "Name a video" in keytrack("import runs/b.csv --as start", code=2).err


def test_stats_count_the_work_and_a_pinned_video_keeps_its_side(keytrack, project, clip, tmp_path):
    clip("footage/a.mp4", 20), clip("footage/b.mp4", 21)
    keytrack("add footage")
    for name in "ab":
        (tmp_path / "footage" / f"{name}.txt").write_text(rows(range(20)))
    keytrack("import footage --as finished")
    keytrack("videos set b.mp4 split=test")
    assert (
        "16 in train, 4 in val, 20 in test" in keytrack("export --to yolo --no-pictures -o set --partial").err
    )
    assert "test: images/test" in (tmp_path / "set" / "data.yaml").read_text()
    shown = keytrack("stats")
    assert re.search(r"Person +2 +1 +1 +1 +40 +16 +4 +20", shown.out) and "test, pinned" in shown.out
    assert "fewer than 10 objects: Person" in shown.err
    assert "no label 'Bus'" in keytrack("relabel a.mp4 7 Bus", code=2).err
    assert keytrack("videos set b.mp4 split=none --json").json["split"] is None
