import numpy as np

from keytrack import formats
from tests.review.fixture import still
from tests.stitching.videos import Scene
from tests.support.gateway import ok, refused, track


async def test_review_shows_just_what_is_exported(project, tmp_path):
    def moving(x):
        return track("m", keys=[(0, (x, 0, x + 200, 90)), (99, (x + 33, 0, x + 233, 90))])

    await ok(
        project.operator.patch(
            f"/api/videos/{project.video.id}", json={"ignore_regions": [[590, 0, 640, 480]]}
        )
    )
    await project.work(
        [moving(0), still("a", 300, stop=60), still("ignored", 595)],
        [moving(41)],
        [moving(66), still("b", 400, first=5)],
        [still("b", 404)],
    )
    await project.link("joins", track=2, other=4)
    _, text = await Scene(project.context, project.video, project.segments).export("mot")
    (tmp_path / "export.txt").write_text(text)
    exported = {
        (each.id, frame): row[:4]
        for each in formats.read(tmp_path / "export.txt", "mot")[0].tracks
        for frame, row in zip(each.path.frames.tolist(), each.path.xyxy, strict=True)
    }
    assert {id for id, _ in exported} == {1, 2}

    for number, segment in enumerate(project.segments):
        frames = range(segment.first_frame, segment.first_frame + segment.frames)
        shown = {
            (each["id"], frame): box[:4]
            for each in await project.tracks(number)
            for frame, box in zip(frames, each["boxes"], strict=True)
            if box
        }
        assert shown.keys() == {key for key in exported if key[1] in frames}
        np.testing.assert_allclose(list(shown.values()), [exported[key] for key in shown], atol=0.021)

    outline = await ok(project.reviewer.get(project.of_video("outline")))
    assert (outline["first_frames"], outline["finished"]) == ([0, 90, 180, 270, 360], [True] * 4 + [False])


async def test_a_correction_counts_and_the_workers_version_can_still_be_seen(project):
    await project.work([still("a", 0)], [still("a", 0)])
    await project.correct(0, still("a", 6))
    await project.correct(1, still("a", 4))
    assert (await project.ids())[:2] == [{6: 1}, {4: 1}]

    versions = await ok(project.reviewer.get(project.of_segment(0, "versions")))
    assert [(v["by"], v["role"], v["current"]) for v in versions] == [
        (None, "worker", False),
        ("Reviewer 1", "reviewer", True),
    ]
    assert (await ok(project.operator.get(project.of_segment(0, "versions"))))[0]["by"] == "Simulated worker"
    (own,) = (await ok(project.reviewer.get(f"/api/versions/{versions[0]['id']}")))["tracks"]
    assert (own["boxes"][0], own["keys"]) == ([0, 100, 40, 140, 1], [0])
    await refused(project.reviewer.get("/api/versions/none"), 404)
