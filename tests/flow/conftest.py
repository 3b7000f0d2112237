import numpy as np
import pytest

from keytrack.domain.matching import iou
from keytrack_tracker.demo.scene import Scene
from tests.support.server import running
from tests.support.tiers import needs_another_process


class Sample:
    """The demo scene, cut so that its first shot spans several segments."""

    cutting = {"segment_seconds": 3, "overlap_seconds": 0.5}  # noqa: RUF012

    def __init__(self, folder):
        self.scene = Scene(width=640, height=360, frames=360)
        self.file = folder / "sample.mp4"
        self.scene.write(self.file)
        self.truths = self.scene.truth()

    def keys(self, truth, segment, interval):
        """A simulated worker's box every `interval` frames, and where the object comes and goes."""
        boxes = truth.boxes[segment["first_frame"] :][: segment["frames"]]
        visible = np.isfinite(boxes[:, 0])
        edges = np.flatnonzero(np.diff(visible, prepend=False, append=False)).reshape(-1, 2).tolist()
        frames = sorted(
            {frame for start, stop in edges for frame in (*range(start, stop, interval), stop - 1)}
        )
        outside = [(frame, n == 1) for span in edges for n, frame in enumerate(span) if frame < len(boxes)]
        return [(frame, boxes[frame].tolist()) for frame in frames], outside

    def best_match(self, frames, boxes):
        """The object that these boxes follow, and the share of them that are on it."""
        shares = [np.mean(iou(boxes, np.nan_to_num(truth.boxes[frames])) >= 0.5) for truth in self.truths]
        return self.truths[np.argmax(shares)], max(shares)


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    needs_another_process()  # Before the video is drawn, since every test here needs a server.
    return Sample(tmp_path_factory.mktemp("sample"))


@pytest.fixture(params=["serve", "services"])
def server(request, tmp_path):
    with running(tmp_path, request.param) as started:
        yield started
    logs = {name: process.log.read_text() for name, process in started.processes.items()}
    assert {name: log for name, log in logs.items() if "Traceback" in log} == {}
    assert {process.popen.returncode for process in started.processes.values()} == {0}
