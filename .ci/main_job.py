"""The README's steps with an installed keytrack, in the current folder: a video in, checked boxes out."""

import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import av
import cv2
import httpx
import numpy as np

KEYTRACK = Path(sys.executable).with_name("keytrack")
LOG = Path("server.log")
FRAMES, RATE = 240, 10  # Three segments, by default.
WIDTH, HEIGHT, SIDE = 320, 240, 40
KEY_EVERY = 20
PATIENCE_SECONDS = 900  # The tracker is compiled first.
MOST_PIXELS_OFF = 4
ROUNDING = 0.011  # MOT has two decimals, and a right edge is the sum of two of its numbers.


def true_box(frame: int) -> list[int]:
    """It swings, so straight lines between key frames would be more than 20 pixels off."""
    left, top = 20 + frame, round(100 + 25 * np.sin(frame * np.pi / KEY_EVERY))
    return [left, top, left + SIDE, top + SIDE]


def write_clip(path: str) -> None:
    random = np.random.default_rng(0)
    ground = cv2.resize(random.integers(60, 120, (12, 16, 3), np.uint8), (WIDTH, HEIGHT))
    thing = random.integers(0, 256, (5, 5, 3), np.uint8).repeat(SIDE // 5, 0).repeat(SIDE // 5, 1)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", RATE, width=WIDTH, height=HEIGHT)
        for frame in range(FRAMES):
            picture, (left, top, right, bottom) = ground.copy(), true_box(frame)
            picture[top:bottom, left:right] = thing
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        container.mux(stream.encode(None))


def keytrack(*arguments: str) -> str:
    return subprocess.check_output([KEYTRACK, *arguments], text=True, timeout=PATIENCE_SECONDS)


def until(server: subprocess.Popen[bytes], look: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        assert server.poll() is None, "the server stopped"
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.2)
    return found


def label(server: subprocess.Popen[bytes], client: httpx.Client) -> np.ndarray:
    """Submits every segment, and returns the box that was last seen on each frame."""

    def api(method: str, path: str, body: object = None) -> Any:
        reply = client.request(method, f"/api/{path}", json=body)
        assert reply.is_success, reply.text
        return reply.json()

    (project,) = api("GET", "projects")
    (video,) = until(server, lambda: api("GET", f"projects/{project['id']}/videos"))
    url = f"videos/{video['id']}"
    until(server, lambda: api("GET", f"{url}?wait=5")["state"] in ("ready", "failed"))
    video = api("GET", url)
    assert video["state"] == "ready", video["error"]
    segments = api("GET", f"{url}/segments")
    assert len(segments) == 3, segments

    boxes = np.full((FRAMES, 4), np.nan)
    # All are opened first, so that each starts empty.
    jobs = [api("POST", f"segments/{segment['id']}/job") for segment in segments]
    for segment, job in zip(segments, jobs, strict=True):
        first, count, url = segment["first_frame"], segment["frames"], f"jobs/{job['id']}"
        assert client.get(job["media_url"]).content[4:8] == b"ftyp"
        frames = [n for n in range(count) if (first + n) % KEY_EVERY == 0 or n in (0, count - 1)]
        keys = [{"frame": n, "box": true_box(first + n)} for n in frames]
        track = {"id": f"from-{first}", "label": project["labels"][0]["id"], "keys": keys}
        api("PATCH", f"{url}/tracks", {"revision": job["revision"], "put": [track]})
        seen = until(server, lambda url=url: not (p := api("GET", f"{url}/paths?wait=5"))["pending"] and p)
        (path,) = seen["paths"]
        boxes[first : first + count] = np.array(path["boxes"])[:, :4]
        assert all(np.allclose(boxes[first + key["frame"]], key["box"]) for key in keys), "a key frame moved"
        api("POST", f"{url}/submission", {"revision": seen["revision"], "paths": seen["current"]})
        assert api("GET", f"{url}?wait=60")["state"] == "accepted"
    return boxes


def check_exports(seen: np.ndarray) -> float:
    """Returns how far the worst edge of any box is from the truth."""
    keytrack("export", "--to", "mot", "-o", "mot")
    (file,) = (path for path in [Path("mot"), *Path("mot").rglob("*.txt")] if is_tracks(path))
    rows = np.loadtxt(file, delimiter=",")
    assert rows[:, 0].tolist() == list(range(1, FRAMES + 1)), "every frame has one box"
    assert len(set(rows[:, 1])) == 1, "the object keeps its id across segments"
    boxes = np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]])
    off = np.abs(boxes - [true_box(frame) for frame in range(FRAMES)]).max(axis=1)
    assert off.max() <= MOST_PIXELS_OFF, f"frame {off.argmax()} is {off.max()} pixels off"
    moved = np.abs(boxes - seen).max(axis=1)
    assert moved.max() <= ROUNDING, f"frame {moved.argmax()} is {moved.max()} pixels from what was submitted"

    keytrack("export", "--to", "yolo", "-o", "dataset")
    pictures = list(Path("dataset").rglob("*.jpg"))
    assert len(pictures) == FRAMES and cv2.imread(pictures[0]).shape == (HEIGHT, WIDTH, 3)
    return float(off.max())


def is_tracks(path: Path) -> bool:
    return path.is_file() and path.name != "labels.txt"


def main() -> None:
    write_clip("clip.mp4")
    with LOG.open("w") as log:
        command = [KEYTRACK, "annotate", "clip.mp4", "--labels", "Thing", "--no-browser", "--port", "0"]
        server = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        base = until(server, lambda: re.search(r"(http://[^/\s]+)/\S*\n", LOG.read_text()))[1]
        headers = {"Authorization": f"Bearer {keytrack('tokens', 'create', 'check').strip()}"}
        with httpx.Client(base_url=base, headers=headers, timeout=120, trust_env=False) as client:
            until(server, lambda: client.get("/readyz").is_success)
            for page in ("/", "/work"):
                files = re.findall(r'"(/static/[^"]+)"', client.get(page).text)
                assert files and all(client.get(file).raise_for_status().content for file in files)
            off = check_exports(label(server, client))
            assert client.get("/api/failures").json() == []
    except BaseException:
        print(LOG.read_text())
        raise
    finally:
        server.terminate()
        server.wait(60)
    versions = f"Python {platform.python_version()}, PyAV {av.__version__}"
    print(f"{versions}: {FRAMES} boxes in three segments, at most {off:.1f} pixels off.")


if __name__ == "__main__":
    main()
