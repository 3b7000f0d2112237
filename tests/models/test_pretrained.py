"""With the default model's real weights."""

import json

import cv2
import numpy as np
import pytest
from matplotlib.cbook import get_sample_data

from keytrack import formats
from keytrack.domain.matching import iou
from keytrack.errors import BadInput, TooLarge
from keytrack_tracker.video.encoder import write_video
from keytrack_tracker.video.reader import open_source

pytestmark = pytest.mark.usefixtures("pytorch")
FRAMES = 16


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """Matplotlib's portrait of Grace Hopper, moving right by 4 pixels a frame."""
    portrait = cv2.resize(cv2.imread(get_sample_data("grace_hopper.jpg", asfileobj=False)), (170, 200))
    pictures = np.full((FRAMES, 200, 640, 3), 120, np.uint8)
    for frame, picture in enumerate(pictures):
        picture[:, 200 + 4 * frame :][:, :170] = portrait
    path = tmp_path_factory.mktemp("portrait") / "video.mp4"
    write_video(path, pictures)
    return path


@pytest.fixture
def folder(tmp_path):
    """The default model, as a folder whose files can be replaced."""
    from keytrack_tracker.proposals.models.downloads import CONFIG, DEFAULT_MODEL, PROCESSOR, WEIGHTS, fetch

    for file in (CONFIG, PROCESSOR, WEIGHTS):
        (tmp_path / file).symlink_to(fetch(DEFAULT_MODEL, file))
    return tmp_path


def configure(folder, **settings):
    path = folder / "config.json"
    changed = json.loads(path.read_text()) | settings
    path.unlink()
    path.write_text(json.dumps(changed))


def test_the_command_tracks_a_person_under_a_mapped_label(video, propose, tmp_path):
    out = tmp_path / "out.json"
    status, notes = propose(video, "--labels", "yeti", "officer", "--class", "officer=person", "-o", out)
    assert status == 0
    assert 'no class for "yeti"' in notes
    (track,) = formats.read(out)[0].tracks
    assert (track.label, len(track.path)) == ("officer", FRAMES)
    portraits = np.array([200, 0, 370, 200]) + track.path.frames[:, None] * [4, 0, 4, 0]
    assert iou(track.path.xyxy, portraits).min() > 0.7


def test_a_kernel_that_the_configuration_names_is_not_used(folder, video):
    from keytrack_tracker.proposals.models.pretrained import load

    configure(folder, attn_implementation="some/kernel", _attn_implementation="some/kernel")
    found = next(load(str(folder), ["people"]).detect(open_source(video), (64, 20)))
    assert iou(found.xyxy[:1], np.array([[20, 0, 37, 20]])) > 0.7


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"auto_map": {"AutoConfig": "own.Config"}}, "code of its own"),
        ({"transformers_weights": "adapter_model.bin"}, "code of its own"),
        ({"model_type": "vit"}, "not an object detector"),
        ({"model_type": "unheard-of"}, "cannot be loaded as a detector: .*unheard-of"),
        ({"decoder_layers": 7}, "lacks some of a detector's weights"),
    ],
)
def test_a_model_that_is_unsafe_or_no_detector_is_refused(folder, settings, cause):
    from keytrack_tracker.proposals.models.pretrained import load

    configure(folder, **settings)
    with pytest.raises(BadInput, match=cause):
        load(str(folder), ["person"])


def test_weights_that_are_not_safetensors_are_refused(folder):
    from keytrack_tracker.proposals.models.pretrained import load

    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(BadInput, match=r"has no model\.safetensors"):
        load(str(folder), ["person"])


def test_a_failed_allocation_is_named():
    import torch

    from keytrack_tracker.proposals.models.runtime import named_memory_errors

    with pytest.raises(TooLarge, match="more memory"), named_memory_errors():
        torch.empty(2**60, dtype=torch.uint8)
