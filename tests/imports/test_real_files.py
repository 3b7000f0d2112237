"""What other tools' files need of an import: their ids, their ignored rows, and folders."""

from keytrack.files.project_folders import sort_by_video
from tests.formats.samples import annotations, walker
from tests.imports.fixture import ImportFixture


def test_a_file_goes_to_the_video_whose_name_it_has():
    videos = {
        "a": "yard.mp4",
        "b": "yard_2.mp4",
        "c": "north/gate.mov",
        "d": "south/gate.mov",
        "e": "x.0-9.mp4",
    }
    paths = {
        "labels/train/yard_000001.txt": "a",
        "labels/val/yard_000002.txt": "a",
        "images/val/yard_000003.jpg": "a",
        "labels/classes.txt": "a",
        "train/yard_2/gt/gt.txt": "b",
        "train/yard_2/seqinfo.ini": "b",
        "north/gate.mov.csv": "c",
        "x.0-9.zip": "e",
        "gate.txt": None,
        "other.json": None,
        "README.txt": "no annotation",
    }
    files, unmatched = sort_by_video(list(paths), videos)
    assert files == {key: [n for n, owner in enumerate(paths.values()) if owner == key] for key in "abce"}
    assert unmatched == [8, 9]


async def test_tracks_keep_the_files_ids(context):
    project = await ImportFixture.start(context, 3)
    spans = {40: range(280), 7: range(200, 280), 50_000: range(30), 0: range(20), 41: [5, 6, 270, 271]}
    await project.take(annotations(*(walker(id, own, x=50 * n) for n, (id, own) in enumerate(spans.items()))))
    found = {track.id: len(track.path) for track in (await project.result()).tracks}
    assert found == {id or 50_001: len(own) for id, own in spans.items()}


async def test_ignored_rows_need_no_label_and_never_leave_a_video_empty(sqlite_context):
    project, ignored = await ImportFixture.start(sqlite_context, 1), "1,2,90,0,9,9,0,7,0.9\n"
    assert "every box is marked as ignored" in (await project.take(ignored, label=["7=car"]))["error"]
    view = await project.take(ignored + "1,1,0,0,9,9,1,1,1", label=["1=person"])
    assert (view["boxes"], view["notes"][0]) == (1, "1 boxes that the file marks as ignored were left out")
