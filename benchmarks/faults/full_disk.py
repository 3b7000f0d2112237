"""`keytrack serve` on a small file system that fills up. Mounting one takes root."""

import subprocess
from contextlib import suppress
from pathlib import Path

from benchmarks.report import Report
from tests import videos
from tests.support.gateway import track
from tests.support.server import annotate, running, upload


def fill_the_disk(report: Report, folder: Path) -> None:
    disk = folder / "data"
    disk.mkdir(parents=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], check=True)
    try:
        with running(folder) as server:
            operator, clip = server.operator(), videos.make("base.mp4", folder)
            video, (segment,) = upload(operator, clip)
            job = operator.post(f"/api/segments/{segment['id']}/job").json()
            uploads = f"/api/projects/{video['project_id']}/videos?name=more.mp4"
            refusals = [operator.post(uploads, content=bytes(20_000_000))]
            with suppress(OSError):
                (disk / "ballast").write_bytes(bytes(20_000_000))
            many = [track(f"t{n}") for n in range(500)]
            refusals.append(
                operator.patch(f"/api/jobs/{job['id']}/tracks", json={"revision": 0, "put": many})
            )
            (disk / "ballast").unlink()
            annotate(operator, job, [track()])
            clear = sum(reply.status_code == 507 for reply in refusals)
            report.at_least("full disk: an upload and a save are refused as such", clear, 2)
            whole = operator.get(f"/api/jobs/{job['id']}").json()["tracks"] == [track()]
            report.at_least("full disk: work goes on whole once there is room", whole, 1)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
