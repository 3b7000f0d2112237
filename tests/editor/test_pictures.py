"""What is on the screen: the picture and its boxes are of one frame, and that is what is exported."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from keytrack import formats
from tests import videos
from tests.editor.harness import square, track_on_square
from tests.editor.page import EditorPage
from tests.support.server import eventually

TRACK_COLOUR = (255, 209, 79)  # BGR, of track 1
LANES = 10
ONLY_CODEC_DIFFERS = ("opengop.mp4", "vp9.webm", "mjpeg.avi", "mpeg4.avi", "images.zip")  # from base.mp4


def ruler_track(frames, width, height):
    """A track with a key frame on every frame, whose box's position encodes the frame's last digit."""
    lane = width / LANES
    boxes = (
        [(n % LANES + 0.2) * lane, 0.8 * height, (n % LANES + 0.8) * lane, height - 2] for n in range(frames)
    )
    return {"id": "1", "keys": [{"frame": frame, "box": box} for frame, box in enumerate(boxes)]}


def read(screen, place):
    """The bar code, and the last digit of the frame whose box is drawn."""
    left, top, width, height = (round(place[name]) for name in ("x", "y", "width", "height"))
    picture = screen[top : top + height, left : left + width]
    drawn = np.abs(picture[int(0.9 * height)].astype(int) - TRACK_COLOUR).max(axis=1) < 70
    return videos.read_code(picture), int(np.flatnonzero(drawn).mean() / width * LANES)


def screens_while(editor, action):
    """What the compositor put on the screen, as often as Chromium will hand it over."""
    session = editor.page.context.new_cdp_session(editor.page)
    screens = []

    def keep(event):
        screens.append(event["data"])
        session.send("Page.screencastFrameAck", {"sessionId": event["sessionId"]})

    session.on("Page.screencastFrame", keep)
    session.send("Page.startScreencast", {"format": "jpeg", "quality": 95})
    action()
    session.send("Page.stopScreencast")
    return [cv2.imdecode(np.frombuffer(base64.b64decode(one), np.uint8), cv2.IMREAD_COLOR) for one in screens]


@pytest.mark.parametrize("kind", [kind for kind in videos.AWKWARD if kind not in ONLY_CODEC_DIFFERS])
def test_picture_and_boxes_are_of_one_frame(harness, tmp_path, kind):
    expected = videos.AWKWARD[kind]
    codes = expected.codes
    harness.project(file=videos.make(kind, tmp_path))
    editor = harness.as_operator([ruler_track(len(codes), *expected.size)])
    editor.page.set_viewport_size({"width": 800, "height": 480})
    assert not editor.wait_until_still().page.evaluate("isSecureContext")
    editor.expect_paths()
    editor.screenshot()
    place = editor.page.locator(".picture").bounding_box()
    width, height = expected.size
    assert place["width"] / place["height"] == pytest.approx(width / height * expected.sample_aspect, 0.01)

    last = len(codes) - 1
    walk = [("0", 0), ("f", 1), ("End", last), ("d", last - 1), (14, 14), ("f", 15), ("f", 16), ("c", 6)]
    for move, frame in walk:
        editor.press(move) if isinstance(move, str) else editor.seek(move)
        assert (editor.frame, *read(editor.screenshot(), place)) == (frame, codes[frame], frame % LANES)

    seen = set()
    while len(seen) < 5:  # A loaded machine may hand over too few screens in one run.
        editor.seek(last - 30)
        for screen in screens_while(editor, lambda: editor.press("Space")):
            code, digit = read(screen, place)
            assert codes.index(code) % LANES == digit
            seen.add(code)
    assert (editor.frame, *read(editor.screenshot(), place)) == (last, codes[last], last % LANES)


# As in Firefox, pictures have no timestamps, and playback announces frames that it is not yet showing.
UNSTAMPED = """
delete window.VideoFrame;
const request = HTMLVideoElement.prototype.requestVideoFrameCallback;
HTMLVideoElement.prototype.requestVideoFrameCallback = function (callback) {
  return request.call(this, (now, { mediaTime }) => callback(now, { mediaTime: mediaTime + 1 / 30 }));
};
"""


@pytest.mark.parametrize("script", ["", UNSTAMPED], ids=["stamped", "unstamped"])
def test_pausing_and_guided_stops_land_on_the_frame_that_they_name(harness, script):
    editor = harness.project({"mode": "fixed", "interval": 13}).as_worker()
    editor.page.add_init_script(script)
    editor.page.reload()
    editor.wait_until_still().screenshot()
    place = editor.page.locator(".picture").bounding_box()

    def code():
        left, top, width, height = (round(place[name]) for name in ("x", "y", "width", "height"))
        return videos.read_code(editor.screenshot()[top : top + height, left : left + width])

    editor.press("[", "[")
    editor.page.keyboard.press("Space")
    expect(editor.stage).not_to_have_attribute("data-frame", "0")
    editor.press("Space")
    eventually(lambda: code() == editor.frame, seconds=30)

    editor.seek(30)
    editor.press("]", "]", "]", "]")
    editor.draw(square(30))
    for key, frame in (("b", 17), ("Enter", 4), ("Enter", 0), ("Enter", 43), ("Enter", 56), ("Enter", 59)):
        editor.wait_until_still().press(key)
        assert (editor.frame, code()) == (frame, frame)


def test_the_boxes_on_the_screen_are_the_ones_exported(harness, tmp_path):
    editor = harness.project().as_operator(
        [track_on_square(1, 5, 40, outside=[{"frame": 50, "value": True}])]
    )
    editor.select("Person 1")
    editor.expect_paths()
    shown = {}
    for frame in (0, 4, 5, 13, 27, 40, 49, 50):
        editor.seek(frame)
        shown[frame] = editor.box
    editor.submit()

    export = harness.operator.post(f"/api/videos/{harness.video['id']}/exports", json={"format": "mot"})
    url = export.headers["location"]
    harness.operator.get(url, params={"wait": 30})
    (tmp_path / "out.txt").write_bytes(harness.operator.get(f"{url}/file").raise_for_status().content)
    [track] = formats.read(tmp_path / "out.txt")[0].tracks
    exported = dict(zip(track.path.frames.tolist(), track.path.xyxy.tolist(), strict=True))
    assert shown == {
        frame: exported.get(frame) and pytest.approx(exported[frame], abs=0.02) for frame in shown
    }


@pytest.fixture
def market():
    """Another site, with an empty frame."""

    class Framing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<iframe name=task width=900 height=520></iframe>")

    with ThreadingHTTPServer(("127.0.0.1", 0), Framing) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


def test_it_works_in_another_site_s_frame_that_is_denied_storage(harness, market):
    tab = harness.project().tab()
    tab.page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw new Error() }})")
    tab.page.goto(market)
    editor = EditorPage(tab.page, *tab.size, frame=tab.page.frame("task")).join(harness.invitation())
    editor.draw(square(0))
    editor.press("v", "v")
    editor.expect_source("tracked")
    assert editor.box == pytest.approx(square(20), abs=3)
    with editor.view.expect_navigation():
        editor.view.evaluate("location.reload()")
    expect(editor.objects).to_have_count(1)
    editor.submit()


def test_a_job_opens_though_the_browser_announces_its_picture_too_soon(harness):
    computer = harness.project().computer()
    computer.add_init_script(f"localStorage['keytrack.operator'] = {harness.server.token!r}")
    computer.add_init_script(
        """let refusals = 3;
        VideoFrame = new Proxy(VideoFrame, {construct(Real, given) {
          if (refusals-- > 0) throw new DOMException("Invalid source state", "InvalidStateError");
          return new Real(...given);
        }});
        window.refusalsLeft = () => refusals;"""
    )
    editor = harness.tab(computer).open(harness.link(f"segment={harness.segments[0]['id']}"))
    editor.seek(20)
    assert editor.page.evaluate("refusalsLeft()") < 0
