"""Starting with a project already in place, for `keytrack demo` and `keytrack annotate`."""

import asyncio
import webbrowser
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import ValidationError
from starlette.concurrency import iterate_in_threadpool

from keytrack.client.sources import file_source, pictures_source
from keytrack.domain.imports import ImportOptions
from keytrack.domain.proposing import Proposing
from keytrack.errors import NO_MODELS, BadInput
from keytrack.infra.context import Context
from keytrack.infra.media import file_chunks
from keytrack_api.access.links import first_operator, sign_in_secret
from keytrack_api.imports.routes import add_import
from keytrack_api.projects.routes import change_project, create_project, list_projects
from keytrack_api.projects.schemas import NewProject, ProjectChange, ProjectView
from keytrack_api.videos.routes import list_videos, show_video
from keytrack_api.videos.segments import list_segments
from keytrack_api.videos.upload import NewVideo, add_video
from keytrack_cli.label_syntax import merge_labels
from keytrack_cli.output import escape_controls, print_note
from keytrack_cli.server import print_link
from keytrack_tracker.proposals import models

DEMO_INSTRUCTIONS = (
    "Box every object that moves, as tightly as you can.\n\n"
    "The roundabout has proposed tracks to check, from a simulated detector. On the river, you draw."
)


async def start_demo(context: Context) -> None:
    from keytrack_tracker.demo.sample import DETECTIONS, write_sample
    from keytrack_tracker.demo.scene import Scene

    scene = Scene()
    project = await _ensure_project(context, "Demo", {label: [] for label in scene.labels}, DEMO_INSTRUCTIONS)
    await print_link(context)
    if not await list_videos(context, project.id):
        video = await asyncio.to_thread(write_sample, scene, context.settings.data / "demo")
        # No pretrained detector knows these drawings. The first shot gets proposals from a file.
        await change_project(context, project.id, ProjectChange(proposing=Proposing(source="learned")))
        added = await add_video(context, project.id, NewVideo(name="demo.mp4"), file_chunks(video))
        async with context.db.write() as transaction:
            operator = await first_operator(transaction)
            await transaction.commit()
        wanted = ImportOptions(name=DETECTIONS, use="detections", last_frame=scene.cut - 1)
        await add_import(context, operator.id, added.id, wanted, file_chunks(video.with_name(DETECTIONS)))


async def start_annotating(
    file: Path, labels: Mapping[str, Sequence[str]], browser: bool, propose: bool | None, context: Context
) -> None:
    name = file.resolve().name
    project = await _ensure_project(context, Path(name).stem, labels)
    if propose is not None:
        proposing = Proposing(source="auto" if propose else "off")
        project = await change_project(context, project.id, ProjectChange(proposing=proposing))
    if project.proposing.source != "off" and not models.is_installed():
        print_note(f"No tracks will be proposed. {NO_MODELS}")
    print(escape_controls(f"Reading {name}..."), flush=True)
    source = pictures_source(file) if file.is_dir() else file_source(file)
    video = await add_video(
        context, project.id, NewVideo(name=name), iterate_in_threadpool(iter(source.chunks()))
    )
    while not video.segments and video.state != "failed":
        video = await show_video(context, video.id, wait=0.1)
    if video.state == "failed":
        raise BadInput(str(video.error))
    segments = await list_segments(context, video.id)
    first = next((segment for segment in segments if segment.state != "finished"), segments[0])
    link = context.settings.link(f"/work#segment={first.id}&link={await sign_in_secret(context)}")
    print(f"Labels: {', '.join(label.name for label in project.labels)}. This link works once:\n\n  {link}\n")
    print(
        f"Export from {context.settings.link(f'/#/videos/{video.id}')}. Ctrl+C stops; your work is kept.",
        flush=True,
    )
    if browser:
        await asyncio.to_thread(webbrowser.open, link)


async def _ensure_project(
    context: Context, name: str, labels: Mapping[str, Sequence[str]], instructions: str = ""
) -> ProjectView:
    """Create the project of this name, or extend it so that it has these labels and flags."""
    project = next((project for project in await list_projects(context) if project.name == name), None)
    specs = merge_labels(project.model_dump()["labels"] if project else (), labels)
    try:
        wanted = NewProject.model_validate({"name": name, "labels": specs, "instructions": instructions})
    except ValidationError as error:
        raise BadInput(f"The labels cannot be used: {error.errors()[0]['msg']}.") from None
    if project is None:
        return await create_project(context, wanted)
    return await change_project(context, project.id, ProjectChange(labels=wanted.labels))
