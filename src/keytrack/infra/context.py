"""What every route and handler is given."""

from dataclasses import dataclass

from keytrack.infra.db.database import Database
from keytrack.infra.media import MediaStore
from keytrack.infra.settings import Settings


@dataclass(frozen=True)
class Context:
    settings: Settings
    db: Database
    media: MediaStore
