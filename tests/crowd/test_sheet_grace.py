"""A worker is not failed for what a sheet cannot show."""

import pytest

from keytrack.domain.grading import GradeRules, grade
from keytrack.domain.scope import Scope
from tests.crowd.test_gold import do
from tests.formats.samples import walker
from tests.support.gateway import FRAMES, ok, steps, track


@pytest.mark.parametrize(("rate", "grace"), [(7, 8), (15, 8), (25, 15), (29.97, 15), (60, 30)])
def test_the_grace_is_half_the_distance_between_crops(rate, grace):
    assert [GradeRules().for_sheets(rate, 100).grace_at(frame) for frame in (0, 1, 98, 99)] == [
        3,
        grace,
        grace,
        3,
    ]
    assert GradeRules(grace_frames=40).for_sheets(rate, 100).grace_at(50) == 40


@pytest.mark.parametrize(("frames", "passes"), [(60, False), (200, True)])
def test_a_track_may_end_early_only_where_the_object_goes(frames, passes):
    rules = GradeRules().for_sheets(30, frames)
    assert grade([walker(1, range(60))], [walker(1, range(48))], rules, Scope()).passed == passes


@pytest.mark.parametrize(
    ("mode", "late", "passes"), [("check", 15, True), ("check", 25, False), ("fixed", 15, False)]
)
async def test_an_end_may_lie_halfway_to_the_next_crop(campaign, mode, late, passes):
    await campaign.change_project(schedule={"mode": mode})
    end = FRAMES // 3
    await campaign.finish(
        campaign.operator, await campaign.open_segment(0), track(outside=steps((end, True)))
    )
    await ok(campaign.operator.put(f"/api/segments/{campaign.segments[0].id}/gold", json={}))
    worker = campaign.gateway.client(await campaign.join())
    job = await do(campaign, worker, track(outside=steps((end + late, True))))
    assert (job["state"] == "accepted") == passes
