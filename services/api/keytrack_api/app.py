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
from keytrack_api.access import api_tokens, invitations, personal_links, sessions, team
from keytrack_api.access.token_lookup import token_lookup
from keytrack_api.body_limits import MAX_BODY_BYTES, BodyLimitMiddleware
from keytrack_api.crowd import assignments, gold, job_search, messages, publishing, samples, status, workers
from keytrack_api.data import gallery, stats
from keytrack_api.error_handlers import RESPONSES, add_error_handlers
from keytrack_api.exports import downloads
from keytrack_api.exports import routes as exports
from keytrack_api.headers import SecurityHeadersMiddleware
from keytrack_api.imports import matching
from keytrack_api.imports import routes as imports
from keytrack_api.jobs import routes as jobs
from keytrack_api.jobs.saving import saver
from keytrack_api.money import earnings, extras, payments, payouts
from keytrack_api.people import assignees, comments, figures
from keytrack_api.projects import examples
from keytrack_api.projects import routes as projects
from keytrack_api.proposals import routes as proposals
from keytrack_api.request_logging import RequestLoggingMiddleware
from keytrack_api.review import doubts, links, playback, sending_back, versions
from keytrack_api.videos import marks, segments, upload
from keytrack_api.videos import routes as videos
from keytrack_web import STATIC


def create_app(context: Context | None, process_health: ProcessHealth | None = None) -> FastAPI:
    """Without a context the app can only give its OpenAPI schema."""
    app = FastAPI(
        title="keytrack",
        version=version("keytrack"),
        description="Send `Authorization: Bearer TOKEN`. Frames count from 0: within a job from its "
        "segment's start, elsewhere from the video's. Boxes are left, top, right, bottom in source pixels.",
        # FastAPI's own pages would run another site's scripts beside the operator's token.
        docs_url=None,
        redoc_url=None,
        responses=RESPONSES,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.context = context
    app.state.health = process_health or (context and ProcessHealth(context))
    app.state.token_lookup = context and token_lookup(context.db)
    app.state.saver = context and saver(context.db)
    app.state.limiter = MovingWindowRateLimiter(MemoryStorage())
    add_error_handlers(app)
    app.add_middleware(BodyLimitMiddleware)
    app.add_middleware(SecurityHeadersMiddleware)
    app.add_middleware(RequestLoggingMiddleware)
    app.include_router(health.router)
    for features in (
        (sessions, api_tokens, team, invitations, personal_links),
        (assignees, comments, figures),
        (projects, examples, videos, segments, marks, deleting, jobs, failures),
        (proposals, exports, downloads, stats, gallery),
        (publishing, status, gold, workers, samples, assignments),
        (playback, doubts, links, versions, sending_back),
        (payments, payouts, earnings),
        (job_search, messages, extras, webhooks),
    ):
        for feature in features:
            app.include_router(feature.router, prefix="/api", max_body_size=MAX_BODY_BYTES)
    app.include_router(upload.known_router, prefix="/api", max_body_size=MAX_BODY_BYTES)
    app.include_router(imports.router, prefix="/api", max_body_size=MAX_FILE_BYTES)
    app.include_router(matching.router, prefix="/api", max_body_size=matching.MAX_LISTING_BYTES)
    largest_upload = context.settings.largest_upload if context else None
    app.include_router(upload.router, prefix="/api", max_body_size=largest_upload)

    @app.get("/", include_in_schema=False)
    async def console() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/work", include_in_schema=False)
    async def editor() -> FileResponse:
        return FileResponse(STATIC / "work.html")

    @app.get("/docs", include_in_schema=False)
    async def api_page() -> FileResponse:
        return FileResponse(STATIC / "docs.html")

    app.mount("/swagger-ui", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/static", StaticFiles(directory=STATIC))
    return app
