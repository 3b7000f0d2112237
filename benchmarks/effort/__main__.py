"""A person's modelled seconds for 1,000 boxes, by a simulated annotator. See docs/benchmarks.md."""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks.effort.proposals import proposal_for
from benchmarks.effort.scenes import Scene
from benchmarks.effort.session import Flow, label
from benchmarks.report import Report
from tests.support.browser import chromium
from tests.support.server import running

RECORDED = json.loads(Path(__file__).with_name("recorded.json").read_text())["scenes"]
WHOLE = ["kitti-0000", "mot16-09", "mot16-11", "penguins", "pets09"]
# The pretrained detector does not know penguins, so one is learned on their first third.
PROPOSED = [name.replace("penguins", "penguins:100") for name in WHOLE]
# For each row: the schedule's mode, the scenes, and the target as a share of the recorded guide's seconds.
ROWS = {
    "proposals": ("check", PROPOSED, 0.5),
    "no model": ("check", WHOLE, 0.7),
    "fixed": ("fixed", WHOLE, None),
}
ACTIONS = ("boxes", "clicks", "keys", "looking", "seeking", "watching", "waiting")


def total(result: dict) -> float:
    return sum(result["seconds"].values())


def add_row(report: Report, row: str, results: dict[str, dict], share: float | None) -> None:
    """Scenes weigh the same. The recorded guide is taken on the same scenes."""
    ours, recorded = results.values(), [RECORDED[name] for name in results]
    seconds, before = mean(map(total, ours)), mean(map(total, recorded))
    hota, hota_before = (mean(result["HOTA"] for result in each) for each in (ours, recorded))
    report.note(f"{row}: modelled seconds for 1,000 boxes", seconds, "s")
    for action in ACTIONS:
        report.note(f"  {action}", mean(result["seconds"].get(action, 0) for result in ours), "s")
    report.note("  the recorded guide's", before, "s")
    if share:
        report.at_most("  over the recorded guide's", seconds / before, share)
        report.at_least("  HOTA of the export", hota, hota_before - 1)
    else:
        report.note("  HOTA of the export", hota)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", choices=ROWS, default=["proposals", "no model"])
parser.add_argument("--scenes", nargs="+", choices=WHOLE, default=WHOLE)
parser.add_argument("--seed", type=int, default=0, help="for the annotator's hand and oversights")
arguments = parser.parse_args()

report = Report("Effort")
with tempfile.TemporaryDirectory() as folder, running(Path(folder)) as server, chromium() as browser:
    server.wait_until_ready()
    for row in arguments.only:
        mode, names, share = ROWS[row]
        results = {}
        for name in (name for name in names if name.partition(":")[0] in arguments.scenes):
            scene = Scene.named(name)
            flow = Flow(mode, proposal_for(scene) if row == "proposals" else None)
            results[name] = label(server, browser, scene, flow, Path(folder), arguments.seed)
            print(f"{row}, {name}: {total(results[name]):.0f} s", json.dumps(results[name]), flush=True)
        add_row(report, row, results, share)
report.finish()
