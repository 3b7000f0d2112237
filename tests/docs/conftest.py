import shutil

import numpy as np
import pytest

from tests.docs.pages import ROOT, Page
from tests.linking.scenes import crossing, detect, film, write_detections

FRAMES, SIZE = 320, (640, 360)
TRUTH = crossing(FRAMES, objects=3)


def mot(frames):
    """The true boxes on these frames."""
    return "".join(
        f"{frame + 1},{number},{left},{top},{right - left},{bottom - top},1,1,1\n"
        for frame in frames
        for number, (left, top, right, bottom) in enumerate(TRUTH[:, frame].round(2), 1)
    )


def read_mot(file):
    return np.loadtxt(file, delimiter=",", ndmin=2)


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """A drawn video under each name that the manual uses, with its truth and a simulated detector's boxes."""
    folder = tmp_path_factory.mktemp("samples")
    video = film(folder / "street.mp4", TRUTH, SIZE)
    (folder / "footage").mkdir()
    for name in ("clip", "colony", "night", "video", "footage/crossing"):
        shutil.copy(video, folder / f"{name}.mp4")
    film(folder / "harbour.mp4", TRUTH[:, :90])
    (folder / "truth.txt").write_text(mot(range(FRAMES)))
    write_detections(folder / "det.txt", detect(TRUTH, SIZE))
    return folder


@pytest.fixture
def page(request, samples, tmp_path):
    """The page that the test is named after. The test must run all of its examples."""
    name = request.node.originalname.removeprefix("test_").replace("_", "-")
    file = ROOT / ("README.md" if name == "readme" else f"docs/{name}.md")
    env = {
        "KEYTRACK_DATA": str(tmp_path / "data"),
        "KEYTRACK_PORT": "0",
        "XDG_CONFIG_HOME": str(tmp_path / "config"),
        "BROWSER": "true",
    }
    page = Page(file, shutil.copytree(samples, tmp_path / "files"), env)
    yield page
    assert page.left == []
