"""Times review, over HTTP and in Chromium, on one video of 10,000 segments done by simulated workers."""

import asyncio
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

from benchmarks.report import Report
from benchmarks.review.video import FRAMES, SEGMENTS, STRIDE, fill
from keytrack.infra.settings import Settings
from tests.review.page import ReviewPage
from tests.support.browser import chromium
from tests.support.server import NAME, PASSWORD, Server, running

REPEATS = 9


def median_ms(action: Callable[[int], object]) -> float:
    """`action` gets a segment's number."""
    times = []
    for number in Random(0).sample(range(1, SEGMENTS - 1), REPEATS):
        began = time.perf_counter()
        action(number)
        times.append(1000 * (time.perf_counter() - began))
    return statistics.median(times)


def over_http(report: Report, server: Server, video_id: str) -> None:
    client, url = server.operator(), f"/api/videos/{video_id}"

    def get(path: str) -> dict:
        return client.get(path).raise_for_status().json()

    def split(number: int) -> None:
        link = client.post(f"{url}/splits", json={"track": 1, "segment": number}).raise_for_status().json()
        assert link["state"] == "applied"
        client.delete(f"/api/links/{link['id']}").raise_for_status()

    ids = get(f"{url}/outline")["ids"]
    report.note("doubts in the queue", get(f"{url}/doubts")["total"])
    report.at_most("outline", median_ms(lambda _: get(f"{url}/outline")), 250, "ms")
    report.at_most("a page of the queue", median_ms(lambda _: get(f"{url}/doubts")), 250, "ms")
    report.at_most(
        "a segment's tracks", median_ms(lambda n: get(f"/api/segments/{ids[n]}/tracks")), 250, "ms"
    )
    report.at_most("split the longest track, and undo that", median_ms(split), 1000, "ms")


def in_chromium(report: Report, server: Server, video_id: str) -> None:
    with chromium() as browser:
        review = ReviewPage(browser.new_page(viewport={"width": 1280, "height": 720}), 1280, 720)
        review.page.goto(f"{server.url}/#/videos/{video_id}/review")
        review.sign_in(NAME, PASSWORD)
        review.wait_until_still()

        def reopen(_: int) -> None:
            review.page.reload()
            review.wait_until_still()

        def jump(number: int) -> None:
            frame = number * STRIDE + FRAMES // 2
            review.page.evaluate(f"location.hash = '#/videos/{video_id}/review/{frame}'")
            review.page.wait_for_function(f"() => document.querySelector('.stage').dataset.frame == {frame}")

        report.at_most("open the page", median_ms(reopen), 1500, "ms")
        report.at_most("jump to a far frame", median_ms(jump), 700, "ms")


def main() -> None:
    report = Report(f"Median of {REPEATS} at {SEGMENTS:,} segments of 720p, with `keytrack serve`")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        video_id, seconds = asyncio.run(fill(Settings(data=folder / "data"), folder))
        report.note("stitch it all", seconds, "s")
        with running(folder) as server:
            server.wait_until_ready()
            over_http(report, server, video_id)
            in_chromium(report, server, video_id)
    report.finish()


if __name__ == "__main__":
    main()
