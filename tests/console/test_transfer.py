"""Importing and exporting in the console, with every service running."""

from zipfile import ZipFile

from playwright.sync_api import expect

from tests.support.server import running, upload
from tests.videos import coded_video, square


def test_a_vatic_dump_becomes_a_training_set(console, tmp_path):
    page, click, screenshot = console.page, console.click, console.screenshot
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
        screenshot("1-refused")
        page.locator("[name=labels]").fill("Walker=Person")
        click("Import")
        expect(page.get_by_text(f"{len(segments)} of {len(segments)} segments finished")).to_be_visible()
        expect(page.get_by_text("1 track,")).to_be_visible()
        with page.expect_download() as download:
            click("Download tracks")
        assert len(download.value.path().read_text().splitlines()) == 90
        screenshot("2-video")

        page.goto(f"{server.url}/#/projects/{video['project_id']}/export")
        expect(page.get_by_text("Export all videos")).to_be_visible()
        page.get_by_label("Format").select_option("yolo")
        page.get_by_label("One frame in").fill("10")
        with page.expect_download() as download:
            click("Download tracks")
        screenshot("3-project")
        assert download.value.suggested_filename == "Test.zip"
        assert sum(name.endswith(".jpg") for name in ZipFile(download.value.path()).namelist()) == 9
        click("Discard")
        expect(page.get_by_text("Test.zip")).to_have_count(0)


def test_an_import_is_cancelled_or_withdrawn_and_gaps_are_named(console, tmp_path):
    page, click, screenshot = console.page, console.click, console.screenshot
    coded_video(tmp_path / "clip.mp4")
    (tmp_path / "some.txt").write_text("".join(f"{n + 1},7,{10 + n},20,30,40,1,1,1\n" for n in range(60)))

    def send():
        click("Import a file")
        page.locator("input[type=file]").set_input_files(tmp_path / "some.txt")
        page.get_by_label("Use it as").select_option("finished")
        click("Import")

    with running(tmp_path) as server:
        operator, cutting = server.operator(), {"segment_seconds": 1.5, "overlap_seconds": 0.3}
        video, segments = upload(operator, tmp_path / "clip.mp4", publish=False, **cutting)
        url, total = f"{server.url}/#/videos/{video['id']}", len(segments)
        console.sign_in(url)

        held = []
        page.route("**/imports?*", lambda route: held.append(route))
        with page.expect_request("**/imports?*"):
            send()
        click("Cancel")
        with page.expect_response(lambda reply: reply.request.method == "DELETE") as cancelled:
            held[0].continue_()
        page.unroute("**/imports?*")
        assert cancelled.value.ok and operator.get(f"/api/videos/{video['id']}/imports").json() == []
        expect(page.get_by_text(f"0 of {total} segments finished")).to_be_visible()

        send()
        expect(page.get_by_text(f"1 of {total} segments finished, 1 partly known")).to_be_visible()
        expect(
            page.get_by_text(f"Partly known: only frames {segments[1]['first_frame']}\N{EN DASH}59")
        ).to_be_visible()
        page.get_by_label("Use of segment 1").select_option("excluded")
        expect(page.get_by_text("Excluded: a gap in exports. Its work is kept")).to_be_visible()
        expect(page.get_by_text("finished, 1 partly known, 1 excluded")).to_contain_text("0 of")
        screenshot("1-gaps")

        click("Review", "link")
        expect(page.get_by_text("This segment is excluded")).to_be_visible()
        expect(page.get_by_text("· excluded")).to_be_visible()
        screenshot("2-review")
        page.goto(url)
        click("Withdraw")
        expect(page.get_by_text("The work that it brought to 2 segments leaves the result")).to_be_visible()
        screenshot("3-withdraw")
        click("Withdraw")
        expect(page.get_by_text("some.txt")).to_have_count(0)
        expect(page.get_by_text("partly known")).to_have_count(0)


def test_a_folder_of_detections_goes_to_the_videos_that_it_names(console, tmp_path):
    coded_video(tmp_path / "clip.mp4", 20)
    (labels := tmp_path / "found" / "labels").mkdir(parents=True)
    for frame in range(1, 21):
        (labels / f"clip_{frame}.txt").write_text("0 0.5 0.5 0.2 0.4 0.9")
    (tmp_path / "found" / "other.txt").write_text("1,-1,5,5,9,9")
    with running(tmp_path) as server:
        video, _ = upload(operator := server.operator(), tmp_path / "clip.mp4", publish=False)
        label = operator.get(f"/api/projects/{video['project_id']}").json()["labels"][0]["name"]
        console.sign_in(f"{server.url}/#/projects/{video['project_id']}")
        console.click("Import a folder")
        console.page.locator("input[webkitdirectory]").set_input_files(tmp_path / "found")
        console.page.get_by_label("Use it as").select_option("detections")
        console.page.locator("[name=labels]").fill(f"0={label}")
        console.page.get_by_text("Columns, frames and key frames").click()
        console.screenshot("1-form")
        console.click("Import")
        expect(console.page.get_by_text("No video has the name of other.txt")).to_be_visible()
        expect(console.page.get_by_text("Imported into 1 segment")).to_be_visible()
        console.screenshot("2-imported")
        assert operator.get(f"/api/videos/{video['id']}/imports").json()[0]["boxes"] == 20


def test_the_data_page_shows_the_set_and_mends_a_label(console, tmp_path):
    page, rows = console.page, "frame,id,x,y,w,h,label\n"
    rows += "".join(
        f"{n},{id},{30 * id + n / 2},20,20,{10 * id},Person\n" for n in range(90) for id in (1, 2, 3)
    )
    coded_video(tmp_path / "clip.mp4")
    with running(tmp_path) as server:
        operator, cutting = server.operator(), {"segment_seconds": 1.5, "overlap_seconds": 0.3}
        video, _ = upload(operator, tmp_path / "clip.mp4", publish=False, **cutting)
        url = f"/api/projects/{video['project_id']}"
        operator.patch(url, json={"labels": [*operator.get(url).json()["labels"], {"name": "Car"}]})
        sent = operator.post(f"/api/videos/{video['id']}/imports?use=finished", content=rows).json()
        assert operator.get(f"/api/imports/{sent['id']}?wait=60").json()["state"] == "ready"
        operator.post(f"/api/videos/{video['id']}/exports", json={"format": "mot"})
        console.sign_in(f"{server.url}/#/projects/{video['project_id']}/data")
        expect(page.get_by_text("Warning: no box has the label Car")).to_be_visible()
        expect(page.locator(".gallery .crop-view[aria-busy=false]")).to_have_count(3)
        page.get_by_label("Label of track 2 in clip.mp4").select_option("Car")
        expect(page.get_by_role("row", name="Car 1 1 1 90 72 18")).to_be_visible()
        console.screenshot("1-data")
        page.get_by_label("Side of clip.mp4").select_option("val")
        expect(page.get_by_text("the training set has no Person, Car")).to_be_visible()
        console.click("Export", "link")
        page.get_by_label("Format").select_option("yolo")
        expect(page.get_by_text("The work has changed since.")).to_be_visible()
        console.screenshot("2-export")
