"""A paid worker's side of the crowd: checks, practice, pay, and markets."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.editor.harness import EditorHarness, square, track_on_square
from tests.support.markets import STAND_INS
from tests.support.server import eventually, running

HALVES = {"segment_seconds": 1, "overlap_seconds": 0.1}
RATES = {"base_cents": 150, "object_cents": 21, "paid_objects": 2}
CROWD = {"budget_cents": 10_000}
ELSEWHERE = [[150, 120, 210, 170], [230, 120, 290, 170]]


def with_gold(harness, practice):
    harness.project(cutting=HALVES, publish=False)
    harness.as_operator([track_on_square(1, 0, 25)]).submit()
    gold = f"/api/segments/{harness.segments[0]['id']}/gold"
    harness.operator.put(gold, json={"practice": practice}).raise_for_status()
    publication = {"action": "publish", "without_gold": practice}
    harness.operator.post(f"{harness.project_url}/publication", json=publication).raise_for_status()
    return harness.as_worker()


def test_work_that_fails_its_check_is_kept_and_can_be_mended(harness):
    editor = with_gold(harness, practice=False)
    remarks = editor.page.get_by_role("status", name="Remarks")
    editor.draw(ELSEWHERE[0])
    editor.press("Control+Enter")
    expect(remarks).not_to_be_empty()
    editor.page.reload()
    expect(remarks).to_have_text(harness.job()["advice"])

    editor.select("Person 1")
    editor.fit(square(0))
    editor.submit()
    expect(editor.guide).to_contain_text(harness.job()["thanks"])
    expect(remarks).to_be_empty()


def test_practice_shows_its_answer_and_leaves_the_real_job_in_hand(harness):
    editor = with_gold(harness, practice=True)
    editor.draw(ELSEWHERE[0])
    editor.expect_saved()
    editor.press("i")
    expect(editor.page.get_by_role("dialog")).to_contain_text("Work is checked before it is accepted")
    editor.click("Practise on a clip first")
    answer = editor.page.get_by_label("Show the answer")
    expect(answer).to_be_checked()
    expect(editor.objects).to_have_count(0)

    editor.seek(20)
    x, y = map(round, editor.on_screen(square(20)[2] - 5, square(20)[1] + 5))
    shown = editor.screenshot()[y, x, 0]
    answer.uncheck()
    assert shown > editor.screenshot()[y, x, 0] + 15
    editor.click("Back to my job")
    expect(editor.objects).to_have_count(1)


def test_a_worker_is_told_when_the_budget_is_low_and_when_it_stops_them(harness, tmp_path):
    rates = {"base_cents": 10, "object_cents": 20, "paid_objects": 2}
    editor = harness.project(cutting=HALVES, rates=rates, crowd={"budget_cents": 65}).as_worker()
    page = editor.page
    editor.draw(square(0))
    editor.submit()
    for budget, text in ((59, "The budget does not cover another job now"), (65, "only $0.35 is certain")):
        harness.operator.patch(
            harness.project_url, json={"crowd": {"budget_cents": budget}}
        ).raise_for_status()
        page.reload()
        expect(page.get_by_text(text)).to_be_visible()
        page.screenshot(path=tmp_path / f"budget-{budget}.png")


def test_the_cap_a_donation_and_earnings(harness):
    editor = harness.project(rates=RATES, crowd={**CROWD, "charity": "A food bank"}).as_worker()
    page = editor.page
    remarks = page.get_by_role("status", name="Remarks")
    editor.draw(square(0))
    editor.expect_saved()
    expect(remarks).to_be_empty()
    editor.draw(ELSEWHERE[0])
    expect(remarks).to_contain_text("more than 2 objects in a job is held for review")
    editor.draw(ELSEWHERE[1])
    expect(page.get_by_role("status", name="Pay so far")).to_have_text(
        "$1.92 so far, 3 objects, and $0.21 held"
    )

    editor.press("Control+Enter")
    expect(page.get_by_role("dialog")).to_contain_text("A food bank")
    editor.press("Escape")
    editor.expect_step("find")
    editor.press("Control+Enter")
    editor.click("Give $0.96")
    editor.expect_step("accepted")

    editor.click("Earnings")
    earnings = page.get_by_label("Your earnings").locator("dd")
    expect(earnings).to_contain_text(["1", "$0.96", "$0.00", "$0.21", "$0.96"])
    editor.click("Close")
    editor.click("Next job")
    expect(page.get_by_role("heading")).to_have_text("No jobs are left")
    expect(earnings).to_contain_text(["$0.96"])


def test_a_reviewer_s_link_opens_at_its_frame(harness):
    editor = harness.project().as_operator(more="&frame=37")
    expect(editor.stage).to_have_attribute("data-frame", "37")


@pytest.fixture(scope="module")
def markets(tmp_path_factory):
    """A server whose public address is a reserved name, which nothing looks up, and both stand-ins."""
    env = {"KEYTRACK_PUBLIC_URL": "https://keytrack.test", "KEYTRACK_MARKET_POLL_SECONDS": "0.3"}
    with ExitStack() as stack:
        sites = {name: stack.enter_context(stand_in()) for name, stand_in in STAND_INS.items()}
        for site in sites.values():
            env |= site.env
        server = stack.enter_context(running(tmp_path_factory.mktemp("markets"), env=env))
        yield server, sites


@pytest.mark.parametrize("name", STAND_INS)
def test_a_market_s_worker_is_let_in_handed_in_and_paid(markets, browser, clip, name):
    server, site = markets[0], markets[1][name]

    def local(url):
        return url.replace("https://keytrack.test", server.url)

    with ExitStack() as stack:
        harness = EditorHarness(server, browser, clip, stack)
        harness.project(
            rates=RATES, crowd={**CROWD, "market": name, "live": True}, instructions="Squares only."
        )
        worker = site.worker_id(1)
        [offer] = eventually(lambda: site.open_to(worker))
        editor = harness.tab()
        page = editor.page
        page.context.add_cookies([{"name": "worker", "value": worker, "url": site.url}])
        if name == "mturk":
            page.goto(local(site.preview_url(offer)))
            for text in ("Squares only.", "$1.50", "$0.21", "Accept the task to begin"):
                expect(page.get_by_role("main")).to_contain_text(text)

        editor.open(local(site.accept(offer, worker).url))
        editor.click("Got it")
        editor.draw(square(0))
        editor.press("Control+Enter")
        page.wait_for_url(f"{site.url}/**")
        eventually(lambda: sum(payment.cents for payment in site.payments) == 171)
        assert harness.page_errors == []
