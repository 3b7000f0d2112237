import json
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keytrack.domain.annotations import FileLabel, Gap, Header, VideoMetadata
from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.scope import Scope
from keytrack.errors import BadInput
from keytrack.formats import native
from keytrack.formats.native.writing import shortest_decimals
from tests.formats.samples import keys, parsed

LABELS = (FileLabel('人 "x"\n', {"walking": (), "pose": ("true", "sitting")}), FileLabel("car"))


def round_trip(header, tracks):
    out = BytesIO()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(native.writing, "BATCH_ROWS", 2)
        native.write(replace(header, video=header.video or VideoMetadata("", 0, 0, 0)), [tracks], out)
    return parsed(out.getvalue(), "json")


def by_frame(values, least=0):
    return st.dictionaries(st.integers(0, 99), values, min_size=least).map(lambda d: tuple(sorted(d.items())))


def boxes(width):
    near, far = st.floats(-1000, 100, width=width), st.floats(101, 5000, width=width)
    return st.tuples(near, near, far, far)


@st.composite
def tracks(draw):
    path = dict(draw(by_frame(st.tuples(boxes(32), st.floats(0, 1, width=32)), least=1)))
    xyxy, confidence = (np.array(part, np.float32) for part in zip(*path.values(), strict=True))
    ending = ((100, True),)
    return FileTrack(
        draw(st.integers(0, 2**40)),
        LABELS[0].name,
        Boxes(np.array(list(path)), xyxy, confidence),
        keys(dict(draw(by_frame(boxes(64))))),
        draw(by_frame(st.booleans())),
        draw(by_frame(st.none() | st.booleans())) + ending,
        {
            "walking": draw(by_frame(st.none() | st.booleans())) + ending,
            "pose": draw(by_frame(st.sampled_from(["true", "sitting"]), least=1)),
        },
    )


@given(tracks())
def test_no_bit_of_a_track_is_lost(track):
    assert round_trip(Header(LABELS), [track]).tracks == [track]


def test_the_header_is_kept():
    times = np.array([np.nan, 1001 / 30000, 0.1])
    scope = Scope(ignore_regions=((0, 0, 5.5, 5),), least_box=4)
    gaps = (Gap(0, 0, "not asked for"),)
    header = round_trip(Header(LABELS, VideoMetadata("a.mp4", 161, 97, 3, times), gaps, scope), []).header
    assert (header.labels, header.gaps, header.scope) == (LABELS, gaps, scope)
    assert (header.video.name, header.video.width, header.video.height) == ("a.mp4", 161, 97)
    np.testing.assert_array_equal(header.video.timestamps, times)


def document(*tracks, **fields):
    labels = [{"name": "car", "attributes": [{"name": "parked"}]}]
    whole = [
        {"id": 1, "label": "car", "keys": [{"frame": 2, "box": [0, 0, 5, 5]}], **track} for track in tracks
    ]
    return json.dumps({"format": "keytrack", "version": 1, "labels": labels, "tracks": whole, **fields})


def test_key_frames_alone_are_enough():
    placed = [{"frame": frame, "box": [0, 0, 5, 5]} for frame in (9, 2.0, 5)]
    outside = [{"frame": 4, "value": True}, {"frame": 7, "value": False}]
    (track,) = parsed(document({"keys": placed, "outside": outside}), "json").tracks
    assert track.path.frames.tolist() == [2, 9]
    assert track.geometry().visible_spans(100) == [range(2, 4), range(7, 10)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": "keytrack",\n"version": 1,,', "line 2, column"),
        ("[]", "not keytrack's JSON"),
        (document(version=2), "its version is 2"),
        (document({}, {}), "tracks[1]: id 1 is given twice"),
        (document({"label": "bus"}), "tracks[0]: label 'bus' is not among the labels"),
        (document({"ocluded": []}), "tracks[0].ocluded"),
        (document({"keys": []}), "neither key frames nor a path"),
        (document({"keys": [{"frame": 0, "box": [5, 0, 1, 5]}]}), "tracks[0].keys[0].box: a box is left"),
        (document({"attributes": {"red": []}}), "has no attribute 'red'"),
        (document({"attributes": {"parked": [{"frame": 3, "value": "yes"}]}}), "cannot be 'yes' (frame 3)"),
        (document({"path": {"frames": [1, 2], "boxes": [[0, 0, 5, 5]]}}), "differ in length"),
        (document({"path": {"frames": [1, 1], "boxes": [[0, 0, 5, 5]] * 2}}), "two boxes on frame 1"),
        (document({"path": {"frames": [1], "boxes": [[0, 5, 5, 5]]}}), "frame 1 has no width or height"),
        (document(video={"width": 9, "height": 9, "frames": 2, "timestamps": [0]}), "1 timestamps for 2"),
        (document(gaps=[{"first": 5, "last": 4}]), "ends before it begins"),
    ],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(text, cause):
    with pytest.raises(BadInput) as refusal:
        parsed(text, "json")
    assert cause in str(refusal.value)


@given(st.lists(st.floats(width=32, allow_infinity=False, allow_nan=False), min_size=1))
def test_any_float32_reads_back_and_a_coordinate_has_its_shortest_digits(numbers):
    values = np.array(numbers, np.float32)
    written = shortest_decimals(values)
    assert written.astype(np.float32).tobytes() == values.tobytes()
    is_coordinate = (abs(values) > 1e-9) & (abs(values) <= 1e6)
    assert written[is_coordinate].tolist() == [float(str(value)) for value in values[is_coordinate]]
