"""The learned and the pretrained detector: accuracy on the scenes, and time and memory at 720p."""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.proposals.scenes import PROPOSE, botsort, score
from benchmarks.report import Report, shared_folder

SCENE, SECONDS, FRAMES = "mot16-11", 10, 300  # the 720p scene with the most objects
PEER_FRAMES = 50  # The pretrained detector takes as long on any frame, so its time is scaled up from these.


def measure_learned(report: Report) -> None:
    ours = score(f"{PROPOSE} --learn-from {{truth}}")["mean"]
    report.at_least("HOTA, learned on the first third", ours["HOTA"], 60)
    report.note("...pieces a track", ours["pieces"])


def measure_pretrained(report: Report) -> None:
    ours = score(f"{PROPOSE} --labels {{label}}")["mean"]
    report.note("HOTA with the pretrained detector", ours["HOTA"])
    report.note("...pieces a track", ours["pieces"])


def measure_speed(report: Report) -> None:
    scene = shared_folder() / "scenes" / SCENE
    with TemporaryDirectory() as folder:
        model, found = Path(folder, "model"), Path(folder, "det.txt")
        learning, ours, theirs = (
            _step(name, scene, file)
            for name, file in (("learn", model), ("propose", model), ("detect", found))
        )
        names = {"video": scene / "video.mp4", "det": found, "out": Path(folder, "out.txt")}
        linking = [word.format(**names) for word in shlex.split(botsort())]
        began = time.perf_counter()
        subprocess.run(linking, check=True)
        peer = theirs["start"] + theirs["work"] * FRAMES / PEER_FRAMES + time.perf_counter() - began
    report.at_most("learning from 1,000 segments of 720p", learning["start"] + learning["work"], 120, "s")
    report.at_most("...peak memory", learning["megabytes"], 2000, "MB")
    report.at_most(f"{SECONDS} s of 720p to proposals with a learned model", ours["work"], SECONDS, "s")
    report.note("...and once before, to load PyTorch and the model", ours["start"], "s")
    report.note("the pretrained detector on every frame with BoT-SORT", peer, "s")
    report.at_least("...times as fast, both with loading", peer / (ours["start"] + ours["work"]), 5)


def _step(name: str, scene: Path, file: Path) -> dict[str, float]:
    command = sys.executable, "-m", "benchmarks.proposals.detector_steps", name, scene, file
    return json.loads(subprocess.check_output(command))
