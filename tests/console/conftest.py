import pytest
from playwright.sync_api import expect

from tests.support.server import NAME, PASSWORD


class Console:
    def __init__(self, page, folder):
        self.page, self._folder = page, folder

    def sign_in(self, url):
        self.page.goto(url)
        self.page.get_by_label("Name").fill(NAME)
        self.page.get_by_label("Password").fill(PASSWORD)
        self.click("Sign in")

    def click(self, name, role="button"):
        """Clicks the first control of that name, inside the dialog if one is open."""
        dialog = self.page.get_by_role("dialog")
        (dialog if dialog.count() else self.page).get_by_role(role, name=name, exact=True).first.click()

    def submit_dialog(self, button, action, **fields):
        """Opens a dialog, fills its fields by name, and waits for it to succeed."""
        self.click(button)
        dialog = self.page.get_by_role("dialog")
        expect(dialog).to_be_visible()
        for name, text in fields.items():
            dialog.locator(f"[name={name}]").fill(text)
        self.click(action)
        expect(dialog).to_have_count(0)

    def screenshot(self, name):
        self.page.screenshot(path=self._folder / f"{name}.png", full_page=True)


@pytest.fixture
def console(browser, tmp_path):
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)
    page_errors = []
    page.on("pageerror", page_errors.append)
    yield Console(page, tmp_path)
    page.close()
    assert page_errors == []
