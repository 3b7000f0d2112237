"""From a file's names for labels and attributes to the project's ids."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from keytrack.domain.annotations import IGNORED
from keytrack.domain.boxes import FileTrack
from keytrack.domain.labels import Attribute, Label
from keytrack.domain.timelines import Timeline, drop_repeats, is_set
from keytrack.errors import BadInput

_MAX_LISTED = 10


def _normalised(name: str) -> str:
    """A name for comparing: KITTI writes _ for a space, and a Mac may save é as two characters."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def _find(name: str, names: Iterable[str]) -> str | None:
    alike = [other for other in names if _normalised(other) == _normalised(name)]
    return name if name in alike else alike[0] if len(alike) == 1 else None


def _listed(names: Iterable[str]) -> str:
    found = sorted(names)
    return ", ".join(map(repr, found[:_MAX_LISTED])) + f" and {len(found) - _MAX_LISTED} more" * (
        len(found) > _MAX_LISTED
    )


def relabelled(
    tracks: Sequence[FileTrack], labels: Sequence[Label], given: Mapping[str, str], notes: list[str]
) -> list[FileTrack]:
    """Replaces names by the project's ids, with `given` mapping label names first. Appends to `notes`."""
    # A label of ignored boxes alone needs no mapping.
    counted = {t.label for t in tracks if not is_set(t.attributes.get(IGNORED, ()), t.path.frames).all()}
    names = [*given, *(label.name for label in labels)]
    used = {name for name in {track.label for track in tracks} if name in counted or _find(name, names)}
    chosen = _choose(used, labels, given)
    kept, unknown = [], set[str]()
    ignored = sum(len(track.path) for track in tracks if track.label not in used)
    tracks = [track for track in tracks if track.label in used]
    for track in tracks:
        if label := chosen[track.label]:
            path, attributes = track.path, {}
            known = {attribute.name: attribute for attribute in label.attributes}
            for name, timeline in track.attributes.items():
                if found := _find(name, known):
                    attributes[known[found].id] = _values(timeline, known[found], track)
                elif name == IGNORED:
                    path = path[~is_set(timeline, path.frames)]
                elif any(state for _, state in timeline):
                    unknown.add(name)
            ignored += len(track.path) - len(path)
            kept.append(replace(track, label=label.id, path=path, attributes=attributes))
    if len(kept) < len(tracks):
        notes.append(f"{len(tracks) - len(kept)} tracks were left out for their label")
    if ignored:
        notes.append(f"{ignored} boxes that the file marks as ignored were left out")
    if unknown:
        notes.append(f"attributes that the project's labels lack were left out: {_listed(unknown)}")
    return [track for track in kept if len(track.path)]


def labels_for_classes(
    classes: Sequence[str], labels: Sequence[Label], given: Mapping[str, str], notes: list[str]
) -> dict[str, Label]:
    """A detector knows more classes than a project wants, so unless none fits, the rest are left out."""
    names = [*given, *(label.name for label in labels)]
    fitting = {name for name in classes if _find(name, names)} or set(classes)
    chosen = {name: label for name, label in _choose(fitting, labels, given).items() if label}
    if others := set(classes) - fitting:
        notes.append(f"classes that the project has no label for were left out: {_listed(others)}")
    return chosen


def _choose(used: set[str], labels: Sequence[Label], given: Mapping[str, str]) -> dict[str, Label | None]:
    by_name = {label.name: label for label in labels}
    if len(used) == len(labels) == 1 and not given and min(used).isdecimal():  # a class with no name
        return {min(used): labels[0]}
    chosen: dict[str, Label | None] = {}
    for name in used:
        mapped = _find(name, given)
        wanted = name if mapped is None else given[mapped]
        if (found := _find(wanted, by_name)) or (mapped is not None and not wanted):
            chosen[name] = by_name.get(found or "")
        elif mapped is not None:
            raise BadInput(f"The project has no label {wanted!r}. It has {_listed(by_name)}.")
    if unknown := used - chosen.keys():
        raise BadInput(
            f"The project has no label for {_listed(unknown)}. It has {_listed(by_name) or 'none'}. "
            f"Add them, or map each, as in {min(unknown)}={min(by_name, default='LABEL')}; "
            f"{min(unknown)}= leaves it out."
        )
    return chosen


def _values(timeline: Timeline, attribute: Attribute, track: FileTrack) -> Timeline:
    """A job's timeline cannot become unset again, so a flag turns false and a choice holds."""
    changes: list[tuple[int, bool | str]] = []
    choices = {attribute.name_of(choice): choice for choice in attribute.choices}
    for frame, state in timeline:
        value = choices.get(_find(str(state), choices) or "") if choices else state
        if state is None or (state is False and value is None):
            changes += [(frame, False)] * bool(changes and not attribute.choices)
        elif value is not None and attribute.allows(value):
            changes.append((frame, value))
        else:
            raise BadInput(
                f"Track {track.id} has {attribute.name} = {state!r} on frame {frame}, but it must be "
                + (f"one of {_listed(choices)}." if attribute.choices else "true or false.")
            )
    return drop_repeats(changes)
