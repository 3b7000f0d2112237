"""The editor as a person uses it: with a mouse and a keyboard, in source pixels."""

import cv2
import numpy as np
from playwright.sync_api import Page, expect

TIMEOUT = 60_000  # ms; long, so that a loaded machine does not fail a test


def middle(box):
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


class EditorPage:
    def __init__(self, page: Page, width, height, frame=None):
        """`width` and `height` are the video's. `frame` holds the editor, if the page itself does not."""
        self.page, self.size = page, (width, height)
        self.view = view = frame or page.main_frame
        page.set_default_timeout(TIMEOUT)
        expect.set_options(timeout=TIMEOUT)
        self.stage = view.locator(".stage")
        self.guide = view.get_by_role("region", name="Guide")
        self.readout = view.locator(".readout")
        self.save_state = view.get_by_role("status", name="Save state")
        self.remarks = view.get_by_role("status", name="Remarks")
        self.objects = view.get_by_role("list", name="Objects").get_by_role("listitem")

    def open(self, url):
        self.view.goto(url)
        return self.wait_until_still()

    def join(self, invitation_url, name="Worker"):
        """Opens an invitation as a worker who is new to this browser."""
        self.view.goto(invitation_url)
        self.view.get_by_label("Your name").fill(name)
        self.click("Start")
        self.click("Got it")
        return self.wait_until_still()

    def wait_until_still(self):
        """Waits until the video is neither playing nor seeking."""
        self.view.wait_for_function("() => document.querySelector('.stage')?.ariaBusy === 'false'")
        return self

    @property
    def frame(self):
        return int(self.stage.get_attribute("data-frame"))

    @property
    def step(self):
        """The guide's question, or after submitting, the job's state."""
        return self.guide.get_attribute("data-step")

    @property
    def box(self):
        """The selected object's box on this frame: left, top, right, bottom."""
        text = self.readout.get_attribute("data-box")
        return text and [float(side) for side in text.split(",")]

    @property
    def selected_id(self):
        return self.view.locator("[data-track].selected").get_attribute("data-track")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.wait_until_still()

    def click(self, name):
        self.view.get_by_role("button", name=name, exact=True).click()

    def seek(self, frame):
        self.view.get_by_role("textbox", name="Frame").fill(str(frame))
        self.page.keyboard.press("Enter")
        expect(self.stage).to_have_attribute("data-frame", str(frame))
        self.wait_until_still()

    def boxes(self, frames):
        """The selected object's box on each of these frames."""
        return [self.seek(frame) or self.box for frame in frames]

    def screenshot(self):
        """The page as a (height, width, 3) BGR array."""
        return cv2.imdecode(np.frombuffer(self.page.screenshot(), np.uint8), cv2.IMREAD_COLOR)

    def on_screen(self, x, y):
        """A source pixel's position on the page."""
        picture = self.view.locator(".picture").bounding_box()
        return (
            picture["x"] + x * picture["width"] / self.size[0],
            picture["y"] + y * picture["height"] / self.size[1],
        )

    def on_ruler(self, frame):
        ruler = self.view.get_by_role("slider", name="Playhead")
        place, frames = ruler.bounding_box(), int(ruler.get_attribute("aria-valuemax")) + 1
        return place["x"] + (frame + 0.5) / frames * place["width"], place["y"] + place["height"] / 2

    def drag(self, start, end, button="left"):
        self._drag_on_screen(self.on_screen(*start), self.on_screen(*end), button)

    def _drag_on_screen(self, start, end, button="left"):
        mouse = self.page.mouse
        mouse.move(*start)
        mouse.down(button=button)
        mouse.move(*end, steps=2)
        mouse.up(button=button)

    def draw(self, box):
        """Draws a new object, or this frame's box of the object that the guide is asking about."""
        self.page.keyboard.down("Shift")
        self.drag(box[:2], box[2:])
        self.page.keyboard.up("Shift")

    def move(self, across, down):
        """Drags the selected object's box by so many source pixels."""
        x, y = middle(self.box)
        self.drag((x, y), (x + across, y + down))

    def fit(self, box):
        """Gives the selected object a key frame here, within a few screen pixels of `box`."""
        self.drag(middle(self.box), middle(box))
        for corner in (slice(0, 2), slice(2, 4)):
            self.drag(self.box[corner], box[corner])
        if self.readout.get_attribute("data-source") != "key":
            self.press("k")

    def crop(self, frame):
        """The sheet's crop of a frame, once every crop has its picture and its final box."""
        expect(self.view.locator(".sheet[aria-busy=false]")).to_be_visible()
        expect(self.view.locator(".crop-view[aria-busy=true]")).to_have_count(0)
        return self.view.get_by_role("figure", name=f"Frame {frame}", exact=True)

    def draw_on_crop(self, frame, box):
        view = self.crop(frame).locator(".crop-view")
        place, region = view.bounding_box(), np.array(view.get_attribute("data-region").split(","), float)
        scale = place["width"] / (region[2] - region[0])
        start, end = ((np.reshape(box, (2, 2)) - region[:2]) * scale + (place["x"], place["y"])).tolist()
        self._drag_on_screen(start, end)

    def say_of_crop(self, frame, verdict):
        self.crop(frame).hover()
        self.crop(frame).get_by_role("button", name=verdict).click()

    def select(self, name):
        self.click(name)
        self.wait_until_still()

    def expect_step(self, step):
        expect(self.guide).to_have_attribute("data-step", step)
        self.wait_until_still()

    def expect_source(self, source):
        """Waits for the selected box to be `key`, `tracked` or `provisional`."""
        expect(self.readout).to_have_attribute("data-source", source)

    def expect_paths(self):
        self.view.wait_for_function("() => !document.querySelector('[data-track]:not([data-path=complete])')")

    def expect_saved(self):
        expect(self.save_state).to_have_text("Saved")

    def set_guided(self, guided):
        """Sets the Guided switch, which workers do not have."""
        self.view.get_by_label("Guided").set_checked(guided)

    def wait_for_question(self):
        """Waits for the guide to need an answer, and returns its step."""
        return self.view.wait_for_function(
            """() => document.querySelector('.stage').ariaBusy === 'false'
                && !document.querySelector('.question h2').textContent.endsWith('…')
                && document.querySelector('.question').dataset.step"""
        ).json_value()

    def submit(self):
        """In the guided flow this watches the result first, and accepts every box that it is shown."""
        self.view.get_by_role("banner").get_by_role("button", name="submit").click()
        while (step := self.wait_for_question()) != "accepted":
            self.page.keyboard.press({"submit": "Control+Enter", "question": "x"}.get(step, "Enter"))
