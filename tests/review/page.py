"""The review page as a person uses it."""

from playwright.sync_api import expect

from tests.editor.page import EditorPage


class ReviewPage(EditorPage):
    """It shares the editor's stage, frame field and keys."""

    def sign_in(self, name, password, button="Sign in"):
        self.page.get_by_label("Name").fill(name)
        self.page.get_by_label("Password").fill(password)
        self.click(button)

    @property
    def picture(self):
        return self.stage.locator("canvas").first

    def point_at(self, x, y):
        place = self.picture.bounding_box()
        across, down = place["width"] / self.size[0], place["height"] / self.size[1]
        self.page.mouse.click(place["x"] + x * across, place["y"] + y * down)

    def items(self, name):
        return self.page.get_by_role("list", name=name).get_by_role("listitem")

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def expect_frame(self, frame):
        expect(self.stage).to_have_attribute("data-frame", str(frame))
        self.wait_until_still()
