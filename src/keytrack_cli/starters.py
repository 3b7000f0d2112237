"""Starting with a project already in place, for `keytrack demo` and `keytrack annotate`."""

import asyncio
import webbrowser
from collections.abc import Mapping, Sequence
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from pydantic import ValidationError

from keytrack.context import Context
from keytrack.errors import BadInput
from keytrack.media import file_chunks
from keytrack_api.access.links import sign_in_secret
from keytrack_api.projects.routes import change_project, create_project, list_projects
from keytrack_api.projects.schemas import AttributeSpec, LabelSpec, NewProject, ProjectChange, ProjectView
from keytrack_api.videos.routes import list_videos, show_video
from keytrack_api.videos.segments import list_segments
from keytrack_api.videos.upload import NewVideo, add_video
from keytrack_cli.server import print_link

DEMO_INSTRUCTIONS = (
    "Box every object that moves, as tightly as you can.\n\n"
    "Follow one object to the end before you start on the next."
)


async def start_demo(context: Context) -> None:
    from keytrack_tracker.demo.sample import write_sample
    from keytrack_tracker.demo.scene import Scene

    scene = Scene()
    project = await _project(context, "Demo", {label: [] for label in scene.labels}, DEMO_INSTRUCTIONS)
    await print_link(context)
    if not await list_videos(context, project.id):
        video = await asyncio.to_thread(write_sample, scene, context.settings.data / "demo")
        await add_video(context, project.id, NewVideo(name="demo.mp4"), file_chunks(video))


async def start_annotating(
    file: Path, labels: Mapping[str, Sequence[str]], browser: bool, context: Context
) -> None:
    name = file.resolve().name
    project = await _project(context, name, labels)
    with context.media.scratch() as folder:
        if file.is_dir():
            file = await asyncio.to_thread(_zip, file, context.settings.data, folder / "images.zip")
        video = await add_video(context, project.id, NewVideo(name=name), file_chunks(file))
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


async def _project(
    context: Context, name: str, labels: Mapping[str, Sequence[str]], instructions: str = ""
) -> ProjectView:
    """The project of this name, made or extended so that it has these labels and flags."""
    project = next((project for project in await list_projects(context) if project.name == name), None)
    specs = {
        old.name.casefold(): LabelSpec(**old.model_dump()) for old in (project.labels if project else ())
    }
    try:
        for label, flags in labels.items():
            spec = specs.get(label.casefold()) or LabelSpec(name=label)
            known = {attribute.name.casefold() for attribute in spec.attributes}
            added = [AttributeSpec(name=flag) for flag in flags if flag.casefold() not in known]
            specs[label.casefold()] = LabelSpec(
                id=spec.id, name=spec.name, attributes=(*spec.attributes, *added)
            )
        wanted = NewProject(name=name, labels=tuple(specs.values()), instructions=instructions)
    except ValidationError as error:
        raise BadInput(f"The labels cannot be used: {error.errors()[0]['msg']}.") from None
    if project is None:
        return await create_project(context, wanted)
    return await change_project(context, project.id, ProjectChange(labels=wanted.labels))


def _zip(folder: Path, data: Path, archive: Path) -> Path:
    """The same pictures give the same bytes, so that a second run finds the video of the first."""
    with ZipFile(archive, "w") as zipped:
        for file in sorted(folder.rglob("*")):
            if file.is_file() and not file.resolve().is_relative_to(data.resolve()):
                zipped.writestr(ZipInfo(file.relative_to(folder).as_posix()), file.read_bytes())
    return archive
