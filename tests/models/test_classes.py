import pytest

from keytrack.errors import BadInput
from keytrack_tracker.proposals.models.classes import match_classes

CLASSES = dict(enumerate(["N/A", "person", "car", "truck", "bus", "traffic light"]))


@pytest.mark.parametrize(
    ("labels", "mapping", "expected", "unmatched"),
    [
        (["Buses", "Traffic_Lights", "Pedestrians"], {}, {4: 0, 5: 1, 1: 2}, ()),
        (["vehicle", "bus", "larva"], {}, {2: 0, 3: 0, 4: 1}, ("larva",)),
        (["car", "traffic"], {"traffic": ["Car", "truck"]}, {2: 1, 3: 1}, ("car",)),
    ],
)
def test_a_mapping_comes_before_a_name_and_a_name_before_a_synonym(labels, mapping, expected, unmatched):
    assert match_classes(CLASSES, labels, mapping) == (expected, unmatched)


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [
        ({}, "none of the labels larva. Map a label .* are: person, car"),
        ({"larva": ["worm"]}, 'no class "worm"'),
        ({"lava": ["car"]}, '"lava", which is not one of the labels'),
    ],
)
def test_labels_that_cannot_be_found_are_refused(mapping, cause):
    with pytest.raises(BadInput, match=cause):
        match_classes(CLASSES, ["larva"], mapping)
