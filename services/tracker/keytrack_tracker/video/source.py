"""What a video file and a set of images have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from keytrack_tracker.video.colour import Matrix
from keytrack_tracker.video.picture import Bookmark, Picture

DEFAULT_RATE = Fraction(30)
BEGINNING = Bookmark()


@dataclass(frozen=True)
class VideoInfo:
    """Width and height are upright, in stored pixels: the grid that boxes are measured on."""

    width: int
    height: int
    rate: Fraction = DEFAULT_RATE
    sample_aspect: Fraction = Fraction(1)  # A pixel's width over its height, when shown upright.
    matrix: Matrix = Matrix.BT601
    frames_hint: int | None = None  # What the header says. Only decoding gives the true count.


class Source(ABC):
    """Each call of `frames` reads by itself, so several can run at once."""

    info: VideoInfo

    @abstractmethod
    def frames(
        self, start: int = 0, stop: int | None = None, bookmark: Bookmark = BEGINNING
    ) -> Iterator[Picture]:
        """Frames `start` to `stop - 1` in order, or fewer if the source ends first.

        The bookmark of any picture up to `start` saves decoding from the beginning.
        Raises BadInput on reaching damage.
        """
