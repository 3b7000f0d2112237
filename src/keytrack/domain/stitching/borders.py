"""The submitted tracks on either side of a border, and matching them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from keytrack.domain.boxes import FileTrack
from keytrack.domain.editable import TrackAndPath, as_file_track
from keytrack.domain.stitching.authorship import Authorship, stated_pairs
from keytrack.domain.stitching.matches import LEAST_AGREEMENT, TrackMatch, match_tracks, overlap
from keytrack.domain.stitching.segments import FrozenTrack, SegmentState


class Piece(NamedTuple):
    """The part of a video track that lies in one segment."""

    segment: int
    track_id: str


@dataclass(frozen=True)
class SubmittedSegment:
    """One submission's tracks, with frames counted in the whole video. `pieces` names each of `tracks`."""

    segment: SegmentState
    submission: str
    pieces: list[Piece]
    tracks: list[FileTrack]

    @classmethod
    def of(cls, segment: SegmentState, submission: str, frozen: Sequence[FrozenTrack]) -> Self:
        pieces = [Piece(segment.number, track.id) for track in frozen]
        return cls(segment, submission, pieces, [track.in_video(segment.frames.start) for track in frozen])

    @classmethod
    def of_job(cls, segment: SegmentState, tracks: Mapping[str, TrackAndPath]) -> Self:
        """Of tracks that have yet to be submitted."""
        in_video = [as_file_track(track, path, segment.frames.start) for track, path in tracks.values()]
        return cls(segment, "", [Piece(segment.number, id) for id in tracks], in_video)

    @property
    def known(self) -> range:
        """The frames that the submission covers: all, unless it is a partial import."""
        segment = self.segment
        ranges = {segment.current: segment.known, segment.stitched: segment.stitched_known}
        return ranges.get(self.submission, segment.frames)


@dataclass(frozen=True)
class SegmentBorder:
    """The border of two segments of one shot, with the frames on which their tracks can be compared."""

    earlier: SubmittedSegment
    later: SubmittedSegment
    frames: range

    @classmethod
    def between(cls, earlier: SubmittedSegment, later: SubmittedSegment) -> Self | None:
        if not has_border(earlier.segment, later.segment):
            return None
        if earlier.segment.shot == later.segment.shot:
            return cls(earlier, later, overlap(earlier.known, later.known))
        # At a false cut they share no frame, so the earlier's last stands in for the later's first.
        moved = [replace(t, path=replace(t.path, frames=t.path.frames + 1)) for t in earlier.tracks]
        return cls(replace(earlier, tracks=moved), later, later.segment.frames[:1])

    def match(self, earlier: Authorship, later: Authorship) -> list[TrackMatch]:
        """First the pairs that a submission states, whatever their labels. The rest go by their boxes."""
        ours = {piece.track_id: place for place, piece in enumerate(self.earlier.pieces)}
        theirs = {piece.track_id: place for place, piece in enumerate(self.later.pieces)}
        links = []
        for our_id, their_id in stated_pairs(earlier, later):
            if our_id in ours and their_id in theirs:
                links.append(TrackMatch(ours.pop(our_id), theirs.pop(their_id), agreement=1, rival=0))
        if later.about(earlier).complete:
            return sorted(links)
        links += self._match_boxes(list(ours.values()), list(theirs.values()), LEAST_AGREEMENT)
        if earlier.same_person(later):
            # Two tracks that one person gave the same id need only touch.
            rows, columns = {pair.earlier for pair in links}, {pair.later for pair in links}
            for track_id in ours.keys() & theirs.keys():
                if ours[track_id] not in rows and theirs[track_id] not in columns:
                    links += self._match_boxes([ours[track_id]], [theirs[track_id]], least=0)
        return sorted(links)

    def _match_boxes(self, rows: Sequence[int], columns: Sequence[int], least: float) -> list[TrackMatch]:
        ours, theirs = [self.earlier.tracks[i] for i in rows], [self.later.tracks[j] for j in columns]
        found = match_tracks(ours, theirs, self.frames, least)
        return [pair._replace(earlier=rows[pair.earlier], later=columns[pair.later]) for pair in found]

    def track_ids(self, pair: TrackMatch) -> tuple[str, str]:
        return self.earlier.pieces[pair.earlier].track_id, self.later.pieces[pair.later].track_id

    def same_label(self, pair: TrackMatch) -> bool:
        return self.earlier.tracks[pair.earlier].label == self.later.tracks[pair.later].label


def has_border(earlier: SegmentState, later: SegmentState) -> bool:
    """Whether tracks run on between two neighbours: there is no cut, or it has been undone."""
    return earlier.shot == later.shot or later.continues


def match_ignoring_labels(
    ours: Sequence[FileTrack], theirs: Sequence[FileTrack], frames: range, least: float = LEAST_AGREEMENT
) -> list[TrackMatch]:
    """Matches tracks whatever their labels."""
    were, are = ([replace(track, label="") for track in tracks] for tracks in (ours, theirs))
    return match_tracks(were, are, frames, least)
