"""An operator runs a paid campaign from the console, while simulated workers use the REST API."""

from playwright.sync_api import expect

from keytrack_tracker.demo.scene import Scene
from tests.support.gateway import track
from tests.support.server import annotate, eventually, running, upload

TRUTH = [track("a", keys=[(0, (10, 60, 60, 110))]), track("b", keys=[(0, (200, 20, 260, 80))])]


def test_from_gold_to_payout(console, tmp_path):
    page, click, screenshot = console.page, console.click, console.screenshot
    Scene(width=320, height=180, frames=180).write(tmp_path / "clip.mp4")
    with running(tmp_path) as server:
        operator = server.operator()
        video, segments = upload(
            operator, tmp_path / "clip.mp4", publish=False, segment_seconds=1.5, overlap_seconds=0.3
        )
        annotate(operator, operator.post(f"/api/segments/{segments[0]['id']}/job").json(), TRUTH)

        console.sign_in(f"{server.url}/#/videos/{video['id']}")
        page.get_by_label("Use of segment 2").select_option("Gold")
        expect(page.get_by_role("alert")).to_contain_text("operator's own work")
        page.get_by_label("Use of segment 1").select_option("Gold")
        page.get_by_label("Use of segment 2").select_option("Excluded")
        click("It is not a cut")
        expect(page.get_by_text("No cut after all")).to_be_visible()
        page.wait_for_function("() => document.querySelector('.thumbnails img').naturalWidth > 0")
        screenshot("1-video")

        click("Test", "link")
        click("Money", "link")
        expect(page.get_by_label("Base pay per job (USD)")).to_have_value("0.00")
        project = f"/api/projects/{video['project_id']}"
        operator.patch(
            project, json={"crowd": {"expected_minutes": 4, "recheck_share": 0}}
        ).raise_for_status()
        for label, amount in (
            ("Base pay", "0.10"),
            ("Bonus per object", "0.29"),
            ("Most paid", "2"),
            ("Budget, with", "20"),
        ):
            page.get_by_label(label).fill(amount)
        click("Save")
        expect(page.get_by_role("status")).to_have_text("Saved")
        assert operator.get(project).json()["crowd"]["expected_minutes"] == 4
        click("Videos", "link")
        console.submit_dialog("Publish", "Publish")
        click("Workers", "link")
        console.submit_dialog("Invite workers", "Make link", note="Day shift")
        secret = page.get_by_label("Invitation link").input_value().split("=")[1]
        expect(page.get_by_text("It opens only on the computer")).to_be_visible()

        joined = server.client().post("/api/workers", json={"invitation": secret, "name": "<b>Simulated</b>"})
        worker = server.client(joined.json()["token"])
        annotate(worker, worker.post("/api/work").json(), TRUTH)
        annotate(
            worker, worker.post("/api/work").json(), [*TRUTH, track("c", keys=[(0, (90, 90, 150, 150))])]
        )

        joined = server.client().post(
            "/api/workers", json={"invitation": secret, "name": "Simulated quitter"}
        )
        quitter = server.client(joined.json()["token"])
        for _ in range(3):
            job = quitter.post("/api/work").json()
            quitter.post(
                f"/api/jobs/{job['id']}/return", json={"reason": "Too <i>dark</i>"}
            ).raise_for_status()
        operator.patch(project, json={"crowd": {"recheck_share": 0.1}}).raise_for_status()

        click("Gold", "link")
        expect(page.get_by_text("Gold is running low")).to_be_visible()
        expect(page.get_by_role("row", name="clip.mp4, segment 1")).to_contain_text("100%")
        screenshot("2-gold")
        click("Videos", "link")
        expect(page.get_by_text("Going by 1 job")).to_be_visible()
        screenshot("3-progress")
        click("Workers", "link")
        expect(page.get_by_role("row", name="<b>Simulated</b>")).to_contain_text("$1.36")
        flagged = page.get_by_role("row", name="Simulated quitter")
        expect(flagged).to_contain_text("Too <i>dark</i>")
        screenshot("4-workers")
        console.submit_dialog("Clear", "Clear")
        expect(flagged).to_contain_text("left the test")
        click("Sample")
        expect(page.locator(".contact-sheet path")).to_have_count(12)
        page.wait_for_function("() => [...document.querySelectorAll('video')].every((v) => v.readyState > 1)")
        screenshot("5-sheet")
        click("Close")
        expect(page.get_by_role("button", name="Message")).to_have_count(0)
        click("Pay extra")
        expect(page.get_by_label("For the job").locator("option")).to_have_count(2)
        page.get_by_label("Amount (USD)").fill("0.35")
        screenshot("5-extra")
        click("Pay")
        expect(page.get_by_role("row", name="<b>Simulated</b>")).to_contain_text("$1.71")
        console.submit_dialog("Block", "Block")
        expect(page.get_by_role("row", name="<b>Simulated</b>")).to_contain_text("blocked")

        click("Money", "link")
        expect(page.get_by_role("region", name="Waiting for you")).to_contain_text("$0.29 pay over the cap")
        screenshot("6-money")
        click("Release")
        expect(page.get_by_role("region", name="Waiting for you")).to_have_count(0)
        # As from a second tab. The page must show it, or the operator would pay the same people twice.
        operator.post(f"/api/projects/{video['project_id']}/payouts").raise_for_status()
        expect(page.get_by_role("region", name="Payouts")).to_contain_text("$2.00")
        click("New payout")
        expect(page.get_by_role("button", name="Download CSV")).to_have_count(1)
        with page.expect_download() as download:
            click("Download CSV")
        assert '"2.00"' in download.value.path().read_text()
        console.submit_dialog("Mark as paid", "Yes, mark as paid")
        eventually(lambda: worker.get("/api/earnings").json()["paid_cents"] == 200)
        assert operator.get(f"/api/videos/{video['id']}").json()["finished_segments"] == 1


def test_a_long_list_of_workers_comes_in_full_when_asked(console, tmp_path):
    with running(tmp_path) as server:
        operator, stranger = server.operator(), server.client()
        project = operator.post("/api/projects", json={"name": "Many", "labels": [{"name": "Car"}]}).json()
        secret = operator.post(f"/api/projects/{project['id']}/invitations", json={}).json()["secret"]
        for number in range(101):
            joining = {"invitation": secret, "name": f"Simulated {number}"}
            stranger.post("/api/workers", json=joining).raise_for_status()
        console.sign_in(f"{server.url}/#/projects/{project['id']}/workers")
        rows = console.page.get_by_role("row", name="Simulated")
        expect(rows).to_have_count(100)
        console.click("Show all 101")
        expect(rows).to_have_count(101)
