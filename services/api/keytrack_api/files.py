"""Files as request and response bodies."""

from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import quote

from fastapi import Request
from fastapi.responses import StreamingResponse

from keytrack.errors import BadInput, NotFound
from keytrack.infra.context import Context
from keytrack.infra.media.store import prefetched


def binary(*media_types: str) -> dict[str, Any]:
    """How OpenAPI describes a body that is a file."""
    return {"content": {kind: {"schema": {"type": "string", "format": "binary"}} for kind in media_types}}


ANY_FILE = {"requestBody": {"required": True, **binary("application/octet-stream")}}


def chunks_of(request: Request) -> AsyncIterator[bytes]:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise BadInput("Send the file itself as the body, not a form. With curl: -X POST -T FILE")
    return request.stream()


def file_reply(*media_types: str) -> dict[str, Any]:
    """Options for a route that answers with a file."""
    return {"response_class": StreamingResponse, "responses": {200: binary(*media_types)}}


async def send_file(
    context: Context, key: str, media_type: str, save_as: str | None = None
) -> StreamingResponse:
    """Streams an object of the media store. With `save_as`, the browser saves it under that name."""
    try:
        headers = {"Content-Length": str(await context.media.size(key))}
        chunks = await prefetched(context.media.stream(key))
    except FileNotFoundError:
        raise NotFound("The file is not in the media store. It may have just been deleted.") from None
    if save_as:
        headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{quote(save_as, safe='')}"
    return StreamingResponse(chunks, media_type=media_type, headers=headers)
