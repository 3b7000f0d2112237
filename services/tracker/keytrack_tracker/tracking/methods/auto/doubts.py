"""The signs that a follower has lost its object."""

from keytrack_tracker.tracking.methods.auto.follower import Sighting

_RATE = 0.3  # A dip of a frame or two does not lose the object.
_AT_FIRST = 0.7


class Doubts:
    def __init__(self) -> None:
        self._key_score = self._lead = self._least_lead = _AT_FIRST
        self._rival = self._best_rival = 0.0

    def evidence(self, sighting: Sighting) -> tuple[float, ...]:
        """Takes the next frame's sighting, and returns four smoothed values.

        They are the key score, the lead, the least lead yet and the best rival yet. The last two remain after
        the object has passed a look-alike, since the box may have changed over.
        """
        self._key_score += _RATE * (sighting.key_score - self._key_score)
        self._lead += _RATE * (sighting.lead - self._lead)
        self._least_lead = min(self._least_lead, self._lead)
        self._rival += _RATE * (sighting.rival - self._rival)
        self._best_rival = max(self._best_rival, self._rival)
        return self._key_score, self._lead, self._least_lead, self._best_rival
