"""A small detector that learns a project's own objects from finished work."""

from keytrack_tracker.proposals.models.learned.detector import LearnedDetector
from keytrack_tracker.proposals.models.learned.examples import Example
from keytrack_tracker.proposals.models.learned.training import learn

__all__ = ["Example", "LearnedDetector", "learn"]
