"""The files from which a scene's proposal is made."""

import subprocess
from pathlib import Path

from benchmarks.effort.scenes import Scene
from tests.support.server import KEYTRACK

CACHE = Path(__file__).parents[2] / "build" / "effort"


def proposal_for(scene: Scene) -> tuple[str, Path]:
    """What to import a file as, and the file.

    A whole scene has the pretrained detector's boxes. One that begins later has the tracks of a detector that
    was learned on the frames before. That takes minutes, so they are kept until `CACHE` is deleted.
    """
    if not scene.first_frame:
        return "detections", scene.folder / "det.txt"
    truth, tracks = (
        CACHE / f"{scene.folder.name}-{scene.first_frame}-{kind}.txt" for kind in ("gt", "tracks")
    )
    if not tracks.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        rows = (scene.folder / "gt.txt").read_text().splitlines(keepends=True)
        truth.write_text("".join(row for row in rows if int(row.split(",")[0]) <= scene.first_frame))
        video = scene.folder / "video.mp4"
        subprocess.run([KEYTRACK, "propose", video, "--learn-from", truth, "-o", tracks], check=True)
    return "start", tracks
