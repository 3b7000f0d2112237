"""Files as other tools write them, and as people then save them."""

import json
from dataclasses import replace

import numpy as np
import pytest

from keytrack import formats
from keytrack.domain.annotations import VideoMetadata
from keytrack.errors import BadInput
from keytrack.formats.common import input_files
from tests.formats.samples import annotations, boxes_of, parsed, walker, written, zipped

VIDEO = VideoMetadata("street.mp4", 200, 100, 10, rate=30.0)
VATIC = (
    '0 10 20 30 40 0 0 0 0 "Big dog" "Sitting down"\n'
    '0 12 20 32 40 1 0 1 1 "Big dog" "Sitting down" "Wet"\n'
    '0 0 0 0 0 2 1 0 0 "Big dog"\n'
    '0 16 20 36 40 3 0 0 0 "Big dog"\n'
)
SPREADSHEET = (
    "0,10,20,30,40,0,0,0,0,Big dog,Sitting down,\n0,12,20,32,40,1,0,1,1,Big dog,Sitting down,Wet\n"
    "0,0,0,0,0,2,1,0,0,Big dog,,\n0,16,20,36,40,3,0,0,0,Big dog,,\n"
)
KITTI = (
    "0 -1 DontCare -1 -1 -10 5 5 9 9 -1000 -1000 -1000 -10 -1 -1 -1\n"
    "0 0 Van 0 0 -1.79 10.5 20 30 40 2 1.8 4.4 -4.5 1.8 13.4 -2.1\n"
    "1 0 Van 0 2 -1.79 12.5 20 32 40 2 1.8 4.4 -4.5 1.8 13.4 -2.1\n"
)
DETRAC = (
    '<sequence name="a"><ignored_region><box left="1" top="1" width="2" height="2"/></ignored_region>'
    '<frame num="3"><target_list><target id="5"><box left="1" top="2" width="3" height="4"/>'
    '<attribute vehicle_type="van"/><occlusion><region_overlap/></occlusion></target></target_list></frame>'
    "</sequence>"
)


def test_detrac_counts_from_one_and_has_occlusion():
    content = parsed(DETRAC)
    assert (boxes_of(content), content.tracks[0].label) == ({(5, 2): [1, 2, 4, 6]}, "van")
    assert (content.tracks[0].occluded, len(content.notes)) == (((2, True),), 1)


def test_vatic_text_has_key_frames_lost_frames_and_attributes():
    (track,) = parsed(VATIC).tracks
    assert (track.label, track.path.frames.tolist(), track.keys.frames.tolist()) == (
        "Big dog",
        [0, 1, 3],
        [0, 3],
    )
    assert track.geometry().visible_spans(9) == [range(2), range(3, 4)]
    assert track.occluded == ((1, True), (3, False))
    assert track.attributes == {"Sitting down": ((0, True), (3, False)), "Wet": ((1, True), (3, False))}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + VATIC.replace("\n", " \r\n\r\n"),
        VATIC.replace('" "', '""'),
        "".join(reversed(VATIC.splitlines(keepends=True))),
        "id xmin ymin xmax ymax frame lost occluded generated label\n" + VATIC,
        VATIC.replace("0 1", "0.0 1"),
        SPREADSHEET,
        SPREADSHEET.replace(",", ";").replace(";10;", ";10,0;"),
        SPREADSHEET.replace(",", "\t"),
        "".join('"' + line.replace(",", '","') + '"\n' for line in SPREADSHEET.splitlines()),
    ],
)
def test_vatic_text_as_people_save_it(text):
    assert parsed(text).tracks == parsed(VATIC).tracks


def test_a_header_row_may_put_vatics_columns_in_any_order():
    text = "Label,frame,id,xmin,ymin,xmax,ymax,lost,occluded,generated\nBig dog,4,7,1,2,3,5,0,0,0"
    assert boxes_of(parsed(text)) == {(7, 4): [1, 2, 3, 5]}


@pytest.mark.parametrize("text", [KITTI, KITTI.replace(" ", ";").replace(".", ","), KITTI.replace(" ", "\t")])
def test_kitti_leaves_out_regions_and_says_so(text):
    content = parsed(text)
    assert boxes_of(content) == {(0, 0): [10.5, 20, 30, 40], (0, 1): [12.5, 20, 32, 40]}
    assert (content.tracks[0].occluded, content.notes) == (
        ((1, True),),
        ("1 DontCare regions were left out",),
    )


@pytest.mark.parametrize("label", ["DontCare", '"', '""', '19"', '"a', 'a"b'])
def test_a_label_comes_back_from_kitti(label):
    content = parsed(written(annotations(walker(0, range(3), label=label)), "kitti"))
    assert [(track.label, len(track.path)) for track in content.tracks] == [(label, 3)]
    assert content.notes == ()


def cvat(body, task="<stop_frame>9</stop_frame>"):
    return f"<annotations><version>1.1</version><meta><task>{task}</task></meta>\n{body}</annotations>"


def box(frame, left, more=""):
    return f'<box frame="{frame}" xtl="{left}" ytl="0" xbr="{left + 10}" ybr="20" keyframe="1" {more}/>\n'


def track(*boxes):
    return f'<track id="4" label="car">\n{"".join(boxes)}</track>'


def test_cvat_key_frames_are_joined_by_lines_and_the_last_is_held():
    content = parsed(cvat(track(box(0, 0), box(2, 10, 'outside="1"'), box(6, 0), box(8, 4))))
    lefts = {0: 0, 1: 5, 6: 0, 7: 2, 8: 4, 9: 4}
    assert boxes_of(content) == {(4, frame): [left, 0, left + 10, 20] for frame, left in lefts.items()}
    assert content.tracks[0].keys.frames.tolist() == [0, 6, 8]


def test_a_cvat_track_with_one_key_frame_lasts_to_the_end():
    assert parsed(cvat(track(box(7, 0)))).tracks[0].path.frames.tolist() == [7, 8, 9]
    assert parsed(cvat(track(box(6, 0), box(7, 0)))).tracks[0].path.frames.tolist() == [6, 7]


def cvat_project(body):
    tasks = "".join(
        f"<task><id>{id}</id><size>4</size><subset>{subset}</subset><source>{name}.mp4</source></task>"
        for id, subset, name in ((1, "test", "a"), (2, "train", "b"), (3, "train", "street"))
    )
    body = body.replace("<track", '<track task_id="3"') + body.replace("<track", '<track task_id="2"')
    return f"<annotations><meta><project><tasks>{tasks}</tasks></project></meta>{body}</annotations>"


def test_a_cvat_project_numbers_frames_after_those_of_the_earlier_tasks():
    text = cvat_project(track(box(5, 0), box(6, 0)))
    assert list(boxes_of(parsed(text, video=VIDEO))) == [(4, 1), (4, 2)]
    with pytest.raises(BadInput, match="holds 3 tasks of a project"):
        parsed(text)


def test_a_cvat_task_with_a_start_and_a_step_annotates_only_its_frames():
    task = "<start_frame>10</start_frame><stop_frame>19</stop_frame><frame_filter>step=3</frame_filter>"
    polygon = '<track id="5" label="car"><polygon frame="10" points="1,1;2,2;3,1"/></track>'
    content = parsed(cvat(track(box(10, 0), box(16, 6), box(19, 6, 'outside="1"')) + polygon, task))
    assert boxes_of(content) == {(4, 10): [0, 0, 10, 20], (4, 13): [3, 0, 13, 20], (4, 16): [6, 0, 16, 20]}
    assert content.header.annotated_frames().tolist() == [10, 13, 16, 19]
    assert "1 polygon tracks" in content.notes[0]


def test_a_turned_box_becomes_the_upright_one_around_it():
    content = parsed(cvat(track(box(0, 20, 'rotation="90"')), "<stop_frame>0</stop_frame>"))
    assert (boxes_of(content), len(content.notes)) == ({(4, 0): [15, 5, 35, 15]}, 1)


def test_cvat_for_images_is_read_too():
    shape = '<box label="car" xtl="1" ytl="2" xbr="3" ybr="4"><attribute name="track_id">8</attribute></box>'
    content = parsed(cvat(f'<image id="2">{shape}</image><image id="5">{shape}</image>'))
    assert boxes_of(content) == {(8, 2): [1, 2, 3, 4], (8, 5): [1, 2, 3, 4]}


def studio(*sequence, rate=30, video="/data/upload/1/0a1b2c3d-street.mp4"):
    keys = [
        {"frame": f, "x": x, "y": 50, "width": 10, "height": -20, "enabled": enabled, "time": f / rate}
        for f, x, enabled in sequence
    ]
    result = {"type": "videorectangle", "value": {"labels": ["cat"], "sequence": keys}}
    return {"data": {"video": video}, "annotations": [{"result": [result]}]}


def test_label_studio_counts_from_one_and_disables_the_last_visible_frame():
    tasks = [studio((1, 5, True), video="other.mp4"), studio((1, 0, True), (3, 10, False), (9, 50, True))]
    lefts = {0: 0, 1: 10, 2: 20, 8: 100, 9: 100}
    expected = {(1, frame): [left, 30, left + 20, 50] for frame, left in lefts.items()}
    assert boxes_of(parsed(json.dumps(tasks), video=VIDEO)) == expected


def test_label_studio_at_another_frame_rate_is_placed_by_time():
    content = parsed(json.dumps(studio((2, 0, True), (4, 10, False), rate=15)), video=VIDEO)
    assert content.tracks[0].keys.frames.tolist() == [2, 6]


def test_label_studio_on_a_video_whose_rate_varies_is_placed_by_timestamps():
    video = replace(VIDEO, timestamps=5 + np.array([0, 1, 2, 6, 10, 11, 12, 13, 14, 15]) / 30)
    content = parsed(json.dumps(studio((2, 0, True), (9, 0, True), (12, 10, False))), video=video)
    assert content.tracks[0].keys.frames.tolist() == [1, 3, 5]


@pytest.mark.parametrize(
    "url", ["/data/local-files/?d=a%20b/my%20street.mp4", "https://example.org/my%20street.mp4?key=a/b.c"]
)
def test_label_studio_names_a_video_by_its_address(url):
    tasks = [studio((1, 5, False), video="/data/local-files/?d=b.mp4"), studio((2, 0, False), video=url)]
    assert list(boxes_of(parsed(json.dumps(tasks), video=replace(VIDEO, name="my street.mp4")))) == [(1, 1)]


def test_label_studio_repeats_a_region_for_each_control():
    task = studio((1, 0, False))
    (region,) = results = task["annotations"][0]["result"]
    region["id"] = "x"
    copy = {"sequence": region["value"]["sequence"], "choices": ["red"]}
    results.insert(0, {"id": "x", "from_name": "colour", "value": copy})
    results.append({"id": "x", "from_name": "state", "value": {"choices": ["wet", "asleep"]}})
    (track,) = parsed(json.dumps(task), video=VIDEO).tracks
    assert track.label == "cat"
    assert track.attributes == {"colour": ((0, "red"),), "wet": ((0, True),), "asleep": ((0, True),)}


def coco(*boxes, images=({"id": 9, "file_name": "a/frame_000004.PNG"},), **more):
    listed = [{"image_id": 9, "category_id": 3, "bbox": [1, 2, 3, 4], **box} for box in boxes]
    return json.dumps(
        {"images": images, "annotations": listed, "categories": [{"id": 3, "name": "cat"}], **more}
    )


def test_coco_takes_frames_from_names_and_tracks_from_any_dialect():
    content = parsed(
        coco({"attributes": {"track_id": 1}}, {"track_id": 2}, {"instance_id": 3}, {"iscrowd": 1})
    )
    assert boxes_of(content) == {(id, 4): [1, 2, 4, 6] for id in (1, 2, 3)}
    assert content.header.annotated_frames().tolist() == [4]


def test_coco_takes_whole_numbers_as_floats_and_as_text():
    box = {"image_id": 9.0, "category_id": 3.0, "bbox": ["1", 2, 3, 4], "iscrowd": 0.0, "track_id": "7"}
    assert boxes_of(parsed(coco(box, images=[{"id": 9, "frame_id": 4.0}]))) == {(7, 4): [1, 2, 4, 6]}


def test_a_coco_box_that_is_marked_outside_is_no_box():
    assert parsed(coco({"attributes": {"track_id": 1, "outside": True}})).tracks == []


def test_the_videos_name_picks_from_a_coco_file_of_several():
    images = [{"id": 8, "video_id": 1, "frame_id": 0}, {"id": 9, "video_id": 2, "frame_id": 0}]
    text = coco(
        {}, {"image_id": 8}, images=images, videos=[{"id": 1, "name": "a"}, {"id": 2, "name": "street"}]
    )
    assert len(parsed(text, video=VIDEO).tracks) == 1
    with pytest.raises(BadInput, match="holds 2 videos"):
        parsed(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (VATIC.replace("12 20", "12 2O"), "line 2: top is '2O'"),
        (VATIC.replace("2 1 0 0", "2 2 0 0"), "line 3: lost is 2"),
        (VATIC + "0 16 20 36 40 4 0 0 0\n", "line 5: label is missing"),
        (VATIC.replace("16 20 36", "36 20 16"), "line 4: width is -20"),
        ("0;1.200;5;1.240;9;0;0;0;0;dog", "line 1: right is 1.24; pixels are whole"),
        (VATIC + VATIC, "line 5: track 0 already has a box on frame 0, in line 1"),
        (KITTI.replace("12.5", "92.5"), "line 3: width is -60.5"),
        (cvat(track(box(0, 0), box(1, 0).replace('ybr="20"', ""))), "line 4: <box> has no ybr"),
        (cvat(track(box(0, 0, 'outside="maybe"'))), "line 3: outside is 'maybe'"),
        (cvat(track(box(-1, 0))), "line 3: frame is -1"),
        (cvat(track(box(0, 0), box(2_000_000_000, 0))), "over 20,000,000 boxes"),
        (cvat('<track task_id="1"/><track task_id="2"/>'), "holds 2 tasks"),
        ("\n\n" + cvat(track(box(0, 0)))[:-9], "line 6: not XML"),
        ("<annotations>" + "<a>" * 999, "nested over 50 deep"),
        ("<annotation><object><bndbox/></object></annotation>", "Pascal VOC has a file for each frame"),
        ('{"3": {"label": "a", "boxes": {"7": {"xtl": 1}}}}', "3.boxes.7.ytl: Field required"),
        (coco({"image_id": 1}), "annotations[0]: no image has the id 1"),
        (coco({}, {"bbox": [1, 2, 0, 4]}), "annotations[1]: width is 0"),
        (coco({"bbox": [1, 2]}), "annotations[0].bbox"),
        (coco({}, {"attributes": {"track_id": "x"}}), "annotations[1].attributes.track_id: Expected float"),
        (coco({"attributes": {"track_id": 1.5}}), "annotations[0]: id is 1.5"),
        (coco({}).replace(', "bbox"', '\n"bbox"'), "line 2, column 1: not JSON"),
        ('{"images": ' + "[" * 100_000, "not JSON"),
        (coco({}, images=[{"id": 9, "file_name": "cat.jpg"}]), "no frame number"),
        (json.dumps(studio((0, 0, True))), "regions[0].sequence[0]: frame is 0"),
        (json.dumps([studio(video="a.mp4"), studio(video="b.mp4")]), "holds 2 tasks"),
        ('[{"image_id": 1, "bbox": [1, 2, 3, 4]}]', "[0]: Object missing required field category_id"),
        ('[{"name": 1}]', "not a task"),
        (b"PK\x03\x04 and no more", "the zip cannot be read"),
    ],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(text, cause):
    with pytest.raises(BadInput) as refusal:
        parsed(text, video=VIDEO)
    assert cause in str(refusal.value)


def test_entities_are_never_followed(tmp_path):
    (tmp_path / "private").write_text("car")
    for entity in ('"car"', f'SYSTEM "{(tmp_path / "private").as_uri()}"'):
        with pytest.raises(BadInput, match="line 1: XML that declares entities"):
            parsed(f"<!DOCTYPE annotations [<!ENTITY e {entity}>]>" + cvat("<a>&e;</a>"))


def test_a_zip_is_read_in_place_and_its_paths_lead_nowhere(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "labels.txt").write_text("outside the zip\n")
    content, _ = formats.read(zipped(tmp_path / "in" / "a.zip", {"../gt.txt": "1,1,0,0,5,5,1,1,1"}))
    assert content.tracks[0].label == "1"
    assert {file.name for file in tmp_path.rglob("*")} == {"in", "a.zip", "labels.txt"}


def test_a_zipped_sequence_brings_its_labels_and_length(tmp_path):
    members = {
        f"{name}/{file}": text
        for name in ("street", "yard")
        for file, text in {
            "gt/gt.txt": "1,1,0,0,5,5,1,1,1",
            "det/det.txt": "1,-1,0,0,5,5",
            "gt/labels.txt": name,
            "seqinfo.ini": "[Sequence]\r\nseqLength=7\r\nimWidth=20\r\nimHeight=10\r\n",
        }.items()
    }
    content, _ = formats.read(zipped(tmp_path / "a.zip", members), video=VIDEO)
    assert (content.tracks[0].label, content.header.size, content.header.video.frames) == (
        "street",
        (20, 10),
        7,
    )
    with pytest.raises(BadInput, match="holds 2 annotation files"):
        formats.read(tmp_path / "a.zip")


def test_a_file_that_unpacks_to_more_than_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(input_files, "MAX_FILE_BYTES", 1000)
    with pytest.raises(BadInput, match="the most that is read"):
        formats.read(zipped(tmp_path / "a.zip", {"gt.txt": " " * 1001}))


@pytest.mark.parametrize("name", ["tracks.xml", "tracks.json"])
def test_a_file_that_was_saved_empty_is_refused(name, tmp_path):
    (tmp_path / name).touch()
    with pytest.raises(BadInput, match="the file is empty"):
        formats.read(tmp_path / name)
