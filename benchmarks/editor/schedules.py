"""Actions against error, for fixed-rate and adaptive key frames."""

from collections import Counter

import numpy as np
from playwright.sync_api import Browser

from benchmarks.editor.annotator import Annotator, Truth
from benchmarks.report import Report, shared_folder
from keytrack.domain.matching import iou
from keytrack.domain.schedule import Schedule
from tests.editor.page import EditorPage
from tests.support.server import Server, upload

# A crowd, a car that grows, an aerial view, a somersault, and a person behind parked cars.
CLIPS = ("pets09-s2l1", "carscale", "uav-person12", "motorrolling", "woman")
MOST_FRAMES = 300
SCHEDULES = (
    *(Schedule(mode="fixed", interval=interval) for interval in (40, 80)),
    Schedule(mode="adaptive", tolerance=8, longest_gap=120),
)


def _truths(clip: str, job: dict) -> list[Truth]:
    """Each object's true boxes, clipped to the picture, since nobody can draw beyond it."""
    rows = np.loadtxt(shared_folder() / "clips" / clip / "gt.txt", delimiter=",", usecols=range(6))
    rows = rows[rows[:, 0] <= job["frames"]]
    rows[:, 4:] += rows[:, 2:4]
    rows[:, 2:] = np.clip(rows[:, 2:], 0, [job["width"], job["height"]] * 2)
    rows = rows[(rows[:, 4:] - rows[:, 2:4]).min(axis=1) >= 5]
    truths = []
    for number in np.unique(rows[:, 1]):
        own = rows[rows[:, 1] == number]
        truths.append(np.full((job["frames"], 4), np.nan))
        truths[-1][own[:, 0].astype(int) - 1] = own[:, 2:]
    return truths


def _annotate(server: Server, browser: Browser, clip: str, schedule: Schedule) -> dict[str, float]:
    operator = server.operator()
    video = shared_folder() / "clips" / clip / "video.mp4"
    project = {"schedule": schedule.model_dump()}
    _, [segment] = upload(operator, video, project, segment_seconds=60, last_frame=MOST_FRAMES - 1)
    job = operator.post(f"/api/segments/{segment['id']}/job").json()
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.add_init_script(f"localStorage['keytrack.operator'] = {server.token!r}")
        editor = EditorPage(context.new_page(), job["width"], job["height"])
        annotator = Annotator(editor.open(f"{server.url}/work#segment={segment['id']}"), _truths(clip, job))
        annotator.annotate()

    overlaps = []
    for path in operator.get(f"/api/jobs/{job['id']}/paths").json()["paths"]:
        boxes = np.array([box[:4] if box else [np.nan] * 4 for box in path["boxes"]])
        truth = annotator.followed[path["track"]]
        either = ~np.isnan(boxes[:, 0]) | ~np.isnan(truth[:, 0])
        overlaps += np.nan_to_num(iou(boxes[either], truth[either])).tolist()  # Extras and misses score 0.
    return {
        **{name: 1000 * count / len(overlaps) for name, count in annotator.actions.items()},
        "error": 100 * np.mean(np.less(overlaps, 0.5)),
        "error@0.7": 100 * np.mean(np.less(overlaps, 0.7)),
    }


def _name(schedule: Schedule) -> str:
    if schedule.mode == "fixed":
        return f"fixed, every {schedule.interval}"
    return f"adaptive, tolerance {schedule.tolerance:g}, longest gap {schedule.longest_gap}"


def measure(
    report: Report, server: Server, browser: Browser, schedules: list[Schedule], clips: list[str]
) -> None:
    for schedule in schedules:
        mean: Counter[str] = Counter()
        for clip in clips:
            figures = _annotate(server, browser, clip, schedule)
            print(
                _name(schedule), clip, *(f"{name} {value:.1f}" for name, value in figures.items()), sep=", "
            )
            mean.update({name: value / len(clips) for name, value in figures.items()})
        for name, value in mean.items():
            report.note(f"{_name(schedule)}: {name}", value, "%" if "error" in name else "per 1000 boxes")
