"""A file's tracks export as exactly the file's tracks, and the links that make it so are the import's."""

from pathlib import Path

from keytrack.backup.restoring import restore
from keytrack.db.tables.projects import Video
from tests.formats.samples import annotations, walker
from tests.imports.desk import ImportDesk, shapes
from tests.review.desk import still
from tests.support.gateway import Gateway, ok
from tests.support.rows import all_rows

EARLY, LATE = range(30), range(250, 280)
# The same boxes: six objects that go away and come back, or twelve objects.
SIX = annotations(*(walker(n, [*EARLY, *LATE], x=100 * n) for n in range(6)))
TWELVE = annotations(*(walker(n, (EARLY, LATE)[n // 6], x=100 * (n % 6)) for n in range(12)))
WHOLE = {"last_frame": 279}


async def test_a_replacing_import_has_its_own_joins_and_withdrawing_it_brings_back_the_old(context):
    desk = await ImportDesk.start(context, 3)
    await desk.take(SIX, **WHOLE)
    assert (shapes(await desk.result()), await desk.links()) == (shapes(SIX), [])
    second = await desk.take(TWELVE, replace=True, **WHOLE)
    assert shapes(await desk.result()) == shapes(TWELVE)
    await desk.withdraw(second)
    assert (shapes(await desk.result()), await desk.links()) == (shapes(SIX), [])


async def test_an_imports_join_lasts_through_corrections_and_yields_to_a_person(context):
    desk = await ImportDesk.start(context, 3)
    await desk.take(SIX, **WHOLE)
    await desk.correct(2, still("new", 590))
    assert len((await desk.result()).tracks) == 7
    split = await desk.link("splits", track=(await desk.tracks(0))[0]["id"], segment=2)
    assert (len((await desk.result()).tracks), len(await desk.links())) == (8, 1)
    await desk.undo(split)
    assert len((await desk.result()).tracks) == 7


async def test_a_persons_link_stands_above_a_later_imports(context):
    desk = await ImportDesk.start(context, 3)
    await desk.take(SIX, **WHOLE)
    await desk.link("splits", track=(await desk.tracks(0))[0]["id"], segment=2)
    await desk.take(SIX, replace=True, **WHOLE)
    assert len((await desk.result()).tracks) == 7


async def test_work_that_is_sent_back_takes_its_joins_along(context):
    desk = await ImportDesk.start(context, 3)
    await desk.take(annotations(walker(1, [*EARLY, *LATE], y=100, size=(40, 40))), **WHOLE)
    await ok(desk.send_back(2))
    await desk.work([still("other", 100, first=70)])
    assert shapes(await desk.result()) == shapes(annotations(walker(1, EARLY), walker(2, LATE)))


async def test_the_migration_tells_imports_joins_from_peoples(context):
    """In the backup, SIX was imported and its record deleted. A reviewer split one of its tracks and joined
    it again. Then TWELVE replaced it as gold, and exported as six tracks."""
    await restore(context, Path(__file__).with_name("replaced_at_0002.zip"))
    gateway = Gateway(context)
    (video,) = await all_rows(context, Video)
    desk = ImportDesk(gateway, await gateway.operator(), video, [], {})
    desk.reviewer = desk.operator
    await desk.stitch()
    assert [(link["joined"], link["by"]) for link in await desk.links()] == [
        (True, "Reviewer 1"),
        (False, "Reviewer 1"),
    ]
    assert len((await desk.result()).tracks) == 11
    await desk.withdraw((await ok(desk.operator.get(desk.of_video("imports"))))[0])
    assert (shapes(await desk.result()), await desk.golds()) == (shapes(SIX), [])
