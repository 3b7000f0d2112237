"""The largest input that is read. Each is well above real use; docs/limits.md lists them."""

from keytrack.errors import BadInput

MOST_PIXELS = 64_000_000
LONGEST_SIDE = 16_384
MOST_FRAMES = 10_000_000
LARGEST_IMAGE_BYTES = 256 * 2**20

# A zip may unpack to this many times its size, or to FREE_UNPACKED_BYTES if that is more.
MOST_ZIP_GROWTH = 100
FREE_UNPACKED_BYTES = 2**30

# The decoder checks this before it allocates. It counts rows with their padding, hence the margin.
DECODER_OPTIONS = {"max_pixels": str(MOST_PIXELS + 64 * LONGEST_SIDE)}
SIZE_LIMIT = f"the limit is {MOST_PIXELS // 10**6} megapixels, and {LONGEST_SIDE} pixels a side"


def check_count(what: str, frames: int) -> None:
    if frames > MOST_FRAMES:
        raise BadInput(f"{what} has more than {MOST_FRAMES:,} frames, which is the limit; split it")


def check_size(what: str, width: int, height: int) -> None:
    if width * height > MOST_PIXELS or max(width, height) > LONGEST_SIDE:
        raise BadInput(f"{what} is {width}x{height} pixels; {SIZE_LIMIT}")
