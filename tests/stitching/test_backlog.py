import asyncio

from keytrack_stitcher.backlog import Backlog
from keytrack_stitcher.service import stitch
from tests.stitching.videos import Scene, still


async def handled(context, events, before=lambda event: None):
    """The events that got a turn of their own, and what each came to."""
    turns = []

    async def counted(event):
        turns.append(event)
        before(event)
        await stitch(context, event)

    backlog = Backlog(context.db, counted)
    return turns, await asyncio.gather(*map(backlog.handle, events), return_exceptions=True)


async def test_only_events_whose_segments_were_not_taken_along_get_a_turn(context):
    scene = await Scene.of(context, 5)
    events = [await scene.accept(number, still("a", 0)) for number in (0, 1, 3, 4)]
    assert await handled(context, events) == ([events[0], events[2]], [None] * 4)
    _, file = await scene.export()
    assert len(file["tracks"]) == 2


async def test_a_failure_is_its_own_events_and_passes_over_no_other(sqlite_context):
    scene = await Scene.of(sqlite_context, 2)
    events = [await scene.accept(number, still("a", 0)) for number in (0, 1)]
    away = OSError("the database is away")

    def fail_first(event):
        if event is events[0]:
            raise away

    assert await handled(sqlite_context, events, fail_first) == (events, [away, None])
