import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keytrack import formats
from keytrack.domain.paths import straight_path
from keytrack.errors import BadInput
from keytrack.formats.common.row_formatting import format_rows
from tests.formats.samples import annotations, walker

CLEAN = (
    "1,7,10.50,20.00,30.00,40.25,1,1,1\n1,9,-3.00,0.00,5.00,6.00,1,2,1\n5,7,18.50,20.00,30.00,40.25,1,1,0\n"
)
HEADER = "frame,id,bb_left,bb_top,bb_width,bb_height,conf,class,visibility\n"


@pytest.fixture
def read(tmp_path):
    def read(text, name="tracks.txt"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return formats.read(tmp_path / name)[0]

    return read


@pytest.fixture
def written(tmp_path):
    def written(content):
        formats.write(content, tmp_path / "out.txt", formats.FORMATS["mot"])
        return (tmp_path / "out.txt").read_text()

    return written


def test_frames_count_from_zero_and_boxes_become_corners(read):
    seven, nine = read(CLEAN).tracks
    assert (seven.id, seven.label, nine.id, nine.label) == (7, "1", 9, "2")
    assert seven.path.frames.tolist() == [0, 4]
    assert [*seven.path.xyxy[0], seven.path.confidence[0]] == [10.5, 20, 40.5, 60.25, 1]
    assert seven.occluded == ((4, True),)


SAVED = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "header": HEADER + CLEAN,
    "title": "Camera 2, 12 March\n\n" + HEADER + CLEAN,
    "comment": CLEAN + "# checked\n",
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "aligned": "".join(f"  {line}\n" for line in CLEAN.replace(",", "   ").splitlines()),
    "spaces after commas": CLEAN.replace(",", ", "),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,,,,,,\n \n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "floats for integers": CLEAN.replace("1,7,", "1.0,7.000e+00,"),
    "any order": "\n".join(reversed(CLEAN.splitlines())),
    "columns in another order": "".join(
        ",".join(reversed(line.split(","))) + "\n" for line in (HEADER + CLEAN).splitlines()
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, written, way):
    assert written(read(SAVED[way])) == CLEAN


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,1,0,0,5,5\n\n2,1,0,O,5,5", "line 3: top is 'O'"),
        ("l,1,0,0,5,5\n2,1,0,0,5,5", "line 1: frame is 'l'"),
        ("1,1,?,?,?,?\n2,1,0,0,5,5", "line 1: left is '?'"),
        ("1,1,0,,5,5", "line 1: top is missing"),
        ("1,1,0,0,5", "line 1: 5 values"),
        ("1,1,0,0,5,50,1,1,1\n2,1,0,0,5,5", "line 2: 6 values, but the first row has 9"),
        ("-1,1,0,0,5,5", "line 1: frame is -1"),
        ("1.5,1,0,0,5,5", "line 1: frame is 1.5; it must be a whole number"),
        ("1e12,1,0,0,5,5", "too large"),
        ("1,-2,0,0,5,5", "line 1: id is -2"),
        ("1,1,0,0,0,5", "line 1: width is 0"),
        ("1,1,0,0,5,-5", "line 1: height is -5"),
        ("1,1,nan,0,5,5", "line 1: left is nan"),
        ("1,1,1e9,0,5,5", "line 1: left is 1000000000"),
        ("3,1,0,0,5,5\n1,1,0,0,5,5\n3,1,1,1,5,5", "line 3: track 1 already has a box on frame 3, in line 1"),
        ("1;1;1,250;0;5;5", "line 1: a comma may mark decimals or thousands"),
        ("who,when,a,b,c,d\n1,1,0,0,5,5", "line 1: the header row has no column for frame, left"),
        ("frame,id,xmin,ymin,xmax,h\n1,1,0,0,5,5", "line 1: the header row has no column for bottom"),
        ("1;1;9;0;5;5\n2;1;1.250;0;5;5", "line 2: left is 1.250; a point may mark decimals or thousands"),
        ("1,1,0,0,5,5\n#REF!,1,0,0,5,5", "line 2: frame is '#REF!'"),
        ("Dear all,\nhere are the tracks.", "line 1: expected numbers"),
        ("<?xml version='1.0'?><html/>", "not in a format that keytrack reads"),
        (b"1,1,0,0,5,5\n\xff\xfe", "line 2: not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(read, text, cause):
    with pytest.raises(BadInput, match=r"tracks\.txt: ") as refusal:
        read(text)
    assert cause in str(refusal.value)


@pytest.mark.parametrize("text", ["", "\n", HEADER])
def test_a_file_without_rows_has_no_tracks(read, written, text):
    assert written(read(text)) == ""


def test_ten_columns_have_a_confidence_and_no_class(read):
    (track,) = read("1,1,0,0,5,5,0.25,12.5,0.1,0").tracks
    assert (track.label, track.occluded, track.path.confidence[0]) == ("1", (), 0.25)


def test_rows_that_scoring_leaves_out_stay_so(read, written):
    text = "1,1,0.00,0.00,5.00,5.00,0,7,1\n2,1,0.00,0.00,5.00,5.00,1,7,1\n"
    assert written(read(text)) == text


def test_boxes_without_a_track_get_one_each(read):
    content = read("1,-1,0,0,5,5\n1,-1,9,9,5,5\n1,4,0,0,5,5")
    assert [track.id for track in content.tracks] == [4, 5, 6]
    assert "propose --detections" in read("1,-1,0,0,5,5").notes[1]
    assert content.notes == ("2 boxes belong to no track; each became a track of its own",)


def test_classes_take_their_names_from_the_list_beside_a_gt_file(read, written, tmp_path):
    (tmp_path / "labels.txt").write_bytes("\ufeff人\r\nvélo\r\n".encode())
    content = read(CLEAN, "gt.txt")
    assert [track.label for track in content.tracks] == ["人", "vélo"]
    assert written(content) == CLEAN
    with pytest.raises(BadInput, match=r"line 1: class is 3; labels\.txt names 1 to 2"):
        read("1,1,0,0,5,5,1,3,1", "gt.txt")


def test_every_row_is_a_key_frame_to_track_between(read):
    track = read("4,1,10.1,0,5,5\n8,1,18.1,0,5,5").tracks[0]
    geometry = track.geometry(track.first_frame)
    assert [(key.frame, key.box[0]) for key in geometry.keys] == [(0, 10.1), (4, 18.1)]
    filled = track.with_path(straight_path(geometry, 50), track.first_frame)
    assert (filled.path.frames.tolist(), filled.keys.frames.tolist()) == ([3, 4, 5, 6, 7], [3, 7])
    assert filled.path.xyxy[2, 0] == pytest.approx(14.1)


def test_a_box_never_rounds_to_nothing(read, written):
    assert len(read(written(annotations(walker(1, [0], size=(0.001, 0.001))))).tracks) == 1


@given(st.lists(st.tuples(st.integers(-(2**40), 2**40), st.integers(-(10**8), 10**8)), min_size=1))
def test_numbers_are_written_as_python_writes_them(rows):
    whole, hundredths = np.array(rows).T
    expected = "".join(f"<{a}|{b / 100:.2f}>" for a, b in rows)
    assert b"".join(format_rows("<{}|{}>", [whole, hundredths / 100])).decode() == expected
