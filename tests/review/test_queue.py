from itertools import pairwise

from keytrack.domain.paths import straight_path
from keytrack_stitcher.service import stitch
from tests.review.fixture import still
from tests.stitching import videos
from tests.support import rows
from tests.support.gateway import ok, refused, steps, track


def summary(doubts):
    return [
        (doubt["kind"], doubt["action"], doubt["track"], doubt["other"], doubt["frame"]) for doubt in doubts
    ]


async def test_good_work_leaves_the_queue_empty_and_so_does_an_unfinished_neighbour(project):
    await project.work(
        [still("a", 0), still("gone", 200, stop=60)], [still("a", 2), still("new", 400, first=20)]
    )
    assert await project.doubts() == []


async def test_each_kind_of_doubt_is_found_and_the_worst_come_first(project):
    def walks(value):
        return {"walking": steps((0, value))}

    await project.work(
        [
            still("far", 0),
            still("loose", 100),
            still("ends", 200),
            still("label", 300),
            still("state", 400, attributes=walks(True)),
            still("leaves", 500, stop=97),
        ],
        [
            still("farther", 30),
            still("loose", 118),
            still("label", 300, "car"),
            still("state", 400, attributes=walks(False)),
            still("begins", 580),
        ],
    )
    doubts = await project.doubts()
    found = summary(doubts)
    assert sorted(found[:2]) == [("disagreement", None, 4, 8, 95), ("loose_end", "join", 1, 7, 95)]
    assert found[2:] == [
        ("loose_end", None, 9, None, 90),
        ("loose_end", None, 3, None, 99),
        ("weak_join", "split", 2, 2, 95),
        ("disagreement", None, 5, 5, 95),
        ("disagreement", None, 6, None, 93),
    ]
    assert "by only 42%" in doubts[4]["text"]
    assert "“Walking”" in doubts[5]["text"]
    assert await project.doubts(first=2, limit=2) == doubts[2:4]


async def test_a_close_rival_makes_a_good_join_doubtful(project):
    await project.work(*[[still("a", 0), still("b", 2), still("alone", 300)]] * 2)
    assert sorted((doubt["kind"], doubt["track"]) for doubt in await project.doubts()) == [
        *[("duplicate", 1)] * 2,
        ("weak_join", 1),
        ("weak_join", 2),
    ]


async def test_a_long_lapse_of_confidence_is_listed_and_a_short_one_is_not(project):
    tracks = [videos.still(name, x) for name, x in (("long", 0), ("short", 100), ("straight", 200))]
    paths = [straight_path(track, 100) for track in tracks]
    long, short, _ = (path.confidence for path in paths)
    long[1:] = short[1:] = 0.9
    long[40:61] = long[70:73] = short[40:43] = short[50:53] = 0.2
    await stitch(
        project.context, await rows.accept(project.context, project.video, project.segments[1], tracks, paths)
    )
    (doubt,) = await project.doubts()
    assert summary([doubt]) == [("low_confidence", None, 1, None, 140)]
    assert "21 frames" in doubt["text"]


async def test_what_lies_in_an_ignore_region_is_not_in_doubt(project):
    await ok(
        project.operator.patch(f"/api/videos/{project.video.id}", json={"ignore_regions": [[0, 0, 100, 480]]})
    )
    await project.work([still("ignored", 0), still("counted", 200)], [])
    assert [doubt["track"] for doubt in await project.doubts()] == [2]


async def test_a_dismissal_lasts_until_the_boxes_in_question_change(project):
    await project.work([still("a", 0), still("b", 200)], [])
    first, second = sorted(await project.doubts(), key=lambda doubt: doubt["track"])
    url = f"/api/doubts/{first['id']}/dismissal"
    for _ in range(2):
        await ok(project.reviewer.put(url))
    assert (await project.doubts(), await project.doubts(dismissed=True)) == ([second], [first])
    await ok(project.reviewer.delete(url))
    assert len(await project.doubts()) == 2
    await ok(project.reviewer.put(url))

    await project.correct(0, still("b", 200, stop=50))
    assert await project.doubts() == []
    await project.correct(0, still("a", 8))
    assert [doubt["track"] for doubt in await project.doubts()] == [1]
    await refused(project.reviewer.put(url), 404)


def stepping(name, *places, **timelines):
    """It stands at each (frame, left edge) until the next."""
    held = [(frame - 1, x) for (_, x), (frame, _) in pairwise(places)]
    return track(name, keys=[(f, (x, 100, x + 40, 140)) for f, x in sorted([*places, *held])], **timelines)


async def test_faults_inside_a_segment_are_asked_about_with_their_boxes(project):
    await project.work(
        [
            stepping("jumps", (0, 0), (50, 60)),
            still("ends", 200, stop=40),
            still("goes-on", 204, first=45),
            still("brief", 400, first=20, stop=26),
        ]
    )
    jump, broken, stray = doubts = sorted(await project.doubts(), key=lambda doubt: doubt["track"])
    assert summary(doubts) == [
        ("jump", None, 1, None, 50),
        ("broken_track", None, 2, 3, 45),
        ("false_track", None, 4, None, 23),
    ]
    assert [doubt["question"]["kind"] for doubt in doubts] == ["split", "join", "real"]
    assert [each["frame"] for each in jump["question"]["sightings"]] == [49, 50]
    assert broken["question"]["tracks"] == ["ends", "goes-on"]
    assert broken["question"]["sightings"][1] == {"track": 3, "frame": 45, "box": [204, 100, 244, 140]}
    assert "only 6 frames" in stray["text"]


async def test_a_fault_on_shared_frames_is_listed_once_and_a_correction_can_be_taken_back(project):
    async def listed():
        return [(doubt["kind"], doubt["segment"]) for doubt in await project.doubts()]

    await project.work([still("brief", 300, first=92, stop=98)])
    assert await listed() == [("false_track", 0)]
    await project.work([still("brief", 300, first=2, stop=8)])
    assert await listed() == [("false_track", 1)]
    before = await project.tracks(0)
    await project.correct(0, delete=["brief"])
    assert (await listed(), await project.tracks(1)) == ([], [])

    worker, correction = await ok(project.reviewer.get(project.of_segment(0, "versions")))
    await refused(project.reviewer.post(f"/api/versions/{worker['id']}/take-back"), 404)
    await refused(project.operator.post(f"/api/versions/{correction['id']}/take-back"), 404)
    for _ in range(2):
        await ok(project.reviewer.post(f"/api/versions/{correction['id']}/take-back"))
    await project.stitch()
    assert (await listed(), await project.tracks(0)) == ([("false_track", 1)], before)


async def test_a_box_that_jumps_where_a_correction_takes_over_is_listed(project):
    await project.work([still("a", 0)], [still("a", 0)])
    await project.correct(1, still("a", 100))
    assert summary(await project.doubts()) == [("jump", "split", 1, 1, 95)]
