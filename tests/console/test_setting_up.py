"""An operator shapes a project in the console, and the API shows the same."""

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests import videos
from tests.support.server import running


def test_labels_pictures_regions_tokens_and_deleting(console, tmp_path):
    page, click = console.page, console.click
    (tmp_path / "notes.mp4").write_text("not a video")
    cv2.imwrite(tmp_path / "example.jpg", np.zeros((40, 60, 3), np.uint8))
    with running(tmp_path) as server:
        operator = server.operator()
        console.sign_in(server.url)
        console.submit_dialog("New project", "Create", name="Street", labels="Person, Car")
        page.get_by_label("Add videos").set_input_files(
            [videos.make("base.mp4", tmp_path), tmp_path / "notes.mp4"]
        )
        expect(page.get_by_text("notes.mp4 is not a video")).to_be_visible()

        click("Labels", "link")
        page.get_by_label("Label", exact=True).first.fill("Walker")
        click("Add attribute")
        page.get_by_label("Attribute", exact=True).fill("Pose")
        page.get_by_label("Choices").fill("standing, sitting")
        click("Save labels")
        expect(page.get_by_text("Saved", exact=True)).to_be_visible()
        (project,) = operator.get("/api/projects").json()
        pose = {"id": "pose", "name": "Pose", "choices": ["standing", "sitting"]}
        assert project["labels"][0] == {"id": "person", "name": "Walker", "attributes": [pose]}

        click("Settings", "link")
        click("Add picture")
        page.get_by_label("Picture, up to").set_input_files(tmp_path / "example.jpg")
        click("Add")
        page.wait_for_function("() => document.querySelector('.thumbnail')?.naturalWidth === 60")

        click("Videos", "link")
        click("base.mp4", "link")
        click("Ignore regions")
        picture = page.locator(".picture").bounding_box()
        for share, act in ((0.25, page.mouse.down), (0.5, page.mouse.up)):
            page.mouse.move(picture["x"] + share * picture["width"], picture["y"] + share * picture["height"])
            act()
        console.screenshot("regions")
        click("Save")
        expect(page.get_by_role("dialog")).to_have_count(0)
        video = operator.get(f"/api/projects/{project['id']}/videos").json()[0]
        assert video["ignore_regions"] == [pytest.approx([40, 24, 80, 48], abs=1)]

        expect(page.get_by_role("region", name="Export")).to_have_count(0)
        expect(page.get_by_role("button", name="Withdraw")).to_have_count(0)
        click("Annotate")
        expect(page.get_by_role("heading", name="Draw your first box")).to_be_visible()
        page.go_back()

        click("API tokens", "link")
        console.submit_dialog("New token", "Create", note="script")
        program = server.client(page.get_by_label("New token").input_value())
        assert program.get("/api/projects").is_success

        page.goto(f"{server.url}/#/projects/{project['id']}/settings")
        console.submit_dialog("Delete project", "Delete")
        assert program.get("/api/projects").json() == []
        click("Sign out")
        expect(page.get_by_role("heading", name="Sign in to keytrack")).to_be_visible()
