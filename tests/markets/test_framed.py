"""Mechanical Turk shows the editor in a frame on its own site."""

import html

from playwright.sync_api import expect

from tests import videos
from tests.console.conftest import Console
from tests.editor.page import EditorPage
from tests.support.browser import PLAIN_HOST
from tests.support.markets import MTurkStandIn
from tests.support.server import eventually, running, upload

PUBLIC = "https://keytrack.example"
PROJECT = {
    "rates": {"base_cents": 50, "object_cents": 7},
    "crowd": {"market": "mturk", "live": True, "budget_cents": 1000},
}


def test_a_hit_is_previewed_done_and_handed_in_inside_the_frame(tmp_path, browser):
    settings = {"KEYTRACK_PUBLIC_URL": PUBLIC, "KEYTRACK_MARKET_POLL_SECONDS": "0.3"}
    with (
        MTurkStandIn(lag=1) as site,
        running(tmp_path, env=settings | site.env) as server,
        browser.new_context(viewport={"width": 1280, "height": 800}) as context,
    ):
        video, _ = upload(
            server.operator(), videos.coded_video(tmp_path / "square.mp4", 20, 160, 96), PROJECT
        )
        worker, page = site.worker_id(1), context.new_page()
        (hit,) = eventually(lambda: site.open_to(worker))

        def show(url):
            """Under another host name than the market's, so that the browser takes it for a third party."""
            source = url.replace(PUBLIC, server.url.replace("127.0.0.1", PLAIN_HOST))
            site.page = f'<iframe name="hit" src="{html.escape(source)}" width="1240" height="760"></iframe>'
            page.goto(site.url)
            return EditorPage(page, 160, 96, page.frame("hit"))

        expect(show(site.preview_url(hit)).view.get_by_role("main")).to_contain_text("Accept the task")
        entry = site.accept(hit, worker).url
        editor = show(entry.replace("turkSubmitTo=", "turkSubmitTo=%2Felsewhere%3F")).wait_until_still()
        editor.click("Got it")
        editor.draw(videos.square(0, 160, 96))
        editor.view.get_by_role("banner").get_by_role("button", name="submit").click()
        while editor.wait_for_question() != "submit":
            editor.press("Enter")
        editor.page.keyboard.press("Control+Enter")
        editor.view.wait_for_url(f"{site.url}/mturk/externalSubmit")
        assert page.url == f"{site.url}/"
        eventually(lambda: len(site.payments) == 2)
        assert [(each.worker, each.cents, each.fee) for each in site.payments] == [
            (worker, 50, 10),
            (worker, 7, 1),
        ]

        console = Console(page, tmp_path)
        console.sign_in(f"{server.url}/#/projects/{video['project_id']}/workers")
        console.submit_dialog("Message", "Send", subject="Thanks", text="Fine work.")
        console.screenshot("message")
        ((to, text),) = eventually(lambda: site.messages)
        assert (to, "Fine work." in text) == (worker, True)
