"""Sets up a project on a real server, and opens the editor on it as a worker or an operator."""

from uuid import uuid4

from keytrack import formats
from tests import videos
from tests.editor.page import EditorPage
from tests.support.browser import PLAIN_HOST
from tests.support.server import upload

FRAMES = 60
SIZE = (320, 192)
FREE = {"mode": "free"}
FIXED = {"mode": "fixed", "interval": 20}


def square(frame):
    """The box of the test clip's moving square on a frame, in source pixels."""
    return list(videos.square(frame, *SIZE))


def frames_of(entries):
    return [entry["frame"] for entry in entries]


def changes(timeline):
    return [(change["frame"], change["value"]) for change in timeline]


class EditorHarness:
    """Every page is served over plain HTTP from a name that is not localhost."""

    def __init__(self, server, browser, clip, stack):
        self.server, self.page_errors = server, []
        self.confirms_leaving = True  # the answer to "Leave this page?"
        self.operator = stack.enter_context(server.operator())
        self._browser, self._clip, self._stack = browser, clip, stack

    def project(self, schedule=FREE, file=None, cutting=None, publish=True, **settings):
        self.video, self.segments = upload(
            self.operator, file or self._clip, {"schedule": schedule, **settings}, publish, **(cutting or {})
        )
        self.project_url = f"/api/projects/{self.video['project_id']}"
        return self

    def computer(self):
        """A browser context, which shares no storage with the others."""
        return self._stack.enter_context(self._browser.new_context(viewport={"width": 1280, "height": 720}))

    def tab(self, computer=None):
        page = (computer or self.computer()).new_page()
        page.on("pageerror", lambda error: self.page_errors.append(error))
        page.on(
            "console", lambda line: "Content Security" in line.text and self.page_errors.append(line.text)
        )
        page.on("dialog", lambda dialog: dialog.accept() if self.confirms_leaving else dialog.dismiss())
        return EditorPage(page, self.video["width"], self.video["height"])

    def link(self, fragment):
        return f"{self.server.url.replace('127.0.0.1', PLAIN_HOST)}/work#{fragment}"

    def invitation(self):
        secret = self.operator.post(f"{self.project_url}/invitations", json={}).json()["secret"]
        return self.link(f"invitation={secret}")

    def as_worker(self):
        editor = self.tab()
        with editor.page.expect_response("**/api/work") as reply:
            editor.join(self.invitation(), f"Worker {uuid4().hex[:8]}")
        token = reply.value.request.headers["authorization"].removeprefix("Bearer ")
        self._holder = self._stack.enter_context(self.server.client(token))
        self.job_url = f"/api/jobs/{reply.value.json()['id']}"
        return editor

    def colleague(self):
        """The token of a new operator."""
        return self.server.add_operator(f"colleague {uuid4().hex[:8]}")

    def as_operator(self, tracks=(), segment=0, more="", token=None):
        """Opens a segment's editor, after saving `tracks` in its job. `more` is added to the URL."""
        link, computer = self.operator_link(tracks, segment, token), self.computer()
        computer.add_init_script(f"localStorage['keytrack.operator'] ??= {token or self.server.token!r}")
        return self.tab(computer).open(link + more)

    def operator_link(self, tracks=(), segment=0, token=None):
        """Saves `tracks` in an operator's job on a segment. A track that names no label gets the first."""
        segment, token = self.segments[segment]["id"], token or self.server.token
        self._holder = self._stack.enter_context(self.server.client(token))
        job = self._holder.post(f"/api/segments/{segment}/job").raise_for_status().json()
        self.job_url = f"/api/jobs/{job['id']}"
        if tracks:
            put = [{"label": job["labels"][0]["id"], **track} for track in tracks]
            edit = {"revision": job["revision"], "put": put}
            self._holder.patch(f"{self.job_url}/tracks", json=edit).raise_for_status()
        return self.link(f"segment={segment}")

    def job(self):
        return self._holder.get(self.job_url).raise_for_status().json()

    def exported(self, folder):
        """The video's tracks as a JSON export has them now."""
        reply = self.operator.post(f"/api/videos/{self.video['id']}/exports", json={"format": "json"})
        url, file = reply.raise_for_status().headers["location"], folder / "export.json"
        self.operator.get(url, params={"wait": 60})
        file.write_bytes(self.operator.get(f"{url}/file").raise_for_status().content)
        return formats.read(file)[0].tracks

    def paths(self):
        return self._holder.get(f"{self.job_url}/paths").json()["paths"]

    def saved(self, editor):
        """The server's tracks, once the editor says that it has them all."""
        editor.expect_saved()
        return self.job()["tracks"]


def track_on_square(number, *frames, **rest):
    return {"id": str(number), "keys": [{"frame": frame, "box": square(frame)} for frame in frames], **rest}


def stationary_track(number, box, **rest):
    return {"id": str(number), "keys": [{"frame": 0, "box": box}], **rest}
