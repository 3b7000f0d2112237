"""Projects, their settings and their example pictures."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from keytrack.errors import BadInput, Conflict
from keytrack_cli.command_groups import group
from keytrack_cli.label_syntax import merge_labels, parse_labels
from keytrack_cli.output import confirm, pluralize
from keytrack_cli.remote import Id, Remote, Yes, in_project, on_server
from keytrack_cli.setting_syntax import format_settings, parse_changes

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


def format_labels(project: "models.ProjectView") -> str:
    return ", ".join(
        " ~".join([label.name, *(attribute.name for attribute in label.attributes)])
        for label in project.labels
    )


def create_project(remote: Remote, name: str, labels: list[str]) -> "models.ProjectView":
    from keytrack.client.models import NewProject

    wanted = {"name": name, "labels": merge_labels((), parse_labels(labels))}
    return remote.client.create_project(NewProject.model_validate(wanted))


def add_labels(remote: Remote, labels: list[str]) -> "models.ProjectView":
    return _change(
        remote, {"labels": merge_labels(remote.project.model_dump()["labels"], parse_labels(labels))}
    )


def _change(remote: Remote, changes: dict[str, Any]) -> "models.ProjectView":
    from keytrack.client.models import ProjectChange

    return remote.client.change_project(remote.project.id, ProjectChange.model_validate(changes))


def _settings(project: "models.ProjectView") -> dict[str, Any]:
    from keytrack.client.models import ProjectChange

    return project.model_dump(mode="json", include=set(ProjectChange.model_fields))


@projects.command("list")
@on_server
def list_projects(remote: Remote) -> None:
    """Every project."""
    columns = {"name": "name", "id": "id", "created": "created_at"}
    empty = "There is no project yet. Make one: keytrack projects create NAME LABEL..."
    remote.print_table(remote.client.list_projects(), {**columns, "labels": format_labels}, empty)


@projects.command()
@on_server
def create(remote: Remote, name: Annotated[str, typer.Argument(metavar="NAME")], labels: Labels) -> None:
    """Start a project."""
    if any(project.name.casefold() == name.strip().casefold() for project in remote.client.list_projects()):
        raise Conflict(f"There is a project called {name} already.")
    project = create_project(remote, name, labels)
    remote.print_result(project, f"Created {project.name}, with the labels {format_labels(project)}.")


@projects.command()
@in_project
def show(remote: Remote) -> None:
    """Every setting, by the name that `set` takes."""
    remote.print_result(remote.project, *format_settings(_settings(remote.project)))


@projects.command("set")
@in_project
def set_(
    remote: Remote,
    settings: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME=VALUE", help="Such as: budget_cents=50000 schedule.mode=fixed"),
    ] = None,
    instructions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the workers' instructions from this text.")
    ] = None,
) -> None:
    """Change settings. Lists and mappings are written as JSON."""
    before = _settings(remote.project)
    changes = parse_changes(before, settings or ())
    if instructions:
        try:
            changes["instructions"] = instructions.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise BadInput(f"{instructions} is not UTF-8 text; save it as UTF-8.") from None
    if not changes:
        raise BadInput("Give at least one NAME=VALUE. `keytrack projects show` lists the names.")
    project = _change(remote, changes)
    changed = [line for line in format_settings(_settings(project)) if line not in format_settings(before)]
    remote.print_result(project, *changed or ["Nothing has changed."])


@projects.command()
@in_project
def label(remote: Remote, labels: Labels) -> None:
    """Add labels and flags. To rename or remove one, set `labels`."""
    project = add_labels(remote, labels)
    remote.print_result(project, format_labels(project))


@projects.command()
@on_server
def delete(remote: Remote, name: Annotated[str, typer.Argument(metavar="NAME")], yes: Yes = False) -> None:
    """Delete a project with its videos and work, unless work was paid."""
    project = remote.client.project(name)
    videos = remote.client.list_videos(project.id)
    finished = pluralize(sum(video.finished_segments for video in videos), "finished segment")
    confirm(f"This deletes {project.name}, with {pluralize(len(videos), 'video')} and {finished}.", yes)
    remote.client.delete_project(project.id, discard_work=True)
    remote.print_done(f"Deleted {project.name}.")


@examples.command("list")
@in_project
def list_examples(remote: Remote) -> None:
    """The project's pictures."""
    remote.print_table(
        remote.client.list_examples(remote.project.id), {"id": "id", "caption": "caption"}, "There are none."
    )


@examples.command("add")
@in_project
def add_example(remote: Remote, picture: Path, caption: str = "") -> None:
    """Add a PNG, JPEG, WebP or GIF."""
    kind = cast(Any, "image/" + _PICTURES.get(picture.suffix.lower(), "unknown"))
    added = remote.client.add_example(
        remote.project.id, picture.read_bytes(), media_type=kind, caption=caption
    )
    remote.print_result(added, f"Added {added.id}.")


@examples.command("delete")
@on_server
def delete_example(remote: Remote, example: Id) -> None:
    """Remove a picture."""
    remote.client.delete_example(example)
    remote.print_done("Removed.")
