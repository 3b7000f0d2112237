from pathlib import Path

from keytrack.client import models
from keytrack.db.database import Database
from keytrack.db.tables.jobs import Job
from keytrack.settings import Settings


async def stall_a_submission(server, project, segment):
    """As it is left while the turk service is stopped."""
    db = Database(Settings(data=server.data))
    async with db.write() as transaction:
        transaction.add(Job(project_id=project.id, segment_id=segment.id, kind="own", state="checking"))
        await transaction.commit()
    await db.close()


async def test_an_export_that_lacks_a_correction_exits_with_1(keytrack, server, client, project, clip):
    name = "道" * 80
    clip(f"{name}.mp4", 20)
    keytrack(f"add {name}.mp4")
    Path("in.txt").write_text("".join(f"{frame + 1},7,10,20,30,40,1,1,1\n" for frame in range(20)))
    video_id = keytrack(f"import {name}.mp4 in.txt --as finished --json").json["video_id"]
    await stall_a_submission(server, project, client.list_segments(video_id)[0])
    begun = client.create_export(video_id, models.NewExport(format="mot"))
    for line in (f"export {name}.mp4 --to mot --partial", f"exports fetch {begun.id}"):
        result = keytrack(line, code=1)
        assert "frames 0 to 19 has not been checked" in " ".join(result.err.split())
        assert len(Path(result.out.strip()).read_text().splitlines()) == 20
