"""A lead runs an unpaid project with two workers, all through the screens."""

import re

from playwright.sync_api import expect

from tests.console.conftest import console  # noqa: F401
from tests.editor.conftest import clip, harness, home, server  # noqa: F401
from tests.editor.harness import square

THIRDS = {"segment_seconds": 0.8, "overlap_seconds": 0.1}
MONEY = re.compile(r"\$|\b(money|paid|unpaid|pay|earn\w*|owed|budget|cost)\b", re.IGNORECASE)


def test_a_team_from_invitations_to_figures(harness, console, tmp_path):  # noqa: F811
    harness.project(cutting=THIRDS, crowd={})
    page, click, url = console.page, console.click, harness.server.url
    project, video = (
        f"{url}/#/projects/{harness.video['project_id']}",
        f"{url}/#/videos/{harness.video['id']}",
    )

    def look(shown, name):
        assert not MONEY.search(shown.locator("body").inner_text())
        shown.screenshot(path=tmp_path / f"{name}.png", full_page=True)

    def assign(button, person, **fields):
        click(button)
        page.get_by_label("To whom?").select_option(label=person)
        for name, text in fields.items():
            page.locator(f"[name={name}]").fill(text)
        click(button)
        expect(page.get_by_role("dialog")).to_have_count(0)

    console.sign_in(f"{project}/workers")
    console.submit_dialog("Invite workers", "Make link", note="Interns", seats="2")
    open_link = page.get_by_label("Invitation link").input_value()
    console.submit_dialog("Invite a person", "Make link", name="Ann")
    anns_link = page.get_by_label("personal link").input_value()

    bo = harness.tab()
    bo.page.goto(open_link)
    bo.page.get_by_label("Your name").fill("ann")
    bo.click("Start")
    expect(bo.page.get_by_role("alert")).to_contain_text("has joined already")
    look(bo.page, "1-name-taken")
    page.goto(video)
    assign("Assign", "Ann (worker)", first="1", last="2")
    expect(page.get_by_text("Assigned to Ann")).to_have_count(2)
    look(page, "2-assigned")

    ann = harness.tab().open(anns_link)
    ann.click("Got it")
    ann.draw(square(0))
    ann.submit()
    ann.click("Next job")
    expect(ann.guide).not_to_have_attribute("data-step", "accepted")
    ann.wait_until_still().draw([200, 100, 260, 160])
    ann.expect_saved()

    bo.join(open_link, "Bo")
    bo.click("Signed in as Bo")
    bos_link = bo.page.get_by_label("Your personal link", exact=True).input_value()
    look(bo.page, "3-account")
    bo.click("Sign out")
    expect(bo.page.get_by_role("heading", name="You are signed out")).to_be_visible()
    assert "kt_" not in bo.page.evaluate("JSON.stringify([localStorage, location.href])")

    page.goto(f"{project}/people")
    assign("Move", "Bo (worker)")
    expect(page.get_by_role("status")).to_contain_text("Moved 1 job in hand")
    bo = harness.tab().open(bos_link)
    bo.click("Got it")
    bo.draw(square(40))
    bo.submit()
    bo.click("Next job")
    expect(bo.remarks).to_contain_text("Some boxes are here already")
    expect(bo.objects).to_have_count(1)
    bo.press("Control+Enter")
    bo.click("Submit unchecked")
    bo.expect_step("accepted")

    page.goto(f"{video}/review/0")
    click("Tracks")
    page.get_by_role("button", name="Person 1").click()
    click("Comments")
    console.submit_dialog("Comment on Person 1", "Pin it", text="<b>Tighter</b>, please.")
    expect(page.get_by_role("region", name="Comments")).to_contain_text("Box, frame 0")
    look(page, "4-review")

    ann.page.reload()
    ann.page.get_by_role("button", name="1 comment on your other work").click()
    comments = ann.page.get_by_role("region", name="Comments")
    expect(comments).to_contain_text("<b>Tighter</b>, please.")
    ann.click("Answer")
    ann.page.get_by_label("Your answer").fill("Send it back, and I will.")
    ann.click("Send")
    expect(comments).to_contain_text("Ann: Send it back")
    look(ann.page, "5-comment")
    console.submit_dialog("Send back", "Send back", note="See the comment.")
    ann.click("Go on working")
    expect(ann.remarks).to_contain_text("See the comment.")
    page.goto(f"{project}/people")
    expect(page.get_by_role("region", name="Open comments")).to_contain_text("Ann: Send it back")
    expect(page.get_by_role("row", name="Ann")).to_contain_text("100%")
    look(page, "6-people")
    with page.expect_download() as download:
        click("Download CSV")
    assert '"Bo","worker","2"' in download.value.path().read_text()
    page.get_by_label("To", exact=True).fill("2020-01-01")
    expect(page.get_by_text("Nobody has finished any work")).to_be_visible()
    ann.click("Resolve")
    expect(comments).to_contain_text("Reopen")
    look(ann.page, "7-sent-back")

    click("Workers", "link")
    page.get_by_role("row", name="Ann").get_by_role("button", name="Link").click()
    click("Make a new link")
    new_link = page.get_by_role("dialog").get_by_label("Personal link").input_value()
    look(page, "8-reissued")
    click("Close")
    ann.draw([200, 100, 260, 160])
    expect(ann.page.get_by_text("has been replaced or ended")).to_be_visible()
    expect(ann.page.get_by_role("heading", name="You have no access")).to_be_visible()
    ann.page.goto(new_link)
    expect(ann.objects).to_have_count(2)  # The edit that was refused is saved now.
    ann.expect_saved()

    page.get_by_role("row", name="Ann").get_by_role("button", name="Block").click()
    click("Block")
    expect(page.get_by_role("row", name="Ann")).to_contain_text("blocked")
    look(page, "9-workers")
    ann.wait_until_still().draw([20, 120, 60, 160])
    expect(ann.page.get_by_role("heading", name="You have no access")).to_be_visible()
    expect(ann.page.get_by_text("You can no longer work on this project.")).to_be_visible()
    look(ann.page, "10-blocked")
    click("Videos", "link")
    expect(page.get_by_role("region", name="Progress")).to_be_visible()
    look(page, "11-progress")
