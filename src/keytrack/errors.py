"""Errors whose message is meant for the person who caused them."""

from typing import ClassVar

NO_MEMORY = "This needs more memory than the process may have. Allow it more, or split the file."
NO_MODELS = (
    'Detectors need the "models" extra. In keytrack\'s folder, run: pip install ".[models]". '
    "docs/models.md has a smaller install for machines without a GPU."
)


class KeytrackError(Exception):
    """Shown as one plain line on the command line, and as `detail` with this status over HTTP."""

    status: ClassVar[int] = 400
    code: ClassVar[str] = ""  # Names a refusal that programs must tell from others of its status.


class NotSignedIn(KeytrackError):
    status = 401


class Forbidden(KeytrackError):
    status = 403


class NotFound(KeytrackError):
    status = 404


class Conflict(KeytrackError):
    status = 409


class HoldsWork(Conflict):
    """Deleting this would discard work, and that was not asked for."""

    code = "holds-work"


class TooLarge(KeytrackError):
    status = 413


class BadInput(KeytrackError):
    """A file or request that can never succeed as it is, so it is not retried."""

    status = 422


class Unavailable(KeytrackError):
    status = 503


class TooMany(KeytrackError):
    status = 429
