"""Which frames the editor shows when a person checks a track on a sheet of crops."""

# Frames from one key picture of a segment's video to the next. A seek decodes at most this many.
GOP_FRAMES = 15


def crop_spacing(rate: float) -> int:
    """About a second, in frames, and on key pictures since those decode quickest.

    Mending a crop takes as long however few boxes it puts right, so closer crops cost more than they gain.
    """
    return GOP_FRAMES * max(round(rate / GOP_FRAMES), 1)
