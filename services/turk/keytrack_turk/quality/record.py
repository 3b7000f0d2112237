"""What one job says about its worker."""

from dataclasses import dataclass

# A job is hasty below this share of the time, or of the key frames, that a box took in good work.
HASTY_SHARE = 1 / 3


@dataclass(frozen=True)
class GoldStats:
    """Other workers' results on gold."""

    tried: int = 0
    failed: int = 0


@dataclass(frozen=True)
class GoldResult:
    is_test: bool  # Taken until it was passed, so it says nothing of honesty.
    passed: bool
    score: float
    here: GoldStats = GoldStats()  # On the same truth.
    anywhere: GoldStats = GoldStats()


@dataclass(frozen=True)
class Border:
    """The frames shared with a neighbouring segment that someone else did."""

    neighbour: str
    expected: int  # The objects that they have there.
    found: int


@dataclass(frozen=True)
class JobRecord:
    objects: int = 0
    boxes: int = 0  # On all frames.
    keys: int = 0
    middle_keys: int = 0
    breaks: int = 0
    seconds: float = 0
    gold: GoldResult | None = None
    borders: tuple[Border, ...] = ()

    def is_hasty(self, reference: "JobRecord") -> bool:
        """Whether its time, key frames or middle key frames a box are far below those of `reference`."""
        efforts = ((each.seconds, each.keys, each.middle_keys) for each in (self, reference))
        return any(
            ours * reference.boxes < HASTY_SHARE * theirs * self.boxes
            for ours, theirs in zip(*efforts, strict=True)
        )
