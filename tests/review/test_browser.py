"""Review in Chromium, on a real server. The workers are simulated."""

import pytest
from playwright.sync_api import expect

from tests import videos
from tests.editor.page import EditorPage
from tests.editor.test_pictures import LANES, read, screens_while
from tests.review.fixture import PASSWORD
from tests.review.page import ReviewPage
from tests.support import server as support
from tests.support.browser import PLAIN_HOST
from tests.support.gateway import steps, track

SIZE, FRAMES = (320, 192), 150
RECORD_FRAMES = """stage => {
    window.shown = [];
    const note = (changes) => shown.push(...changes.map((change) => change.oldValue));
    new MutationObserver(note).observe(stage, { attributeFilter: ["data-frame"], attributeOldValue: true });
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with support.running(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def tab(browser):
    """Makes a tab in a browser of its own."""
    contexts, page_errors = [], []

    def new():
        contexts.append(browser.new_context(viewport={"width": 1280, "height": 720}))
        contexts[-1].on("weberror", lambda event: page_errors.append(event.error))
        return ReviewPage(contexts[-1].new_page(), *SIZE)

    yield new
    for context in contexts:
        context.close()
    assert page_errors == []


def worked(server, folder, tracks_of):
    """A video of three segments, done by one invited worker."""
    operator, file = server.operator(), folder / "street.mp4"
    videos.coded_video(file, FRAMES, *SIZE)
    video, segments = support.upload(operator, file, segment_seconds=2, overlap_seconds=0.5)
    assert [(s["first_frame"], s["frames"]) for s in segments] == [(0, 60), (45, 60), (90, 60)]
    invitation = operator.post(f"/api/projects/{video['project_id']}/invitations", json={}).json()
    joined = server.client().post(
        "/api/workers", json={"invitation": invitation["secret"], "name": "Simulated"}
    )
    worker = server.client(joined.json()["token"])
    for segment in segments:
        support.annotate(worker, worker.post("/api/work").json(), tracks_of(segment))
    return video, worker


def test_the_picture_and_its_boxes_are_of_one_frame_across_segments(server, tab, tmp_path):
    def ruler(segment):
        lane, (_, height) = SIZE[0] / LANES, SIZE
        lanes = [(segment["first_frame"] + frame) % LANES for frame in range(segment["frames"])]
        boxes = [((n + 0.2) * lane, 0.8 * height, (n + 0.8) * lane, height - 2) for n in lanes]
        return [track(keys=list(enumerate(boxes)))]

    video, _ = worked(server, tmp_path, ruler)
    review = tab()
    review.page.set_viewport_size({"width": 800, "height": 480})
    review.page.goto(f"{server.url.replace('127.0.0.1', PLAIN_HOST)}/#/videos/{video['id']}/review/100")
    review.sign_in(support.NAME, support.PASSWORD)
    review.expect_frame(100)
    place = review.picture.bounding_box()

    for frame in (149, 44, 89, 0):
        review.seek(frame)
        assert read(review.screenshot(), place) == (frame, frame % LANES)
    for key, frame in (("r", 45), ("d", 44), ("f", 45), ("r", 90), ("e", 45), ("e", 0)):
        review.page.keyboard.press(key)
        review.expect_frame(frame)
        assert read(review.screenshot(), place) == (frame, frame % LANES)

    def play():
        review.page.keyboard.press("Space")
        review.expect_frame(FRAMES - 1)

    review.stage.evaluate(RECORD_FRAMES)
    seen = [read(screen, place) for screen in screens_while(review, play)]
    assert [(code, digit) for code, digit in seen if code % LANES != digit] == []
    assert len(set(seen)) > 3
    shown = [int(frame) for frame in review.page.evaluate("shown")]
    assert shown == sorted(shown)
    assert {45, 90} < set(shown)

    expect(review.page).to_have_url(f"{review.page.url.split('/review')[0]}/review/149")
    review.page.reload()
    review.expect_frame(149)


def test_a_reviewer_joins_and_puts_a_video_right(server, tab, tmp_path):
    def held(name, x, y, first=0, last=59):
        box = (x, y, x + 40, y + 30)
        return track(
            name,
            keys=[(frame, box) for frame in range(first, last + 1)],
            outside=steps((last + 1, True)) if last < 59 else [],
        )

    # Under one id, the stitcher would join "a" and "b" by itself, since their boxes touch.
    work = [
        [held("a", 20, 130), held("away", 200, 130, last=30)],
        [held("b", 50, 130), held("extra", 130, 150)],
        [held("b", 50, 130), held("back", 260, 60, first=30)],
    ]
    video, worker = worked(server, tmp_path, lambda segment: work[segment["number"]])

    operator = tab()
    operator.page.goto(f"{server.url}/#/team")
    operator.sign_in(support.NAME, support.PASSWORD)
    operator.click("Invite")
    operator.click("Make a link")
    link = operator.page.get_by_label("Invitation link").input_value()
    operator.page.screenshot(path=tmp_path / "1-team.png")

    review = tab()
    page = review.page
    page.goto(f"{server.url}/#{link.split('#')[1]}")
    review.sign_in(support.NAME, PASSWORD, "Join")
    expect(page.get_by_role("alert")).to_contain_text("taken")
    review.sign_in("Reviewer 1", PASSWORD, "Join")
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["keytrack"])
    page.get_by_role("link", name="street.mp4").last.wait_for()
    page.screenshot(path=tmp_path / "2-home.png")
    page.locator(f"a[href*='{video['id']}']").click()

    queue = review.items("Queue")
    expect(queue).to_contain_text(["ends near where track", "begins at a border", "ends at a border"])
    review.wait_until_still().press("ArrowDown")
    review.expect_frame(52)
    page.screenshot(path=tmp_path / "3-queue.png")
    page.keyboard.press("y")
    expect(queue).to_have_count(2)
    review.expect_frame(45)
    page.keyboard.press("x")
    expect(queue).to_contain_text(["ends at a border"])
    expect(queue).to_have_count(1)
    review.expect_frame(104)

    review.seek(10)
    review.point_at(220, 145)
    review.press("m")
    review.seek(140)
    review.point_at(280, 75)
    expect(review.region("Selected track")).to_contain_text("Person 2 segments 1–3")  # noqa: RUF001
    review.point_at(70, 145)
    expect(page.locator("button[aria-busy=true]")).to_have_count(0)  # One change at a time.
    review.click("Split at segment 3")
    expect(review.region("Selected track")).to_contain_text("Person 6 segment 3")
    review.click("Changes")
    expect(review.items("Changes")).to_contain_text(
        ["Split track 6 from 1", "Joined track 2", "Joined track 1"]
    )
    review.items("Changes").first.get_by_role("button", name="Undo").click()
    expect(review.items("Changes")).to_have_count(2)

    review.seek(70)
    review.click("Tracks")
    review.items("Tracks").first.click()
    review.press("m")
    review.items("Tracks").last.click()
    expect(page.get_by_role("dialog")).to_contain_text("Both are in segment 2")
    page.screenshot(path=tmp_path / "4-overlapping.png")
    review.click("Cancel")

    with page.context.expect_page() as opened:
        review.region("Segment 2").get_by_role("link", name="Correct").click()
    editor = EditorPage(opened.value, *SIZE).wait_until_still()
    editor.set_guided(False)
    editor.select("Person 4")  # Its id in the video, though it is the segment's second track.
    editor.press("Delete")
    editor.submit()
    editor.page.close()
    page.evaluate("dispatchEvent(new Event('focus'))")  # Without a screen, every tab always has the focus.
    expect(review.items("Tracks")).to_have_text(["Person 1 segments 1–3"])  # noqa: RUF001
    review.region("Segment 2").get_by_label("A worker").check()
    expect(page.get_by_role("status")).to_contain_text("as they were submitted")
    expect(review.region("Segment 2")).to_contain_text("Reviewer 1")
    page.screenshot(path=tmp_path / "5-versions.png")

    review.seek(130)
    review.click("Send back")
    page.get_by_label("What is wrong?").fill("The <b>square</b> has no box.")
    page.screenshot(path=tmp_path / "6-send.png")
    page.get_by_role("dialog").get_by_role("button", name="Send back").click()
    expect(review.region("Segment 3")).to_contain_text("back with its worker")
    expect(review.region("Segment 3")).to_contain_text("The <b>square</b> has no box.")
    expect(page.get_by_role("status")).to_have_text("This segment is not finished.")
    page.screenshot(path=tmp_path / "7-sent.png")
    assert "The <b>square</b>" in worker.post("/api/work").json()["advice"]

    operator.click("Remove")
    operator.page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(operator.page.get_by_text("Reviewer 1")).to_have_count(0)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_role("heading", name="Sign in to keytrack")).to_be_visible()


def test_imported_faults_are_mended_by_one_key_each_and_no_box_moves(server, tab, tmp_path):
    def left(name, frame):
        return round({"a": 10 + frame / 2, "b": 250 - frame / 3, "c": 150}[name] + 0.123, 3)

    # Two tracks swap on frame 25, a third breaks on frame 70, and a false one shows on five frames.
    rows = [(f, n + 1, left("ab"[n ^ (f >= 25)], f), 140) for f in range(FRAMES) for n in (0, 1)]
    rows += [(f, 3 + (f >= 70), left("c", f), 100) for f in range(FRAMES) if not 70 <= f < 75]
    rows += [(f, 5, 60, 70) for f in range(120, 125)]
    text = "".join(f"{f + 1},{id},{x},{y},20,30,1,-1,-1,-1\n" for f, id, x, y in sorted(rows))
    operator, file = server.operator(), videos.coded_video(tmp_path / "street.mp4", FRAMES, *SIZE)
    video, segments = support.upload(operator, file, publish=False, segment_seconds=2, overlap_seconds=0.5)
    url = f"/api/videos/{video['id']}"
    operator.post(f"{url}/imports?use=finished&name=gt.txt", content=text).raise_for_status()
    support.eventually(lambda: all(operator.get(f"{url}/outline").json()["finished"]))

    def tracks():
        """By id, the left edge on each frame that has a box."""
        found = {}
        for segment in segments:
            for each in operator.get(f"/api/segments/{segment['id']}/tracks?wait=20").json()["tracks"]:
                boxes = enumerate(each["boxes"], segment["first_frame"])
                found.setdefault(each["id"], {}).update({f: box[0] for f, box in boxes if box})
        return found

    imported, review = tracks(), tab()
    review.page.goto(f"{server.url}/#/videos/{video['id']}/review")
    review.sign_in(support.NAME, support.PASSWORD)
    expect(review.items("Queue")).to_contain_text(["Swap", "Broken track", "False track"])
    review.wait_until_still().press("ArrowDown")

    def answer(key, items_left, pictures):
        expect(review.region("Question").locator(".crop-view[aria-busy=false]")).to_have_count(pictures)
        review.page.keyboard.press(key)
        expect(review.page.get_by_role("button", name="Queue")).to_have_text(f"Queue {items_left}")
        expect(review.page.locator("button[aria-busy=true]")).to_have_count(0)

    answer("y", items_left=2, pictures=2)
    answer("Control+z", items_left=3, pictures=2)
    assert tracks() == imported
    answer("y", items_left=2, pictures=2)
    answer("y", items_left=1, pictures=2)
    answer("n", items_left=0, pictures=1)
    assert tracks() == {
        id: pytest.approx(
            {f: left(name, f) for f in range(FRAMES) if name != "c" or not 70 <= f < 75}, abs=0.011
        )
        for id, name in enumerate("abc", 1)
    }
