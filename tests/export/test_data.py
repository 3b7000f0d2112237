"""A project as a data set: its figures, its split from export to export, and mending a label."""

from keytrack.domain.events import ExportRequested, SummaryDue
from keytrack_tracker.export import summaries
from keytrack_tracker.export.handler import export
from tests.formats.samples import annotations, walker
from tests.imports.fixture import ImportFixture, shapes
from tests.support.gateway import ok, refused
from tests.support.rows import emitted

# Track 2 is away for a whole segment, and track 3 is hidden across a border.
TRACKS = (
    walker(1, range(280), speed=1, attributes={"walking": ((5, True),)}),
    walker(2, [*range(30), *range(250, 280)], y=200),
    walker(3, [*range(80), *range(120, 200)], y=300, label="car"),
)


class DataFixture(ImportFixture):
    async def stats(self):
        await ok(self.operator.post(f"{self.url}/stats"))
        for event in await emitted(self.context, SummaryDue):
            await summaries.update_summary(self.context, event)
        return await ok(self.operator.get(f"{self.url}/stats"))

    def relabel(self, track, label):
        return self.operator.put(self.of_video(f"tracks/{track}/label"), json={"label": label})

    async def export_project(self, **options):
        view = await ok(self.operator.post(f"{self.url}/exports", json=options))
        await export(self.context, ExportRequested(export_id=view["id"]))
        return await ok(self.operator.get(f"/api/exports/{view['id']}"))


async def test_the_figures_are_those_of_the_export_and_follow_the_work(context):
    project = await DataFixture.start(context, 3)
    await project.take(annotations(*TRACKS))
    assert (await ok(project.operator.get(f"{project.url}/stats")))["uncounted_videos"] == 1
    stats = await project.stats()
    person, car = stats["labels"]
    assert (person["tracks"], person["boxes"], car["tracks"], car["boxes"]) == (2, 340, 1, 160)
    assert (stats["uncounted_videos"], stats["frames"]) == (0, {"train": 224, "val": 56, "test": 0})
    assert all(label["boxes_by_side"]["val"] for label in (person, car))
    (crop,) = await ok(project.operator.get(f"{project.url}/gallery", params={"label": "Person", "skip": 1}))
    assert (crop["track"], crop["boxes"], crop["box"]) == (2, 60, [100, 200, 140, 280])

    first = await project.export_project(format="coco", validation=0.2)
    assert (first["outdated"], first["notes"]) == (False, ["frames: 224 in train, 56 in val"])
    await project.exclude(0)
    (listed,) = await ok(project.operator.get(f"{project.url}/exports"))
    assert listed["outdated"] and (await project.stats())["frames"] == {"train": 134, "val": 56, "test": 0}

    await ok(project.operator.patch(f"/api/videos/{project.video.id}", json={"split": "test"}))
    assert "the training set has no Person, Car" in (await project.stats())["warnings"]
    await refused(
        project.operator.post(f"{project.url}/exports", json={"format": "mot", "validation": 0}), 422
    )


async def test_a_video_is_counted_once_its_work_has_rested(sqlite_context):
    project, watcher = await DataFixture.start(sqlite_context, 3), summaries.watcher(sqlite_context)
    await project.take(annotations(*TRACKS))
    for expected in (0, 1, 1):
        await watcher.work()
        assert len(await emitted(sqlite_context, SummaryDue)) == expected


async def test_relabelling_changes_one_track_and_no_box_or_id(context):
    project = await DataFixture.start(context, 3)
    await project.take(annotations(*TRACKS))
    before = await project.result()
    for track in (1, 2):
        await ok(project.relabel(track, "Car"))
        await refused(project.relabel(track, "Person"), 409)
        await project.check_all()
        await project.stitch()
    after = await project.result()
    assert [(t.id, t.label, t.attributes) for t in after.tracks] == [(n, "Car", {}) for n in (1, 2, 3)]
    assert shapes(after) == shapes(before)
    await refused(project.relabel(9, "Car"), 404)
    await refused(project.relabel(1, "bus"), 422)
