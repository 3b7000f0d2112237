import pytest

from tests.review.fixture import ReviewFixture
from tests.support.gateway import ok


class TeamFixture(ReviewFixture):
    async def invite(self, name):
        """A named worker's client, which knows their `id`."""
        invited = await ok(self.operator.post(f"{self.url}/workers", json={"name": name}))
        client = await self.sign_in(invited["secret"])
        client.id = invited["id"]
        return client

    async def sign_in(self, secret):
        session = await ok(self.gateway.client().post("/api/sessions/personal", json={"secret": secret}))
        return self.gateway.client(session["token"])

    async def person_id(self, name):
        people = await ok(self.operator.get(f"{self.url}/people"))
        return next(person["id"] for person in people if person["name"] == name)

    def assign(self, person_id, *numbers, **more):
        which = {"segment_ids": [self.segments[number].id for number in numbers]} if numbers else {}
        return self.operator.post(f"{self.url}/assigned", json={"person_id": person_id, **which, **more})

    async def number_of(self, job):
        """The number of the job's segment."""
        found = await ok(self.operator.get(f"{self.url}/jobs"))
        segment_id = next(each["segment_id"] for each in found if each["id"] == job["id"])
        return [segment.id for segment in self.segments].index(segment_id)

    async def make_gold(self, number, *tracks):
        await self.finish(self.operator, await self.open_segment(number), *tracks)
        await ok(self.operator.put(self.of_segment(number, "gold"), json={"practice": False}))


@pytest.fixture
async def team(context):
    started = await TeamFixture.start(context, segments=5)
    await started.change_project(crowd={"recheck_share": 0})  # They fall at random.
    return started
