"""The client, with the operations that take more than one request."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any, Protocol, Self, TypeVar

from keytrack.client import models
from keytrack.client.annotation_sources import files_source, list_project_folder
from keytrack.client.discovery import find_sources
from keytrack.client.logins import find_login
from keytrack.client.operations import Operations
from keytrack.client.sources import Source, Unreadable
from keytrack.errors import BadInput, NotFound

PAGE_SIZE = 1000
NAMES_SHOWN = 5

# First and last frame, both included. None is the video's end.
FrameRange = tuple[int, int | None]
WHOLE_VIDEO: FrameRange = (0, None)


class Named(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...


_Named = TypeVar("_Named", bound=Named)
_Item = TypeVar("_Item")


def find_by_name(kind: str, wanted: str, among: Sequence[_Named]) -> _Named:
    """Find an item by id, else by name, else by name in any case. Raises if none or several match."""
    for found in (
        [one for one in among if one.id == wanted],
        [one for one in among if one.name == wanted],
        [one for one in among if one.name.casefold() == wanted.casefold()],
    ):
        if len(found) == 1:
            return found[0]
        if found:
            ids = ", ".join(one.id for one in found[:NAMES_SHOWN])
            raise BadInput(f"{len(found)} {kind}s are called {wanted}. Give the id of one: {ids}.")
    raise NotFound(f"No {kind} has the name or id {wanted}.")


def pages(fetch: Callable[..., Sequence[_Item]], *ids: str, **query: Any) -> Iterator[_Item]:
    """Iterate over all pages of a method that takes `skip` and `limit`.

    No item is repeated if the list grows.
    """
    seen = set()
    for skip in count(0, PAGE_SIZE):
        page = fetch(*ids, skip=skip, limit=PAGE_SIZE, **query)
        for item in page:
            if (key := getattr(item, "id", None) or repr(item)) not in seen:
                seen.add(key)
                yield item
        if len(page) < PAGE_SIZE:
            return


class Client(Operations):
    """A method for each operation of the REST API, and a few that join several."""

    @classmethod
    def connect(cls, server: str | None = None, token: str | None = None, data: Path | None = None) -> Self:
        """Connect to a server. Missing arguments are looked up as the command line does: see `find_login`."""
        login = find_login(server, token, data)
        return cls(login.server, login.token)

    def project(self, name: str | None = None) -> models.ProjectView:
        """The project with this name or id or, without one, the only project."""
        projects = self.list_projects()
        if name is not None:
            return find_by_name("project", name, projects)
        if not projects:
            raise NotFound("There is no project yet. Make one: keytrack projects create NAME LABEL...")
        if len(projects) > 1:
            names = ", ".join(project.name for project in projects[:NAMES_SHOWN])
            raise BadInput(f"There are {len(projects)} projects. Name one with --project, such as: {names}.")
        return projects[0]

    def segments(self, video_id: str) -> Iterator[models.SegmentView]:
        """All segments of a video, in order of time."""
        return pages(lambda skip, limit: self.list_segments(video_id, first=skip, limit=limit))

    def jobs(self, project_id: str, **search: Any) -> Iterator[models.FoundJob]:
        """All pages of `find_jobs`."""
        yield from (page := self.find_jobs(project_id, limit=PAGE_SIZE, **search))
        while len(page) == PAGE_SIZE:
            yield from (page := self.find_jobs(project_id, after=page[-1].id, limit=PAGE_SIZE, **search))

    def add_video(
        self,
        project_id: str,
        source: Source | Path | str,
        ranges: Iterable[FrameRange] = (WHOLE_VIDEO,),
        progress: Callable[[str, int, int], None] = lambda step, done, size: None,
        **cutting: Any,
    ) -> list[models.VideoView]:
        """Add a video for each range of frames. A file that the project already has is not sent again.

        `cutting` may hold `segment_seconds` and `overlap_seconds`. `progress` is called with the step,
        "Reading" or "Sending", the bytes done and the total bytes.
        """
        if not isinstance(source, Source):
            place, (source, *others) = source, find_sources(source)
            if others:
                raise BadInput(f"{place} holds {len(others) + 1} videos. Add each of `find_sources`.")
        if not source.size:
            raise Unreadable(f"{source.name} is empty.")
        videos = []
        with closing(source):
            sha256 = source.sha256(partial(progress, "Reading"))
            for first, last in ranges:
                wanted = {
                    "name": _name(source, first, last),
                    "first_frame": first,
                    "last_frame": last,
                    **cutting,
                }
                videos.append(
                    self.add_known_video(project_id, models.KnownVideo(sha256=sha256, **wanted))
                    or self.upload_video(project_id, source.read(partial(progress, "Sending")), **wanted)
                )
        return videos

    def follow_cutting(self, videos: Sequence[models.VideoView]) -> Iterator[list[models.VideoView]]:
        """Poll these videos of one project, and yield their state until each is ready or has failed."""
        wanted = {video.id for video in videos}
        yield list(videos)
        while busy := [video for video in videos if video.state in ("queued", "cutting")]:
            self.show_video(busy[0].id, wait=1)
            videos = [video for video in self.list_videos(busy[0].project_id) if video.id in wanted]
            yield videos

    def wait_for_export(
        self, export: models.ExportView, progress: Callable[[float], None] = lambda share: None
    ) -> models.ExportView:
        """Wait until an export can be downloaded. `progress` is called with the share that is done.

        In the result, `gaps` are frames that nobody has annotated, and `lacks` is submitted work that is not
        included.
        """
        while export.state == "writing":
            export = self.show_export(export.id, wait=1)
            progress(export.progress)
        if export.state == "failed":
            raise BadInput(export.error)
        return export

    def match_folder(self, project_id: str, folder: Path) -> tuple[dict[str, Source], list[Path]]:
        """By video id, what to import from a folder for many videos; and its files that name no video."""
        files = list_project_folder(folder)
        names = [os.fsencode(file.as_posix()).decode(errors="replace") for file in files]
        match = self.match_files(project_id, models.FolderListing(paths=names))
        sources = {
            each.video_id: files_source(folder, [files[n] for n in each.files]) for each in match.videos
        }
        return sources, [files[index] for index in match.unmatched]

    def wait_for_import(self, begun: models.ImportView) -> models.ImportView:
        """Wait until an import is ready. To cancel it, call `delete_import` with `withdraw_work`."""
        while begun.state == "reading":
            try:
                begun = self.show_import(begun.id, wait=30)
            except NotFound:
                raise NotFound(f"The import of {begun.name} was cancelled, or its video deleted.") from None
        if begun.state == "failed":
            raise BadInput(begun.error)
        return begun


def _name(source: Source, first: int, last: int | None) -> str:
    if (first, last) == WHOLE_VIDEO:
        return source.name
    suffix = PurePosixPath(source.name).suffix
    return f"{source.name.removesuffix(suffix)}.{first}-{'end' if last is None else last}{suffix}"
