"""Going through a project's jobs page by page."""

from keytrack.infra.db.tables.jobs import Job
from tests.support.gateway import CampaignFixture, ok, refused
from tests.support.rows import add, add_segments, add_video


async def test_each_page_goes_on_after_the_last_job_of_the_one_before(context):
    campaign = await CampaignFixture.start(context)
    project_id, url = campaign.video.project_id, f"{campaign.url}/jobs"
    later = await add_video(campaign.context, project_id=project_id)
    for segment in [*await add_segments(campaign.context, later, [(0, 9, 0), (9, 9, 1)]), *campaign.segments]:
        await add(campaign.context, Job(project_id=project_id, segment_id=segment.id, state="returned"))
    whole = await ok(campaign.operator.get(url))
    assert [job["first_frame"] for job in whole] == [0, 0, 90, 90, 180, 180, 0, 9]
    for place, job in enumerate(whole, start=1):
        page = await ok(campaign.operator.get(url, params={"after": job["id"], "limit": 3}))
        assert page == whole[place : place + 3]
    await refused(campaign.operator.get(url, params={"after": "gone"}), 404)
