"""Pictures that go with a project's instructions."""

from collections.abc import Sequence

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.events import MediaCleanupDue
from keytrack.domain.tracks import Id
from keytrack.errors import BadInput
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.projects import Example, Project
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.body_limits import MAX_PICTURE_BYTES
from keytrack_api.common import Ctx, Prose, View, example
from keytrack_api.files import binary, file_reply, send_file
from keytrack_api.housekeeping import schedule_cleanup

router = APIRouter(tags=["projects"], dependencies=OPERATORS_ONLY, max_body_size=MAX_PICTURE_BYTES)

# No SVG: it can hold scripts.
PICTURE_TYPES = ("image/png", "image/jpeg", "image/webp", "image/gif")


class ExampleView(View):
    model_config = example(
        id="c3a87d1e6f204b95", caption="Include the feet", url="/api/examples/c3a87d1e6f204b95"
    )

    id: str
    caption: str
    url: str


def example_view(row: Example, under: str = "/api") -> ExampleView:
    return ExampleView(id=row.id, caption=row.caption, url=f"{under}/examples/{row.id}")


async def examples_of(session: AsyncSession, project_id: str) -> Sequence[Example]:
    query = select(Example).where(Example.project_id == project_id).order_by(col(Example.created_at))
    return (await session.exec(query)).all()


@router.post(
    "/projects/{project_id}/examples", status_code=201, openapi_extra={"requestBody": binary(*PICTURE_TYPES)}
)
async def add_example(context: Ctx, request: Request, project_id: Id, caption: Prose = "") -> ExampleView:
    """Add a picture of up to 8 MB, sent as the body."""
    row = Example(project_id=project_id, caption=caption, media_type=request.headers.get("content-type", ""))
    if row.media_type not in PICTURE_TYPES:
        raise BadInput(f"An example picture must be one of {', '.join(PICTURE_TYPES)}.")
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
    await schedule_cleanup(context, row.id, row.prefix, row.key)
    await context.media.put(row.key, request.stream())
    async with context.db.write() as transaction:
        await get_or_404(transaction, Project, project_id)
        transaction.add(row)
        await transaction.commit()
    return example_view(row)


@router.get("/projects/{project_id}/examples")
async def list_examples(context: Ctx, project_id: Id) -> list[ExampleView]:
    """The project's example pictures, oldest first."""
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        return [example_view(row) for row in await examples_of(session, project_id)]


@router.get("/examples/{example_id}", **file_reply(*PICTURE_TYPES))
async def show_example(context: Ctx, example_id: Id) -> StreamingResponse:
    """The picture."""
    async with context.db.read() as session:
        row = await get_or_404(session, Example, example_id)
    return await send_file(context, row.key, row.media_type)


@router.delete("/examples/{example_id}", status_code=204)
async def delete_example(context: Ctx, example_id: Id) -> None:
    """Remove a picture."""
    async with context.db.write() as transaction:
        row = await get_or_404(transaction, Example, example_id)
        await transaction.delete(row)
        transaction.emit(MediaCleanupDue(owner_id=row.id, prefix=row.prefix))
        await transaction.commit()
