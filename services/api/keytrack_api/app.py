"""The HTTP application."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from keytrack.formats.common.input_files import MAX_FILE_BYTES
from keytrack.infra.context import Context
from keytrack.infra.probes import ProcessHealth
from keytrack_api import deleting, failures, health, webhooks
from keytrack_api.access import api_tokens, invitations, sessions, team
from keytrack_api.access.people import people
from keytrack_api.bodies import USUAL_BODY, NamedLimit
from keytrack_api.crowd import entries, finding, gold, messages, publishing, samples, status, workers
from keytrack_api.exports import downloads
from keytrack_api.exports import routes as exports
from keytrack_api.headers import SafeHeaders
from keytrack_api.imports import routes as imports
from keytrack_api.jobs import routes as jobs
from keytrack_api.jobs.saving import saver
from keytrack_api.money import earnings, extras, payments, payouts
from keytrack_api.observing import Observed
from keytrack_api.problems import RESPONSES, explain_errors
from keytrack_api.projects import examples
from keytrack_api.projects import routes as projects
from keytrack_api.review import links, playing, queue, sending_back, versions
from keytrack_api.videos import marks, segments, upload
from keytrack_api.videos import routes as videos
from keytrack_web import STATIC


def create_app(context: Context | None, running: ProcessHealth | None = None) -> FastAPI:
    """Without a context the app can only describe itself."""
    app = FastAPI(
        title="keytrack",
        version=version("keytrack"),
        description="Send `Authorization: Bearer TOKEN`. Frames count from 0: within a job from its "
        "segment's start, elsewhere from the video's. Boxes are left, top, right, bottom in source pixels.",
        # These pages would run another site's scripts beside the operator's token.
        docs_url=None,
        redoc_url=None,
        responses=RESPONSES,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.context = context
    app.state.running = running or (context and ProcessHealth(context))
    app.state.people = context and people(context.db)
    app.state.saver = context and saver(context.db)
    app.state.limiter = MovingWindowRateLimiter(MemoryStorage())
    explain_errors(app)
    app.add_middleware(NamedLimit)
    app.add_middleware(SafeHeaders)
    app.add_middleware(Observed)
    app.include_router(health.router)
    for features in (
        (sessions, api_tokens, team, invitations),
        (projects, examples, videos, segments, marks, deleting, jobs, failures),
        (exports, downloads),
        (publishing, status, gold, workers, samples, entries),
        (playing, queue, links, versions, sending_back),
        (payments, payouts, earnings),
        (finding, messages, extras, webhooks),
    ):
        for feature in features:
            app.include_router(feature.router, prefix="/api", max_body_size=USUAL_BODY)
    app.include_router(upload.known_router, prefix="/api", max_body_size=USUAL_BODY)
    app.include_router(imports.router, prefix="/api", max_body_size=MAX_FILE_BYTES)
    largest_upload = context.settings.largest_upload if context else None
    app.include_router(upload.router, prefix="/api", max_body_size=largest_upload)

    @app.get("/", include_in_schema=False)
    async def console() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/work", include_in_schema=False)
    async def editor() -> FileResponse:
        return FileResponse(STATIC / "work.html")

    app.mount("/static", StaticFiles(directory=STATIC))
    return app
