"""A worker is not failed for what a sheet cannot show."""

import pytest

from keytrack.domain.grading import GradeRules
from tests.crowd.test_gold import do
from tests.support.gateway import FRAMES, ok, steps, track


@pytest.mark.parametrize(("rate", "grace"), [(7, 8), (15, 8), (25, 15), (29.97, 15), (60, 30)])
def test_the_grace_is_half_the_distance_between_crops(rate, grace):
    assert GradeRules().for_sheets(rate).grace_frames == grace
    assert GradeRules(grace_frames=40).for_sheets(rate).grace_frames == 40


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
