"""What depends on the browser, in Firefox: decoding frames, the pointer, layout and storage."""

import cv2
import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from tests.editor.harness import FRAMES, SIZE, square, stationary_track
from tests.editor.test_pictures import LANES, read, ruler_track
from tests.support.browser import PLAIN_HOST, firefox
from tests.support.server import eventually

SECONDS = 60  # long, so that a loaded machine does not fail a test


@pytest.fixture(scope="module")
def browser():
    with firefox() as driver:
        yield driver


def decoded(png):
    return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR)


class FirefoxEditor:
    def __init__(self, driver, harness, tracks=(), host=PLAIN_HOST):
        self.driver, link = driver, harness.operator_link(tracks).replace(PLAIN_HOST, host)
        driver.get(link.split("work#")[0])
        driver.execute_script(
            "localStorage.clear(); localStorage['keytrack.operator'] = arguments[0]", harness.server.token
        )
        driver.get(link)
        self.wait_until_still()

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return eventually(lambda: self.all(selector), SECONDS)[0]

    def wait_until_still(self):
        """Returns the frame."""
        return int(self.one(".stage[aria-busy=false]").get_attribute("data-frame"))

    def press(self, *keys):
        for key in keys:
            ActionChains(self.driver, duration=0).send_keys(key).perform()
            frame = self.wait_until_still()
        return frame

    def drag(self, start, end):
        """In source pixels."""
        place, chain = self.one(".picture").rect, ActionChains(self.driver, duration=0)
        mouse, scale = chain.w3c_actions.pointer_action, place["width"] / SIZE[0]
        start, end = ((round(place["x"] + x * scale), round(place["y"] + y * scale)) for x, y in (start, end))
        mouse.move_to_location(*start).pointer_down().move_to_location(*end).pointer_up()
        chain.perform()

    def screenshot(self):
        return decoded(self.driver.get_screenshot_as_png())


# Over plain HTTP, Firefox withholds some ways to read a video's frames.
@pytest.mark.parametrize("host", [PLAIN_HOST, "127.0.0.1"])
def test_every_still_picture_is_of_the_frame_that_its_boxes_are(harness, browser, host):
    editor = FirefoxEditor(browser, harness.project(), [ruler_track(FRAMES, *SIZE)], host)
    place, last = editor.one(".picture").rect, FRAMES - 1
    walk = [("f", 1), (Keys.END, last), ("d", last - 1), ("c", last - 11), (" ", last), (Keys.HOME, 0)]
    for key, frame in [*walk, ("v", 10), ("d", 9)]:
        assert (editor.press(key), *read(editor.screenshot(), place)) == (frame, frame, frame % LANES)

    ActionChains(browser).send_keys("[[ ").perform()
    editor.one(".stage:not([data-frame='9'])")
    frame = editor.press(" ")
    eventually(lambda: read(editor.screenshot(), place) == (frame, frame % LANES), SECONDS)


def test_a_drawn_box_is_tracked_kept_over_a_reload_and_exported(harness, browser, tmp_path):
    editor = FirefoxEditor(browser, harness.project())
    editor.drag(square(0)[:2], square(0)[2:])
    editor.one("[data-path=complete]")
    editor.press("v", "v")
    box = [
        float(side)
        for side in editor.one(".readout[data-source=tracked]").get_attribute("data-box").split(",")
    ]
    assert box == pytest.approx(square(20), abs=3)

    browser.refresh()
    editor.one("[data-path=complete]")
    next(button for button in editor.all(".bar button") if "submit" in button.text.lower()).click()
    editor.one("[data-step=accepted]")
    [track] = harness.exported(tmp_path)
    assert track.path.xyxy[20].tolist() == pytest.approx(box, abs=0.02)


def test_the_timeline_filters_deletes_and_keeps_the_selected_row_in_view(harness, browser):
    def brief(n):
        return stationary_track(
            n, [10 * n, 150, 10 * n + 8, 170], outside=[{"frame": n % 3 + 1, "value": True}]
        )

    editor = FirefoxEditor(browser, harness.project(), [brief(n) for n in range(1, 31)])
    editor.press(*[Keys.TAB] * 25)

    def is_in_view():
        row, rows = (editor.one(selector).rect for selector in ("li.selected", ".timeline ul"))
        return rows["y"] - 1 <= row["y"] <= rows["y"] + rows["height"] - row["height"] + 1

    eventually(is_in_view, SECONDS)
    editor.press("/")
    editor.one(".filter-bar input").send_keys("2", Keys.ENTER)
    ActionChains(browser).key_down(Keys.CONTROL).send_keys("a").key_up(Keys.CONTROL).perform()
    editor.press(Keys.DELETE)
    eventually(lambda: len(harness.job()["tracks"]) == 20, SECONDS)


def test_each_crop_of_a_sheet_shows_its_own_frame_under_its_box(harness, browser):
    editor = FirefoxEditor(browser, harness.project({"mode": "check"}))
    editor.drag(square(0)[:2], square(0)[2:])
    editor.one("[data-path=complete]")
    pictures = []
    for frame in (0, 30, 59):
        outline = editor.one(f".tile:not(.pending)[data-frame='{frame}'] [aria-busy=false] .outline")
        pictures.append(cv2.resize(decoded(outline.screenshot_as_png), (8, 8)))
    # The square moves by more than its width, so on any other frame the box would hold the background.
    assert np.ptp(pictures, axis=0).mean() < 15
