"""What the commands that talk to a server have in common."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Protocol, TypeVar
from urllib.parse import urlsplit

import typer

from keytrack.errors import BadInput, NotFound
from keytrack_cli.output import escape_controls, format_table, print_note

if TYPE_CHECKING:
    from keytrack.client import Client, models
    from keytrack.client.logins import Login

PARTLY_FAILED = 1

Server = Annotated[str | None, typer.Option(metavar="URL", help="Or KEYTRACK_SERVER, or `keytrack login`.")]
Token = Annotated[str | None, typer.Option(help="An API token. Or KEYTRACK_TOKEN.")]
Data = Annotated[Path | None, typer.Option(metavar="DIR", help="Use the server that runs on this folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Project = Annotated[
    str | None,
    typer.Option(
        "--project", "-p", envvar="KEYTRACK_PROJECT", help="Its name or id, if there is more than one."
    ),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]
VideoName = Annotated[str, typer.Argument(metavar="VIDEO", help="Its name or id.")]
WorkerName = Annotated[str, typer.Argument(metavar="WORKER", help="Their name or id.")]
SegmentName = Annotated[str, typer.Argument(metavar="VIDEO@FRAME", help="The segment that has this frame.")]
SegmentNames = Annotated[
    list[str], typer.Argument(metavar="VIDEO@FRAME", help="The segments with these frames.")
]
Id = Annotated[str, typer.Argument(metavar="ID", help="As listed.")]
Limit = Annotated[int | None, typer.Option(min=1, help="List no more than this many.")]

_Row = TypeVar("_Row")


class HasLink(Protocol):
    @property
    def url(self) -> str: ...


class Remote:
    """A command's context: its client, look-ups of what its arguments name, and printing as text or JSON."""

    def __init__(
        self,
        project: Project = None,
        json: Json = False,
        server: Server = None,
        token: Token = None,
        data: Data = None,
    ) -> None:
        self.project_name, self.json, self._given = project, json, (server, token, data)

    @cached_property
    def login(self) -> "Login":
        from keytrack.client.logins import find_login

        return find_login(*self._given)

    @cached_property
    def client(self) -> "Client":
        from keytrack.client import Client

        return Client(self.login.server, self.login.token)

    @cached_property
    def project(self) -> "models.ProjectView":
        return self.client.project(self.project_name)

    @cached_property
    def videos(self) -> "list[models.VideoView]":
        return self.client.list_videos(self.project.id)

    def video(self, name: str) -> "models.VideoView":
        from keytrack.client.client import find_by_name

        return find_by_name("video", name, self.videos)

    def worker(self, name: str) -> "models.WorkerView":
        from keytrack.client.client import find_by_name

        return find_by_name("worker", name, self.client.list_workers(self.project.id))

    def segment(self, segment_name: str) -> "models.SegmentView":
        """The segment named VIDEO@FRAME.

        If two overlap there, the later, so that a first frame names its segment.
        """
        name, _, frame = segment_name.rpartition("@")
        if not (name and frame.isdecimal()):
            raise BadInput(f"{segment_name}: name a segment by its video and a frame, as in crossing.mp4@0.")
        begun = [one for one in self.client.segments(self.video(name).id) if one.first_frame <= int(frame)]
        if not begun or int(frame) >= begun[-1].first_frame + begun[-1].frames:
            raise NotFound(f"No segment of {name} has frame {frame}.")
        return begun[-1]

    def link(self, path: str) -> str:
        return (self.login.public_url or self.client.server) + path

    def print_result(self, result: object, *lines: str) -> None:
        """Print `result` with --json, and otherwise `lines`."""
        if self.json:
            from pydantic_core import to_jsonable_python

            print(json.dumps(to_jsonable_python(result), indent=1))
        elif lines:
            print("\n".join(map(escape_controls, lines)))

    def print_invitation(self, invitation: HasLink) -> None:
        from keytrack.client.connection import LOOPBACK

        self.print_result(invitation, invitation.url)
        if urlsplit(invitation.url).hostname in LOOPBACK:
            print_note(
                "This link opens only on the computer that runs keytrack. To let others in, start it with "
                "--host 0.0.0.0, and KEYTRACK_PUBLIC_URL set to the address at which they reach it."
            )

    def print_done(self, *lines: str) -> None:
        self.print_result({}, *lines)

    def print_table(
        self, rows: Iterable[_Row], columns: Mapping[str, str | Callable[[_Row], object]], empty: str
    ) -> None:
        """Print the rows as a table or as JSON. `empty` is the note for a table with no rows."""
        rows = tuple(rows)
        self.print_result(rows, *(() if self.json else format_table(rows, columns)))
        if not rows and not self.json:
            print_note(empty)


def on_server(command: Callable[..., None], *, project: bool = False) -> Callable[..., None]:
    """Decorate a command whose first parameter is a `Remote`, and give it the options that build one."""
    shared = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for parameter in inspect.signature(Remote).parameters.values()
        if project or parameter.name != "project"
    ]
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def run(**given: Any) -> None:
        from pydantic import ValidationError

        try:
            command(Remote(**{parameter.name: given.pop(parameter.name) for parameter in shared}), **given)
        except ValidationError as error:
            problem = error.errors()[0]
            raise BadInput(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None

    run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    return run


def in_project(command: Callable[..., None]) -> Callable[..., None]:
    """Like `on_server`, with --project as well."""
    return on_server(command, project=True)
