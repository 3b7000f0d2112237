"""The console's addresses, and how its pages load when a request fails or is slow."""

import pytest
from playwright.sync_api import expect

from tests.support.server import running, upload
from tests.videos import coded_video


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running(tmp_path_factory.mktemp("server")) as started:
        yield started


def test_each_address_opens_its_page(console, server, tmp_path):
    page = console.page
    coded_video(tmp_path / "clip.mp4")
    uploaded, _ = upload(server.operator(), tmp_path / "clip.mp4", publish=False)
    project, video = f"#/projects/{uploaded['project_id']}", f"#/videos/{uploaded['id']}"
    sections = {
        "#/": "Projects",
        project: "Videos",
        f"{project}/labels": "Labels",
        f"{project}/": "Videos",
        f"{project}/gold": "Gold segments",
        f"{project}/workers": "Workers",
        f"{project}/money": "Ledger",
        f"{project}/export": "Export all videos",
        f"{project}/settings": "Webhooks",
        f"{project}/unknown": "Videos",
        video: "Segments",
        f"{video}/review": "Selected track",
        "#/team": "Team",
        "#/tokens": "API tokens",
        "#/failures": "Failures",
        "#/unknown": "Projects",
    }
    console.sign_in(server.url)
    for address, name in sections.items():
        section = page.get_by_role("region", name=name, exact=True)
        page.goto(f"{server.url}/{address}")
        expect(section).to_be_visible()
        page.reload()
        expect(section).to_be_visible()

    for frame in ("7", "30"):
        page.goto(f"{server.url}/{video}/review/{frame}")
        expect(page.locator(".stage")).to_have_attribute("data-frame", frame)


def test_a_failed_request_shows_its_cause_and_is_tried_again(console, server):
    page = console.page
    page.route("**/api/team", lambda route: route.fulfill(status=503, json={"detail": "Restarting."}))
    console.sign_in(f"{server.url}/#/team")
    expect(page.get_by_role("alert")).to_have_text("Restarting.")
    page.unroute("**/api/team")
    expect(page.get_by_text("Operator (you)")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_change_shows_although_the_list_was_still_loading(console, server):
    page, unanswered = console.page, []
    page.route("**/api/tokens", lambda route: unanswered.append(route), times=1)
    with page.expect_request("**/api/tokens"):
        console.sign_in(f"{server.url}/#/tokens")
    console.submit_dialog("New token", "Create", note="nightly script")
    expect(page.get_by_role("listitem").filter(has_text="nightly script")).to_be_visible()
    assert [route.request.method for route in unanswered] == ["GET"]


def test_pages_load_while_the_browser_says_that_it_is_offline(console, server):
    """A laptop without a network still reaches a server on itself."""
    console.sign_in(server.url)
    expect(console.page.get_by_role("region", name="Projects")).to_be_visible()
    console.page.evaluate("dispatchEvent(new Event('offline'))")
    console.click("Team", "link")
    expect(console.page.get_by_text("Operator (you)")).to_be_visible()
