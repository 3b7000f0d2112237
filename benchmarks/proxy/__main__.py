"""What the tracker loses by reading proxies instead of the source, and what proxies weigh."""

import json
import subprocess
import sys
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.report import Report, shared_folder
from keytrack_tracker.ingest.order import Order, Place

INTERVAL = 40


def errors(clips: Path, figures: Path) -> tuple[float, float]:
    """In percent, at IoU 0.5 and 0.7."""
    track = f"{Path(sys.executable).with_name('keytrack')} track {{video}} {{keys}} -o {{out}}"
    options = ["--run", track, "--intervals", str(INTERVAL), "--json", figures]
    subprocess.run([sys.executable, shared_folder() / "score.py", clips, *options], check=True)
    scores = json.loads(figures.read_text())[str(INTERVAL)].values()
    return 100 * mean(clip["error"] for clip in scores), 100 * mean(clip["error@0.7"] for clip in scores)


def main() -> None:
    report, clips = Report("Proxies"), shared_folder() / "clips"
    with TemporaryDirectory() as name:
        proxies = Path(name)
        for video in sorted(clips.glob("*/video.mp4")):
            folder = proxies / video.parent.name
            folder.mkdir()
            (folder / "gt.txt").symlink_to(video.with_name("gt.txt").absolute())
            opened, cut = Order(video, video.name, folder, Place(0), segment_seconds=120).carry_out()
            size = cut.proxy.rename(folder / "video.mp4").stat().st_size
            if opened.height >= 720 and opened.rate == 30:
                rate = 8e-6 * size * opened.rate / len(cut.times)
                report.note(f"{folder.name}, {opened.height}p", rate, "Mbit/s")
        source, proxy = (errors(folder, proxies / "scores.json") for folder in (clips, proxies))
    report.note(f"error on the sources, a key every {INTERVAL} frames", source[0], "%")
    report.at_most("error on the proxies", proxy[0], source[0] + 0.5, "%")
    report.note("error at IoU 0.7 on the sources", source[1], "%")
    report.note("error at IoU 0.7 on the proxies", proxy[1], "%")
    report.finish()


main()
