"""Which detector proposes when. The child process is replaced, and test_flow.py runs the real one."""

import asyncio
from dataclasses import dataclass, field

import pytest
from sqlmodel import update

from keytrack.domain.detections import Detections
from keytrack.domain.events import LearningDue, ProposalsDue
from keytrack.domain.proposals import Proposal, ProposedTrack
from keytrack.infra.db.columns import now
from keytrack.infra.db.tables.proposals import DetectorWeights, ModelRunner
from keytrack.workflow.model_runners import SILENCE
from keytrack_tracker.proposing.learner import learn
from keytrack_tracker.proposing.proposer import propose
from keytrack_tracker.proposing.runner import DetectorFailed, Runner
from keytrack_tracker.proposing.tasks import Proposed, learn_detector
from tests.formats.samples import walker
from tests.review.fixture import ReviewFixture
from tests.support.gateway import FRAMES, ok, refused, save, track
from tests.support.rows import all_rows

TRUTH = track("true", keys=[(0, (100, 50, 140, 130))])
PRETRAINED = "facebook/detr-resnet-50"


@dataclass
class StandIn:
    """A detector of each kind finds the true object on its first so many frames, or fails with a text."""

    found: dict = field(default_factory=lambda: {"pretrained": 40, "learned": 100})
    unsure: str | None = None  # a segment's id
    learned_from: list = field(default_factory=list)
    proposed: list = field(default_factory=list)

    async def run(self, work, activity):
        kind = "learned" if work.func is learn_detector or isinstance(work.args[0], bytes) else "pretrained"
        if isinstance(self.found[kind], str):
            raise DetectorFailed(self.found[kind])
        if work.func is learn_detector:
            self.learned_from.append({each.file.id for each in work.args[0]})
            yield b"weights"
            return
        for file in work.args[1]:
            boxes = walker(1, range(self.found[kind]))
            path = boxes.path.as_path(range(FRAMES), boxes.keys.frames)
            path.confidence[path.visible] = 0.2 if file.id == self.unsure else 0.9
            self.proposed.append(file.id)
            await asyncio.sleep(0)
            yield Proposed(
                file.id, Proposal([ProposedTrack("a", "person", path)], (), Detections.none()).editable(30)
            )


class Project(ReviewFixture):
    @classmethod
    async def start(cls, context, segments):
        project = await super().start(context, segments)
        project.detectors = StandIn()
        project.runner = await project.new_runner()
        return project

    async def new_runner(self):
        runner = Runner(self.context)
        runner.run = self.detectors.run
        await runner.beat()
        return runner

    async def settle(self):
        """Handles events until none is left, and returns the project's proposals."""
        for _ in range(20):
            before = len(self.delivered)
            await self.deliver(LearningDue, lambda _, event: learn(self.runner, event))
            await self.deliver(ProposalsDue, lambda _, event: propose(self.runner, event))
            if len(self.delivered) == before:
                return await ok(self.operator.get(f"{self.url}/proposals"))
        raise AssertionError("The events do not end.")

    async def label(self, number):
        job = await self.open_segment(number)
        await ok(save(self.operator, job, TRUTH, delete=[each["id"] for each in job["tracks"]]))
        await self.finish(self.operator, job)
        return await self.settle()

    async def request(self, action, **more):
        await ok(self.operator.post(f"{self.url}/proposals", json={"action": action, **more}))
        return await self.settle()

    async def sources(self):
        """For each segment, 0 for the pretrained detector, or how many segments a learned one had."""
        names = [segment["proposed_by"] for segment in await self.listed_segments()]
        return [name and (0 if name == PRETRAINED else int(name.split()[4])) for name in names]

    def ids_of(self, *numbers):
        return {self.segments[number].id for number in numbers}


def scores(view):
    return [
        (each["finished"], each["score"] and round(each["score"], 2), each["in_use"])
        for each in view["detectors"]
    ]


async def test_learning_takes_over_where_it_scores_better_and_leaves_begun_segments_alone(context):
    project = await Project.start(context, 5)
    project.detectors.found["pretrained"] = 60
    view = await project.settle()
    assert (view["proposed_segments"], view["waiting_segments"], view["notes"]) == (5, 0, [])
    await ok(save(project.operator, await project.open_segment(4), TRUTH))

    assert scores(await project.label(0)) == [(0, 0.75, True), (1, None, False)]
    assert await project.sources() == [0, 0, 0, 0, 0]
    assert scores(await project.label(1)) == [(0, 0.75, False), (1, 1.0, False), (2, None, True)]
    assert await project.sources() == [0, 0, 2, 2, 0]
    assert project.detectors.learned_from == [project.ids_of(0), project.ids_of(0, 1)]
    assert len(await all_rows(context, DetectorWeights)) == 1


async def test_gold_is_never_learned_from_and_is_proposed_for_first(sqlite_context):
    project = await Project.start(sqlite_context, 4)
    project.detectors.found["pretrained"] = 20
    for number in (2, 0):
        await project.label(number)
    project.detectors.proposed.clear()
    await ok(project.operator.put(project.of_segment(2, "gold"), json={"practice": False}))
    await project.settle()
    assert project.detectors.learned_from[-1] == project.ids_of(0)
    assert project.detectors.proposed[-3:] == [project.segments[n].id for n in (2, 1, 3)]
    worker, test = await project.worker()
    assert test["proposal"] and (await project.finish(worker, test))["state"] == "leased"


async def test_the_least_sure_segment_is_offered_first(context):
    project = await Project.start(context, 6)
    project.detectors.found["pretrained"], project.detectors.unsure = 20, project.segments[4].id
    assert (await project.label(0))["least_sure_segment"] == project.segments[4].id
    await project.worker()
    assert [segment["state"] for segment in await project.listed_segments()].index("working") == 4


async def test_a_detector_that_does_not_help_is_not_used(sqlite_context):
    project = await Project.start(sqlite_context, 4)
    project.detectors.found = {"pretrained": 5, "learned": 5}
    await project.label(0)
    assert await project.sources() == [None, 1, 1, 1]
    view = await project.label(1)
    assert (view["proposed_segments"], view["notes"][0][:30]) == (0, "No detector scores well enough")


async def test_a_failure_is_named_labelling_goes_on_and_it_can_be_tried_again(sqlite_context):
    project = await Project.start(sqlite_context, 3)
    project.detectors.found = {"pretrained": "It is offline.", "learned": "There is no memory."}
    await project.settle()
    view = await project.label(0)
    assert [each["error"] for each in view["detectors"]] == ["It is offline.", "There is no memory."]
    project.detectors.found = {"pretrained": 20, "learned": 100}
    view = await project.request("again")
    assert (scores(view), view["proposed_segments"]) == ([(0, 0.33, False), (1, None, True)], 2)


async def test_withdrawing_lasts_until_the_operator_asks_again(sqlite_context):
    project = await Project.start(sqlite_context, 2)
    await project.settle()
    worker, job = await project.worker()
    assert (await project.request("withdraw", video_id=project.video.id))["proposed_segments"] == 0
    assert (await ok(worker.get(f"/api/jobs/{job['id']}")))["proposal"] == job["proposal"]
    await project.request("again")
    assert await project.sources() == [None, 0]
    await project.change_project(proposing={"source": "off"})
    assert (await project.settle())["proposed_segments"] == 0
    assert "off" in await refused(
        project.operator.post(f"{project.url}/proposals", json={"action": "learn"}), 409
    )


@pytest.mark.parametrize("database_settings", ["postgresql"], indirect=True)
async def test_runners_share_the_work_and_take_over_from_one_that_died(context):
    context.settings.broker_url = "amqp://not-used"
    project = await Project.start(context, 30)
    dead, other = await project.new_runner(), await project.new_runner()
    claim = dead.claim(project.video.project_id, [project.segments[0].id], "Proposing")
    await claim.__aenter__()
    event = ProposalsDue(project_id=project.video.project_id)
    await asyncio.gather(propose(project.runner, event), propose(other, event))
    assert (await project.settle())["waiting_segments"] == 1
    async with context.db.write() as transaction:
        await transaction.exec(
            update(ModelRunner).where(ModelRunner.id == dead.id).values(seen_at=now() - SILENCE)
        )
        await transaction.commit()
    await other.beat()
    assert (await project.settle())["waiting_segments"] == 0
    assert sorted(project.detectors.proposed) == sorted(project.ids_of(*range(30)))
    await claim.__aexit__(None, None, None)


async def test_without_the_extra_the_operator_is_told_what_to_install(sqlite_context):
    project = await ReviewFixture.start(sqlite_context, 1)
    assert "pip install" in (await ok(project.operator.get(f"{project.url}/proposals")))["notes"][0]
    assert (await project.open_segment(0))["place"]["coming_proposal"] is None
