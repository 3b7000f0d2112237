"""Small pictures of a segment's first and last frame, for the operator's strip of segments."""

from pathlib import Path

from keytrack_tracker.video.proxy import Proxy
from keytrack_tracker.video.source import VideoInfo
from keytrack_tracker.video.stills import jpeg

_LONGER_SIDE = 240
_QUALITY = 80


def write_previews(proxy_file: Path, source: VideoInfo) -> tuple[Path, Path]:
    """Writes two JPEGs beside the proxy, in the source's display aspect, and returns their paths."""
    width, height = source.width * float(source.sample_aspect), source.height
    scale = _LONGER_SIDE / max(width, height)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    proxy = Proxy(proxy_file)
    files = proxy_file.with_suffix(".first.jpg"), proxy_file.with_suffix(".last.jpg")
    for file, index in zip(files, (0, len(proxy) - 1), strict=True):
        [picture] = proxy.frames(index, index + 1)
        file.write_bytes(jpeg(picture.bgr(size), _QUALITY))
    return files
