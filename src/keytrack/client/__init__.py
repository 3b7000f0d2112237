"""A typed client for a keytrack server. What it sends and receives is in `keytrack.client.models`."""

from keytrack.client.annotation_sources import annotation_source
from keytrack.client.client import Client, pages
from keytrack.client.connection import Download
from keytrack.client.discovery import find_sources
from keytrack.client.sources import Source

__all__ = ["Client", "Download", "Source", "annotation_source", "find_sources", "pages"]
