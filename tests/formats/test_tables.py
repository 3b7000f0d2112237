"""A table is read by its header row or its values, and nothing in it is dropped or guessed in silence."""

import json

import pytest

from keytrack.domain.annotations import VideoMetadata
from keytrack.errors import BadInput
from keytrack.formats.common.tables import reading
from tests.formats.samples import boxes_of, parsed

VIDEO = VideoMetadata("yard.mp4", 200, 100, 10)
BOX = {(7, 2): [10, 20, 40, 60]}


@pytest.mark.parametrize(
    "text",
    [
        "tracker_id,frame_idx,bbox_x,bbox_y,bbox_w,bbox_h\n7,3,10,20,30,40",
        "Frame No.;Track ID;X center (px);Y center (px);Width;Height\n3;7;25;40;30;40",
        ",id,track_id,frame,x1,y1,x2,y2\n0,55,7,3,10,20,40,60",
        "# frame, id, left, top, width, height\n3 7 10 20 30 40",
        "<frame>, <id>, <bb_left>, <bb_top>, <bb_width>, <bb_height>, <x>, <y>\n3,7,10,20,30,40,5,5",
        "filename,width,height,track,xmin,ymin,xmax,ymax\nframe_000002.jpg,200,100,7,10,20,40,60",
        "video,frame,id,x,y,w,h\nroad.mp4,3,7,1,1,1,1\nyard.mp4,3,7,10,20,30,40",
        "frame,id,left,top,width,height\n3,7,0.05,0.2,0.15,0.4",
        'frame,id,note,x,y,w,h,outside\n3,7,"a, ""b""\nc",10,20,30,40,False\n4,7,,0,0,0,0,True',
        ",0,1,2,3,4,5\n0,3,7,10,20,30,40",
        ",,3,7,10,20,30,40",
        json.dumps([{"x_min": 10, "y_min": 20, "x_max": 40, "y_max": 60, "tracker_id": 7, "frame": 3}]),
    ],
)
def test_columns_are_found_by_their_names(text):
    assert boxes_of(parsed(text, video=VIDEO)) == BOX


def test_the_user_names_the_columns_that_a_header_row_does_not():
    text = "wer,wann,a,b,c,d,e,was\n7,2,10,20,40,60,9,cat"
    with pytest.raises(BadInput, match=r"line 1: the header row has no column for frame.*--columns"):
        parsed(text)
    content = parsed(text, columns="id,frame,left,top,right,bottom,-,label", frame_base=0)
    assert (boxes_of(content), content.tracks[0].label, content.notes) == (BOX, "cat", ())
    for columns, cause in {
        "id,when": "has 'when'; choose from",
        "x,left": "left twice",
        "id": "no column",
    }.items():
        with pytest.raises(BadInput, match=cause):
            parsed(text, columns=columns)
    with pytest.raises(BadInput, match="--columns does not apply to CVAT"):
        parsed("<annotations><meta/></annotations>", columns="id")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("3,7,10,20,30,40,1,1,1,checked", "column 10"),
        ("3,7,10,20,30,40,1,1,1,0.12", "column 10"),
        ("3,7,10,20,30,40,1,1,1" + ",0.5" * 12, "column 11"),
        ("3 7 10 20 30 40 0.9 1 4", "column 9"),
        ("frame,id,x,y,w,h,lost,generated,by\n3,7,10,20,30,40,0,1,Ann", "generated, by"),
        ("id,xmin,ymin,xmax,ymax,frame,lost,occluded,generated,label,by\n7,10,20,40,60,2,0,0,0,1,Ann", "by"),
    ],
)
def test_a_further_column_changes_nothing_and_is_named(text, named):
    content = parsed(text)
    (track,) = content.tracks
    assert (boxes_of(content), track.label, track.attributes, track.occluded) == (BOX, "1", {}, ())
    assert f"left out: {named}" in content.notes[0]


def test_a_name_is_preferred_to_a_class_number():
    text = "frame,id,x,y,w,h,class_id,class_name\n1,1,1,1,5,5,2,car\n1,2,1,1,5,5,0,person"
    assert [track.label for track in parsed(text).tracks] == ["car", "person"]


def test_visdrone_has_classes_occlusion_and_ignore_regions():
    content = parsed("1,0,1,1,5,5,0,0,0,0\n1,0,9,9,5,5,0,0,0,0\n1,6,1,1,5,5,1,9,0,0\n2,6,1,1,5,5,1,9,1,2")
    assert [(t.id, t.label, t.occluded) for t in content.tracks] == [(6, "9", ((1, True),))]
    assert "9 is bus" in content.notes[0]
    assert content.notes[1] == "2 rows of ignore regions were left out"


@pytest.mark.parametrize(
    ("scores", "expected", "notes"),
    [((-1, 0, 3), [0, 0.25, 1], 1), ((0, 0.5), [0, 0.5], 0), ((-1, -1), [1, 1], 0), ((0, 0), [1, 1], 1)],
)
def test_scores_keep_their_order_and_never_mark_a_box_as_ignored(scores, expected, notes):
    content = parsed("".join(f"{n} 1 1 1 5 5 {score} 0 -1\n" for n, score in enumerate(scores, 1)))
    (track,) = content.tracks
    assert (track.path.confidence.tolist(), track.attributes, len(content.notes)) == (expected, {}, notes)


def test_frames_count_from_zero_in_a_file_that_has_a_frame_zero():
    content = parsed("0,7,1,1,5,5\n2,7,1,1,5,5")
    assert (content.tracks[0].path.frames.tolist(), len(content.notes)) == ([0, 2], 1)
    assert "--frame-base 0" in parsed("frame_index,id,x,y,w,h\n4,7,1,1,5,5").notes[0]


def test_numbers_that_cannot_be_pixels_are_noticed():
    with pytest.raises(BadInput, match="shares of the picture, not pixels, and may give a box's centre"):
        parsed("1,1,0.5,0.5,0.1,0.1", video=VIDEO)
    with pytest.raises(BadInput, match="--video"):
        parsed("frame,id,cx,cy,w,h\n1,1,0.5,0.5,0.1,0.1")
    assert "left,top,right,bottom" in parsed("1,1,300,200,340,280").notes[0]


def test_virat_is_told_from_mot_by_its_rows():
    content = parsed("7 2 2 10 20 30 40 2\n7 2 3 10 20 30 40 2\n")
    assert (boxes_of(content), content.tracks[0].label) == (BOX | {(7, 3): BOX[7, 2]}, "car")


def test_lines_keep_their_numbers_across_blocks(monkeypatch):
    monkeypatch.setattr(reading, "_BLOCK_LINES", 2)
    text = 'frame,id,x,y,w,h,note\n1,1,1,1,5,5,0\n2,1,1,1,5,5,"a\nb"\n3,1,1,1,5,5,0\n4,1,1,1,5,5,0\n\n'
    assert len(parsed(text).tracks[0].path) == 4
    for row, cause in {
        "5,1,1,1,0,5": "width is 0",
        '5,1,1,1,5,5,"a': "a quote",
        "5,1,1,1,5,5,1,1": "8 v",
    }.items():
        with pytest.raises(BadInput, match=f"line 8: {cause}"):
            parsed(f"{text}{row}\n6,1,1,1,5,5,0")
