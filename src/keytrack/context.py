"""What every route and handler is given."""

from dataclasses import dataclass

from keytrack.db.database import Database
from keytrack.media import MediaStore
from keytrack.settings import Settings


@dataclass(frozen=True)
class Context:
    settings: Settings
    db: Database
    media: MediaStore
