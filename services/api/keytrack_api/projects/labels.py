"""Giving labels ids, and changing them without harming the tracks that use them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.labels import Attribute, Label, label_error
from keytrack.errors import BadInput, Conflict
from keytrack.infra.db.columns import new_id
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.work import TrackRow
from keytrack_api.projects.schemas import AttributeSpec, LabelSpec


def labels_from(specs: Sequence[LabelSpec], before: Sequence[Label] = ()) -> tuple[Label, ...]:
    old_attributes = {label.id: label.attributes for label in before}
    return tuple(
        Label(
            id=id_, name=spec.name, attributes=_attributes_from(spec.attributes, old_attributes.get(id_, ()))
        )
        for spec, id_ in zip(specs, _ids("label", specs, before), strict=True)
    )


def _attributes_from(specs: Sequence[AttributeSpec], before: Sequence[Attribute]) -> tuple[Attribute, ...]:
    old_names, attributes = {attribute.id: attribute.choice_names for attribute in before}, []
    for spec, id_ in zip(specs, _ids("attribute", specs, before), strict=True):
        names = old_names.get(id_, {}) if spec.choice_names is None else spec.choice_names
        renamed = {choice: names[choice] for choice in spec.choices if choice in names}
        attributes.append(Attribute(id=id_, name=spec.name, choices=spec.choices, choice_names=renamed))
        _refuse_duplicates("choice", map(attributes[-1].name_of, spec.choices))
    return tuple(attributes)


def _ids(
    kind: str, specs: Sequence[LabelSpec | AttributeSpec], before: Sequence[Label | Attribute]
) -> list[str]:
    """An id for each spec: its own, else the one that its name had before, else one made from its name."""
    _refuse_duplicates(kind, [spec.name.casefold() for spec in specs])
    given = [spec.id for spec in specs if spec.id]
    _refuse_duplicates(f"{kind} id", given)
    known = {old.name.casefold(): old.id for old in before if old.id not in given}
    taken = {*given, *(old.id for old in before)}
    ids = []
    for spec in specs:
        name = spec.name.casefold()
        plain = name.replace(" ", "-")
        fresh = plain if re.fullmatch("[a-z0-9_-]{1,40}", plain) and plain not in taken else new_id()
        ids.append(spec.id or known.get(name, fresh))
        taken.add(ids[-1])
    return ids


def _refuse_duplicates(kind: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise BadInput(f"The {kind} {name!r} is given twice.")


async def check_labels_in_use(session: AsyncSession, project: Project, labels: Sequence[Label]) -> None:
    """Raises `Conflict` if a track uses a label, attribute or choice that `labels` lacks.

    Call `lock_project_exclusively` first.
    """
    after = {label.id: label for label in labels}
    changed = {label.id: label for label in project.labels if after.get(label.id) != label}
    query = (
        select(col(TrackRow.track))
        .join(Job, col(Job.id) == TrackRow.job_id)
        .where(Job.project_id == project.id, col(TrackRow.label).in_(changed))
    )
    async for track in await session.stream_scalars(query):
        if error := label_error(track, after):
            raise Conflict(
                f"Tracks labelled {changed[track.label].name!r} use what this change removes ({error}). "
                "Renaming and adding are always safe."
            )
