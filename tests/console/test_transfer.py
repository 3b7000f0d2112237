"""Importing and exporting in the console, with every service running."""

from zipfile import ZipFile

from playwright.sync_api import expect

from tests.support.server import running, upload
from tests.videos import coded_video, square


def test_a_vatic_dump_becomes_a_training_set(console, tmp_path):
    page, click, look = console.page, console.click, console.look
    coded_video(tmp_path / "clip.mp4")
    rows = (f'0 {" ".join(map(str, square(frame)))} {frame} 0 0 0 "Walker"\n' for frame in range(90))
    (tmp_path / "dump.txt").write_text("".join(rows))
    with running(tmp_path) as server:
        cutting = {"segment_seconds": 1.5, "overlap_seconds": 0.3}
        video, segments = upload(server.operator(), tmp_path / "clip.mp4", publish=False, **cutting)
        console.sign_in(f"{server.url}/#/videos/{video['id']}")

        click("Import a file")
        page.locator("input[type=file]").set_input_files(tmp_path / "dump.txt")
        page.get_by_label("Use it as").select_option("finished")
        click("Import")
        expect(page.get_by_role("alert")).to_contain_text("no label for 'Walker'")
        look("1-refused")
        page.locator("[name=labels]").fill("Walker=Person")
        click("Import")
        expect(page.get_by_text(f"{len(segments)} of {len(segments)} segments finished")).to_be_visible()
        expect(page.get_by_text("1 track,")).to_be_visible()
        with page.expect_download() as download:
            click("Download tracks")
        assert len(download.value.path().read_text().splitlines()) == 90
        look("2-video")

        page.goto(f"{server.url}/#/projects/{video['project_id']}/export")
        expect(page.get_by_text("Export all videos")).to_be_visible()
        page.get_by_label("Format").select_option("yolo")
        page.get_by_label("One frame in").fill("10")
        with page.expect_download() as download:
            click("Download tracks")
        look("3-project")
        assert download.value.suggested_filename == "Test.zip"
        assert sum(name.endswith(".jpg") for name in ZipFile(download.value.path()).namelist()) == 9
        click("Discard")
        expect(page.get_by_text("Test.zip")).to_have_count(0)
