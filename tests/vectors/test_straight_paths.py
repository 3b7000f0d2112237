"""web/src/editor/model/straight.test.ts reads the same vectors."""

import json
from pathlib import Path

import numpy as np
import pytest

from keytrack.domain.paths import straight_path
from keytrack.domain.tracks import Geometry

VECTORS = json.loads(Path(__file__).with_name("straight_paths.json").read_text())


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["name"])
def test_straight_path(vector):
    path = straight_path(Geometry(keys=vector["keys"], outside=vector["outside"]), vector["frames"])
    np.testing.assert_allclose(path.boxes, [box or [np.nan] * 4 for box in vector["boxes"]], atol=1e-4)
