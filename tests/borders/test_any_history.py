"""Two people do random things to three segments. After each, the export must be what they last saw.

Set TEST_SEEDS to try more histories.
"""

import os
from collections import Counter
from itertools import count
from random import Random

import pytest

from tests.borders.model import LANE_HEIGHT, Model, Version, frames_of, lane_of
from tests.borders.team import STEP, Row, Team, rows_of
from tests.formats.samples import annotations, walker
from tests.imports.fixture import imported
from tests.support.gateway import FRAMES, ok, steps, track

SEGMENTS, LANES, ACTIONS = 3, 4, 40
SIZE = 300, 60  # So wide that two people's boxes on one object always match.
# Multiples of five, for the same reason, and mostly on shared frames.
CHANGE_FRAMES = (0, 5, 5, 10, 40, 60, 90, 95, 95)


def lane_of_track(each):
    return int(each["keys"][0]["box"][1] // LANE_HEIGHT)


def with_entry(timeline, entry):
    return sorted([*(e for e in timeline if e["frame"] != entry["frame"]), entry], key=lambda e: e["frame"])


class History:
    def __init__(self, team, seed):
        self.team, self.random, self.model = team, Random(seed), Model(SEGMENTS)
        self.clock, self.rows, self.done = count(), [], Counter()
        self.editors, self.links, self.imports = {}, [], []
        self.place = team.first, 0

    async def step(self):
        actions = {
            self.edit: 4,
            self.submit: 7,
            self.exclude: 1,
            self.send_back: 2,
            self.bring_in: 0.7,
            self.withdraw: 0.7,
            self.split: 3,
            self.join: 2,
            self.undo_link: 2,
        }
        (action,) = self.random.choices(list(actions), actions.values())
        if await action():
            self.done[action.__name__] += 1
            export = await self.team.export()
            self.rows = rows_of(export)
            self.model.check(self.rows)
            gaps = {frame for gap in export["gaps"] for frame in range(gap["first"], gap["last"] + 1)}
            assert gaps == set(range(frames_of(SEGMENTS - 1).stop)) - self.model.known_frames()

    async def editor(self):
        """An open tab stays open, however much is submitted behind it."""
        if not self.place or self.random.random() < 0.35:
            self.place = (
                self.random.choice([self.team.first, self.team.second]),
                self.random.randrange(SEGMENTS),
            )
        place = self.place
        if place not in self.editors or self.random.random() < 0.2:
            editor = await self.team.open(*place)
            old = self.editors.get(place)
            is_same_job = old and old.url == editor.url
            editor.undo, editor.touched = (old.undo, old.touched) if is_same_job else ([], set())
            self.editors[place] = editor
            if self.model.exported(editor.number) and editor.job["revision"] == 0:
                exported = [row.look for row in self.rows if row.frame in frames_of(editor.number)]
                assert sorted(row.look for row in await editor.screen()) == sorted(exported)
                self.done["reopen"] += 1
        return self.editors[place]

    def box(self, lane):
        left, top = self.random.randrange(100, 130), LANE_HEIGHT * lane + 10
        return [left, top, left + SIZE[0], top + SIZE[1]]

    async def edit(self):
        editor = await self.editor()
        await editor.reload()
        offered = [lane_of_track(offer) for offer in editor.job["carry_over"]]
        for lane in [*offered, *self.random.choices(range(LANES), k=3)]:
            before = editor.job["tracks"]
            editor.touched.add(lane)
            if editor.undo and self.random.random() < 0.1:
                revision, tracks = editor.undo.pop()
                if revision == editor.job["revision"]:
                    await editor.put(
                        *tracks, delete=[t["id"] for t in before if t["id"] not in [u["id"] for u in tracks]]
                    )
                continue
            if not (present := [each for each in before if lane_of_track(each) == lane]):
                await editor.put(self.new_track(editor, lane))
            elif self.random.random() < 0.1:
                await editor.put(delete=[present[0]["id"]])
            else:
                await editor.put(self.changed(present[0], lane))
            editor.undo.append((editor.job["revision"], before))

    def new_track(self, editor, lane):
        offers = [each for each in editor.job["carry_over"] if lane_of_track(each) == lane]
        if offers and self.random.random() < 0.8:
            return offers[0]
        first = self.random.choice((0, 0, 0, 5, 40, 95))
        return track(f"t{next(self.clock)}", keys=[(first, self.box(lane))], outside=steps((first, False)))

    def changed(self, each, lane):
        random, frame = self.random, self.random.choice(CHANGE_FRAMES)
        start = each["outside"] or steps((each["keys"][0]["frame"], False))
        if start[0]["frame"] > each["keys"][0]["frame"]:
            start = steps((each["keys"][0]["frame"], False)) + start
        name, value = random.choice(
            [("walking", True), ("walking", False), ("pose", "sitting"), ("pose", "standing")]
        )
        timeline = with_entry(each["attributes"].get(name, []), {"frame": frame + 2, "value": value})
        key = {"frame": random.choice([frame, frame + 4]), "box": self.box(lane)}
        key["frame"] = max(key["frame"], start[0]["frame"])
        return each | random.choice(
            [
                {"keys": with_entry(each["keys"], key), "outside": start},
                {"keys": with_entry(each["keys"], key), "outside": start},
                {"outside": with_entry(start, {"frame": frame, "value": random.random() < 0.6})},
                {
                    "occluded": with_entry(
                        each["occluded"], {"frame": frame + 1, "value": random.random() < 0.6}
                    )
                },
                {"attributes": each["attributes"] | {name: timeline}},
            ]
        )

    async def submit(self):
        await self.edit()
        editor, model = self.editors[self.place], self.model
        while True:
            by_lane = {lane_of_track(each): each["id"] for each in reversed(editor.job["tracks"])}
            if doubles := [each["id"] for each in editor.job["tracks"] if each["id"] not in by_lane.values()]:
                editor.touched |= {lane_of_track(editor.track(id)) for id in doubles}
                await editor.put(delete=doubles)
            seen, tracks = await editor.screen(), editor.job["tracks"]
            if (reply := await editor.send()).is_success:
                break
            assert (reply.status_code, "Newer work" in reply.text) == (409, True)
            self.done["conflict" if editor.job["conflicts"] else "merge"] += 1
            if editor.job["conflicts"]:
                await editor.merge(self.random.choice(["mine", "theirs"]))
            self.check_nothing_else_is_lost(editor, await editor.screen())
        await self.team.settle()

        number = editor.number
        names = [{"job": editor.job["id"], "track": each["id"]} for each in tracks]
        version = Version(seen, editor.client, next(self.clock), names=names)
        if model.latest(number):
            version.corrected = [model.exported(number - 1), model.exported(number + 1)]
            self.done["correction"] += 1
        else:
            version.carried = {lane_of_track(t): t["continues"] for t in tracks if "continues" in t}
            self.done["carry_over"] += len(version.carried)
        model.versions[number].append(version)
        del self.editors[editor.client, number]
        self.place = (editor.client, number + 1) if number + 1 < SEGMENTS else None
        return True

    def check_nothing_else_is_lost(self, editor, screen):
        """After a merge, every object that this person has left alone is as it is exported."""
        if self.model.exported(editor.number):
            exported = [row for row in self.rows if row.frame in frames_of(editor.number)]
            ours, theirs = (
                {row.look for row in rows if lane_of(row) not in editor.touched}
                for rows in (screen, exported)
            )
            assert ours == theirs

    async def send_back(self):
        number = self.random.randrange(SEGMENTS)
        if not self.model.latest(number):
            return False
        await ok(self.team.send_back(number))
        await self.team.settle()
        self.model.versions[number] = []
        return True

    async def exclude(self):
        number = self.random.choice(
            [*self.model.excluded, *self.model.excluded, self.random.randrange(SEGMENTS)]
        )
        self.model.excluded ^= {number}
        url = f"/api/segments/{self.team.segments[number].id}"
        await ok(self.team.operator.patch(url, json={"excluded": number in self.model.excluded}))
        await self.team.settle()
        return True

    async def bring_in(self):
        random, time = self.random, next(self.clock)
        numbers = range(*sorted(random.sample(range(SEGMENTS + 1), 2)))
        frames = range(frames_of(numbers[0]).start, frames_of(numbers[-1]).stop)
        tracks = [
            walker(
                lane + 1,
                frames[random.choice((0, 5, 50)) : random.choice((None, -5, -40))],
                *self.box(lane)[:2],
                size=SIZE,
            )
            for lane in random.sample(range(LANES), 2)
        ]
        options = {"replace": True, "first_frame": frames[0], "last_frame": frames[-1]}
        view = await imported(self.team, annotations(*tracks), "finished", **options)
        await self.team.settle()
        rows = [
            Row(each.id, frame, "person", tuple(box[:4]), False, False, None)
            for each in tracks
            for frame, box in zip(each.path.frames.tolist(), each.path.xyxy.tolist(), strict=True)
        ]
        for number in numbers:
            inside = [row for row in rows if row.frame in frames_of(number)]
            self.model.versions[number].append(
                Version(inside, self.team.first, time + number / 10, import_id=view["id"])
            )
        self.imports.append(view["id"])
        return True

    async def withdraw(self):
        if not self.imports:
            return False
        gone = self.imports.pop(self.random.randrange(len(self.imports)))
        await ok(self.team.operator.delete(f"/api/imports/{gone}", params={"withdraw_work": True}))
        await self.team.settle()
        self.model.versions = [
            [each for each in kept if each.import_id != gone] for kept in self.model.versions
        ]
        return True

    def frames_by_id(self):
        found = {}
        for row in self.rows:
            found.setdefault((lane_of(row), row.id), []).append(row.frame)
        return found

    async def link(self, what, **body):
        """Makes a link, and half of the time undoes it at once. Returns the rows while it held."""
        before = self.rows
        self.links.append(await self.team.link(what, **body))
        linked = await self.team.rows()
        assert sorted(row.look for row in linked) == sorted(row.look for row in before)
        if self.random.random() < 0.5:
            await self.team.undo(self.links.pop())
            assert await self.team.rows() == before
        return linked

    async def split(self):
        number = self.random.randrange(1, SEGMENTS)
        start, stop = STEP * number, STEP * (number - 1) + FRAMES
        crossing = [
            place for place, frames in self.frames_by_id().items() if frames[0] < start and frames[-1] >= stop
        ]
        if not crossing or self.model.excluded:
            return False
        _, id = self.random.choice(crossing)
        rows = await self.link("splits", track=id, segment=number)
        assert max(row.frame for row in rows if row.id == id) < stop
        return True

    async def join(self):
        tracks = self.frames_by_id()
        pairs = [
            (first, second)
            for (lane, first), early in tracks.items()
            for (other_lane, second), late in tracks.items()
            if lane == other_lane and any(early[-1] < STEP * n <= late[0] for n in range(1, SEGMENTS))
        ]
        if not pairs or self.model.excluded:
            return False
        first, second = self.random.choice(pairs)
        rows = await self.link("joins", track=first, other=second)
        assert len({row.id for row in rows}) == len(tracks) - 1
        return True

    async def undo_link(self):
        if not self.links:
            return False
        await self.team.undo(self.links.pop(self.random.randrange(len(self.links))))
        return True


@pytest.mark.parametrize("seed", range(int(os.environ.get("TEST_SEEDS", 2))))
async def test_the_export_is_what_people_last_saw(context, seed):
    history = History(await Team.start(context, SEGMENTS), seed)
    for _ in range(ACTIONS):
        await history.step()
    assert history.done["correction"], history.done
