"""A file's tracks export as exactly the file's tracks, and the links that make it so are the import's."""

from pathlib import Path

from sqlmodel import update

from keytrack.infra.backup.restoring import restore
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.projects import Video
from tests.formats.samples import annotations, walker
from tests.imports.fixture import ImportFixture, shapes
from tests.review.fixture import still
from tests.support.gateway import Gateway, ok
from tests.support.rows import all_rows

EARLY, LATE = range(30), range(250, 280)
# The same boxes: six objects that go away and come back, or twelve objects.
SIX = annotations(*(walker(n, [*EARLY, *LATE], x=100 * n) for n in range(6)))
TWELVE = annotations(*(walker(n, (EARLY, LATE)[n // 6], x=100 * (n % 6)) for n in range(12)))
WHOLE = {"last_frame": 279}


async def test_a_replacing_import_has_its_own_joins_and_withdrawing_it_brings_back_the_old(context):
    project = await ImportFixture.start(context, 3)
    await project.take(SIX, **WHOLE)
    assert (shapes(await project.result()), await project.links()) == (shapes(SIX), [])
    second = await project.take(TWELVE, replace=True, **WHOLE)
    assert shapes(await project.result()) == shapes(TWELVE)
    await project.withdraw(second)
    assert (shapes(await project.result()), await project.links()) == (shapes(SIX), [])


async def test_an_imports_join_lasts_through_corrections_and_yields_to_a_person(context):
    project = await ImportFixture.start(context, 3)
    await project.take(SIX, **WHOLE)
    await project.correct(2, still("new", 590))
    assert len((await project.result()).tracks) == 7
    split = await project.link("splits", track=(await project.tracks(0))[0]["id"], segment=2)
    assert (len((await project.result()).tracks), len(await project.links())) == (8, 1)
    await project.undo(split)
    assert len((await project.result()).tracks) == 7


async def test_a_persons_link_stands_above_a_later_imports(context):
    project = await ImportFixture.start(context, 3)
    await project.take(SIX, **WHOLE)
    await project.link("splits", track=(await project.tracks(0))[0]["id"], segment=2)
    await project.take(SIX, replace=True, **WHOLE)
    assert len((await project.result()).tracks) == 7


async def test_work_that_is_sent_back_takes_its_joins_along(context):
    project = await ImportFixture.start(context, 3)
    await project.take(annotations(walker(1, [*EARLY, *LATE], y=100, size=(40, 40))), **WHOLE)
    await ok(project.send_back(2))
    await project.work([still("other", 100, first=70)])
    assert shapes(await project.result()) == shapes(annotations(walker(1, EARLY), walker(2, LATE)))


async def test_tracks_that_coincide_on_shared_frames_are_not_mixed_up(context):
    project = await ImportFixture.start(context, 3)
    crossing = [walker(n, range(280), x=300) for n in range(4)]
    for n, track in enumerate(crossing):
        track.path.xyxy[:90, [0, 2]] += 50 * n
        track.path.xyxy[100:, [0, 2]] -= 50 * n
    one_frame = walker(9, [*range(91), *range(189, 280)], x=550)
    content = annotations(*crossing, one_frame)
    await project.take(content)
    assert shapes(await project.result()) == shapes(content)
    assert {doubt["kind"] for doubt in await project.doubts()} == {"jump"}  # No join is in doubt.
    await project.correct(1, still("new", 20, first=40, stop=50))
    new = walker(10, range(130, 140), x=20)
    assert shapes(await project.result()) == shapes(annotations(*content.tracks, new))


async def test_a_cut_neither_breaks_a_track_nor_joins_two_when_it_is_undone(context):
    project = await ImportFixture.start(context, 2)
    async with context.db.write() as transaction:
        await transaction.exec(update(Segment).filter_by(number=1).values(shot=1, first_frame=100))
        await transaction.exec(update(Ingest).values(frames=200))
        await transaction.commit()
    content = annotations(walker(1, range(200), x=400), walker(2, range(100)), walker(3, range(100, 200)))
    await project.take(content)
    assert shapes(await project.result()) == shapes(content)
    await ok(project.operator.patch(f"/api/segments/{project.segments[1].id}", json={"continues": True}))
    await project.stitch()
    assert shapes(await project.result()) == shapes(content)


async def test_the_migration_tells_imports_joins_from_peoples(context):
    """In the backup, SIX was imported and its record deleted. A reviewer split one of its tracks and joined
    it again. Then TWELVE replaced it as gold, and exported as six tracks."""
    await restore(context, Path(__file__).with_name("replaced_at_0002.zip"))
    gateway = Gateway(context)
    (video,) = await all_rows(context, Video)
    project = ImportFixture(gateway, await gateway.operator(), video, [], {})
    project.reviewer = project.operator
    await project.stitch()
    assert [(link["joined"], link["by"]) for link in await project.links()] == [
        (True, "Reviewer 1"),
        (False, "Reviewer 1"),
    ]
    assert len((await project.result()).tracks) == 11
    await project.withdraw((await ok(project.operator.get(project.of_video("imports"))))[0])
    assert (shapes(await project.result()), await project.golds()) == (shapes(SIX), [])
