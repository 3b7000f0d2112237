"""The console as a person meets it: its words, a phone, the keyboard, and contrast."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests import videos
from tests.support.gateway import steps, track
from tests.support.server import annotate, running, upload

PROJECT = {"labels": [{"name": "Person", "attributes": [{"name": "Pose", "choices": ["sit", "stand"]}]}]}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with running(folder) as server:
        operator, server.clip = server.operator(), videos.make("base.mp4", folder)
        server.video, (segment,) = upload(operator, server.clip, PROJECT | {"rates": {"base_cents": 5}})
        job = operator.post(f"/api/segments/{segment['id']}/job").json()
        annotate(operator, job, [track(keys=[(0, (8, 40, 28, 60))], attributes={"pose": steps((0, "sit"))})])
        server.project_page = f"{server.url}/#/projects/{server.video['project_id']}"
        yield server


@pytest.mark.parametrize("width", [1280, 375])
def test_every_page_fits_and_passes_axe(site, console, width):
    page = console.page
    page.set_viewport_size({"width": width, "height": 800})
    console.sign_in(site.project_page)
    expect(page.get_by_role("link", name="base.mp4")).to_be_visible()
    tabs = [link.get_attribute("href") for link in page.locator(".tabs a").all()]
    faults = {}
    for address in ["#/", "#/team", "#/tokens", "#/failures", f"#/videos/{site.video['id']}", *tabs]:
        page.goto(f"{site.url}/{address}")
        expect(page.locator("main section").first).to_be_visible()
        expect(page.locator(".loading")).to_have_count(0)
        console.screenshot(re.sub(r"\W|[0-9a-f]{16}", "", address) or "home")
        found = Axe().run(page).response["violations"]
        faults[address] = [(each["id"], each["nodes"][0]["html"][:100]) for each in found]
        faults[address] += ["too wide"] * page.evaluate("document.documentElement.scrollWidth > innerWidth")
    assert not any(faults.values()), "\n".join(f"{address}: {found}" for address, found in faults.items())


def test_unsaved_text_outlasts_a_change_of_tabs_and_a_used_choice_is_renamed(site, console):
    page = console.page
    console.sign_in(f"{site.project_page}/settings")
    page.get_by_label("Instructions for workers").fill("Box everyone.")
    console.click("Labels", "link")
    page.get_by_label("Choices").fill("sitting, stand")
    console.click("Settings", "link")
    expect(page.get_by_label("Instructions for workers")).to_have_value("Box everyone.")
    console.click("Labels", "link")
    with page.expect_response(lambda reply: reply.request.method == "PATCH"):
        console.click("Save labels")

    operator = site.operator()
    export = operator.post(f"/api/videos/{site.video['id']}/exports", json={"format": "json"}).headers[
        "location"
    ]
    assert operator.get(f"{export}?wait=60").json()["state"] == "ready"
    text = operator.get(f"{export}/file").text
    assert text.count('"sitting"') == 2 and '"sit"' not in text


def test_a_cut_upload_can_be_tried_again_and_a_repeat_says_so(site, console):
    page = console.page
    console.sign_in(site.project_page)
    expect(page.get_by_role("link", name="base.mp4")).to_be_visible()
    page.route("**/videos?*", lambda route: route.abort(), times=1)
    page.locator(".drop input").set_input_files(site.clip)
    expect(page.get_by_role("alert")).to_contain_text("The connection was cut")
    console.click("Try again")
    expect(page.get_by_role("alert")).to_have_text("It is here already, as base.mp4.")


def test_the_api_page_needs_no_other_host(site, console):
    hosts = set()
    console.page.on("request", lambda request: hosts.add(request.url.split("/api")[0][: len(site.url)]))
    console.page.goto(f"{site.url}/docs")
    console.page.locator("[data-tag=proposals]").click(timeout=20_000)
    expect(console.page.get_by_text("Show Proposals")).to_be_visible()
    assert {host for host in hosts if not host.startswith("data:")} == {site.url}


def test_a_phone_is_told_that_the_editor_needs_a_computer(site, browser):
    with browser.new_context(viewport={"width": 375, "height": 700}, is_mobile=True, has_touch=True) as phone:
        page = phone.new_page()
        page.goto(f"{site.url}/work#invitation=any")
        expect(page.get_by_role("heading")).to_have_text("Open this link on a computer")


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("/api/projects", {"name": "P", "labels": []}, "The labels must number at least 1."),
        ("{project}", {"rates": {"base_cents": 10**6}}, "The base pay must be at most 1,000.00."),
        ("{project}", {"rates": {"label_cents": {"a_b": -1}}}, "A label's bonus must be at least 0.00."),
        ("{video}/imports?use=start&label=x", None, "Each line of labels must look like Pedestrian=person."),
        (
            "{project}/videos?name=a&segment_seconds=1",
            None,
            "The overlap may be at most a third of the segment's length.",
        ),
    ],
)
def test_a_refusal_has_a_message_without_field_names(site, path, body, message):
    url = path.format(
        project=f"/api/projects/{site.video['project_id']}", video=f"/api/videos/{site.video['id']}"
    )
    reply = site.operator().request("PATCH" if path == "{project}" else "POST", url, json=body)
    assert reply.json()["message"] == message
