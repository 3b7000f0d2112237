"""Where videos, proxies and exports are kept, under keys that keytrack makes and users never choose."""

from keytrack.infra.media.store import MediaStore, file_chunks, video_key

__all__ = ["MediaStore", "file_chunks", "video_key"]
