"""A word of thanks with each accepted job. Workers told the paper's authors that it kept them going."""

import zlib

_NOTES = (
    "Thank you. That is just what we needed.",
    "Accepted, with thanks for your care.",
    "Thanks for seeing this one through.",
    "Much appreciated. We hope you take another.",
    "Thank you for your time and your sharp eyes.",
    "Another segment done. Thank you!",
)


def thanks_for(job_id: str) -> str:
    """A note that depends only on the job's id, so it says nothing of how the work scored."""
    return _NOTES[zlib.crc32(job_id.encode()) % len(_NOTES)]
