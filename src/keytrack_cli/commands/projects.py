"""Projects, their settings and their example pictures."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from keytrack.errors import BadInput, Conflict
from keytrack_cli.assignments import as_lines, assigned
from keytrack_cli.label_syntax import parse_labels, with_labels
from keytrack_cli.layout import group
from keytrack_cli.output import confirm, counted
from keytrack_cli.remote import Id, Remote, Yes, in_project, on_server

if TYPE_CHECKING:
    from keytrack.client import models

projects = group("projects", "List, create, set up and delete projects.")
examples = group("examples", "Pictures that go with the instructions.")

Labels = Annotated[
    list[str],
    typer.Argument(
        metavar="LABEL", help="Such as: Person '~Walking' Car. A ~ marks a flag of the label before it."
    ),
]
_PICTURES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp", ".gif": "gif"}


def label_line(project: "models.ProjectView") -> str:
    return ", ".join(
        " ~".join([label.name, *(attribute.name for attribute in label.attributes)])
        for label in project.labels
    )


def start_project(at: Remote, name: str, labels: list[str]) -> "models.ProjectView":
    from keytrack.client.models import NewProject

    wanted = {"name": name, "labels": with_labels((), parse_labels(labels))}
    return at.client.create_project(NewProject.model_validate(wanted))


def add_labels(at: Remote, labels: list[str]) -> "models.ProjectView":
    return _change(at, {"labels": with_labels(at.project.model_dump()["labels"], parse_labels(labels))})


def _change(at: Remote, changes: dict[str, Any]) -> "models.ProjectView":
    from keytrack.client.models import ProjectChange

    return at.client.change_project(at.project.id, ProjectChange.model_validate(changes))


def _settings(project: "models.ProjectView") -> dict[str, Any]:
    from keytrack.client.models import ProjectChange

    return project.model_dump(mode="json", include=set(ProjectChange.model_fields))


@projects.command("list")
@on_server
def list_projects(at: Remote) -> None:
    """Every project."""
    columns = {"name": "name", "id": "id", "created": "created_at"}
    empty = "There is no project yet. Make one: keytrack projects create NAME LABEL..."
    at.list(at.client.list_projects(), {**columns, "labels": label_line}, empty)


@projects.command()
@on_server
def create(at: Remote, name: Annotated[str, typer.Argument(metavar="NAME")], labels: Labels) -> None:
    """Start a project."""
    if any(project.name.casefold() == name.strip().casefold() for project in at.client.list_projects()):
        raise Conflict(f"There is a project called {name} already.")
    project = start_project(at, name, labels)
    at.show(project, f"Created {project.name}, with the labels {label_line(project)}.")


@projects.command()
@in_project
def show(at: Remote) -> None:
    """Every setting, by the name that `set` takes."""
    at.show(at.project, *as_lines(_settings(at.project)))


@projects.command("set")
@in_project
def set_(
    at: Remote,
    settings: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME=VALUE", help="Such as: budget_cents=50000 schedule.mode=fixed"),
    ] = None,
    instructions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the workers' instructions from this text.")
    ] = None,
) -> None:
    """Change settings. Lists and mappings are written as JSON."""
    before = _settings(at.project)
    changes = assigned(before, settings or ())
    if instructions:
        try:
            changes["instructions"] = instructions.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise BadInput(f"{instructions} is not UTF-8 text; save it as UTF-8.") from None
    if not changes:
        raise BadInput("Give at least one NAME=VALUE. `keytrack projects show` lists the names.")
    project = _change(at, changes)
    changed = [line for line in as_lines(_settings(project)) if line not in as_lines(before)]
    at.show(project, *changed or ["Nothing has changed."])


@projects.command()
@in_project
def label(at: Remote, labels: Labels) -> None:
    """Add labels and flags. To rename or remove one, set `labels`."""
    project = add_labels(at, labels)
    at.show(project, label_line(project))


@projects.command()
@on_server
def delete(at: Remote, name: Annotated[str, typer.Argument(metavar="NAME")], yes: Yes = False) -> None:
    """Delete a project with its videos and work, unless work was paid."""
    project = at.client.project(name)
    videos = at.client.list_videos(project.id)
    finished = counted(sum(video.finished_segments for video in videos), "finished segment")
    confirm(f"This deletes {project.name}, with {counted(len(videos), 'video')} and {finished}.", yes)
    at.client.delete_project(project.id, discard_work=True)
    at.done(f"Deleted {project.name}.")


@examples.command("list")
@in_project
def list_examples(at: Remote) -> None:
    """The project's pictures."""
    at.list(at.client.list_examples(at.project.id), {"id": "id", "caption": "caption"}, "There are none.")


@examples.command("add")
@in_project
def add_example(at: Remote, picture: Path, caption: str = "") -> None:
    """Add a PNG, JPEG, WebP or GIF."""
    kind = cast(Any, "image/" + _PICTURES.get(picture.suffix.lower(), "unknown"))
    added = at.client.add_example(at.project.id, picture.read_bytes(), media_type=kind, caption=caption)
    at.show(added, f"Added {added.id}.")


@examples.command("delete")
@on_server
def delete_example(at: Remote, example: Id) -> None:
    """Remove a picture."""
    at.client.delete_example(example)
    at.done("Removed.")
