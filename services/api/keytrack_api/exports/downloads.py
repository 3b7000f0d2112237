"""Fetching an export's file."""

from pathlib import PurePosixPath

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import Field
from sqlmodel import select

from keytrack.domain.tracks import Id
from keytrack.errors import Conflict, NotFound
from keytrack.infra.context import Context
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Token
from keytrack.infra.db.tables.exports import ExportResult
from keytrack.infra.db.tables.projects import Export
from keytrack_api.access.callers import OPERATORS_ONLY, Operator
from keytrack_api.access.tokens import is_valid, issue_token
from keytrack_api.common import Ctx, Secret, View, example
from keytrack_api.exports.views import file_name
from keytrack_api.files import file_reply, send_file

router = APIRouter(tags=["exports"])

_MEDIA_TYPES = {
    ".txt": "text/plain",
    ".json": "application/json",
    ".xml": "application/xml",
    ".zip": "application/zip",
    ".mp4": "video/mp4",
}
_FILE = file_reply(*_MEDIA_TYPES.values())


class DownloadLink(View):
    model_config = example(url="/api/downloads/kt_...")

    url: str = Field(description="Needs no token, and lasts five minutes.")


async def _file(context: Context, export_id: str) -> StreamingResponse:
    async with context.db.read() as session:
        export = await get_or_404(session, Export, export_id)
        result = await session.get(ExportResult, export_id)
        if result is None or result.key is None:
            raise Conflict("This export is not ready.")
        name = await file_name(session, export, result)
    return await send_file(context, result.key, _MEDIA_TYPES[PurePosixPath(result.key).suffix], save_as=name)


@router.get("/exports/{export_id}/file", dependencies=OPERATORS_ONLY, **_FILE)
async def download_export(context: Ctx, export_id: Id) -> StreamingResponse:
    """The file. Its name says `unfinished` if the export has gaps."""
    return await _file(context, export_id)


@router.post("/exports/{export_id}/link", status_code=201)
async def create_download_link(context: Ctx, operator: Operator, export_id: Id) -> DownloadLink:
    """An address from which a browser, which cannot add a header, can save the file."""
    async with context.db.write() as transaction:
        await get_or_404(transaction, Export, export_id)
        _, secret = issue_token(transaction, "download", operator.id, export_id)
        await transaction.commit()
    return DownloadLink(url=f"/api/downloads/{secret}")


@router.get("/downloads/{secret}", **_FILE)
async def download_by_link(context: Ctx, secret: Secret) -> StreamingResponse:
    """The file that a download link was made for."""
    async with context.db.read() as session:
        token = (await session.exec(select(Token).where(is_valid(secret, "download")))).first()
    if token is None:
        raise NotFound("This download link is unknown or has expired.")
    return await _file(context, token.note)
