"""A paid campaign whose simulated people carry on through whatever befalls the server."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np

from tests.support.gateway import track
from tests.support.server import eventually

PATIENCE = 900
WORKERS = 3
PROJECT = {
    "name": "FaultCampaign",
    "labels": [{"name": "Vehicle"}],
    "rates": {"base_cents": 7, "object_cents": 3},
    "crowd": {"budget_cents": 100_000},
}


class Stubborn:
    """Sends a request again until it is answered, as the editor does."""

    def __init__(self, client):
        self._client = client

    def __call__(self, method, url, also=(), **options):
        def attempt():
            try:
                reply = self._client.request(method, url, **options)
            except httpx.TransportError:
                return None
            return None if reply.status_code in (429, 503) else reply

        reply = eventually(attempt, PATIENCE)
        assert reply.is_success or reply.status_code in also, (method, url, reply.status_code, reply.text)
        return reply

    def get(self, url, until=lambda _: True):
        return eventually(lambda: until(found := self("GET", url).json()) and [found], PATIENCE)[0]


class FaultCampaign:
    def __init__(self, server, scene, pause=0.0):
        """`pause` is the time between a worker's edits."""
        self.server, self.truths, self.pause = server, scene.truth(), pause
        self.operator = Stubborn(server.operator())
        self.earned, self.lost_edits = {}, 0

    def create(self):
        """Not safe to repeat, so done before the trouble starts."""
        self.operator("POST", "/api/projects", json=PROJECT)

    @property
    def project(self):
        return f"/api/projects/{self.operator.get('/api/projects')[0]['id']}"

    @property
    def video(self):
        return f"/api/videos/{self.operator.get(f'{self.project}/videos')[0]['id']}"

    def ingest(self, file):
        cutting = {"name": file.name, "segment_seconds": 1.5, "overlap_seconds": 0.3}
        self.operator("POST", f"{self.project}/videos", params=cutting, content=file.read_bytes())
        video = self.operator.get(self.video, lambda video: video["state"] in ("ready", "failed"))
        assert video["state"] == "ready", video["error"]
        return [(each["first_frame"], each["frames"]) for each in self.operator.get(f"{self.video}/segments")]

    def label_and_pay(self):
        segments = self.operator.get(f"{self.video}/segments")
        # Workers are not told where they are, so these simulated ones know the pictures by heart.
        self._starts = {
            self.operator("GET", f"/api/segments/{each['id']}/media").content: each["first_frame"]
            for each in segments
        }
        gold = f"/api/segments/{segments[0]['id']}"
        self._annotate(self.operator, self.operator("POST", f"{gold}/job").json())
        self.operator("PUT", f"{gold}/gold", json={})
        self.operator("POST", f"{self.project}/publication", json={"action": "publish"})
        invitation = self.operator("POST", f"{self.project}/invitations", json={}).json()["secret"]
        with ThreadPoolExecutor(WORKERS) as crowd:
            list(crowd.map(self._work, [invitation] * WORKERS))
        self.operator("POST", f"{self.project}/payouts", also=(409,))
        for payout in self.operator.get(f"{self.project}/payouts"):
            self.operator("POST", f"/api/payouts/{payout['id']}/paid")
        return self.operator.get(f"{self.project}/crowd", lambda status: not status["totals"]["owed_cents"])

    def paid_cents(self):
        return sum(
            line["cents"]
            for line in self.operator.get(f"{self.project}/ledger?limit=10000")
            if line["event"] == "paid"
        )

    def export(self):
        """Without the ids, which go by the order in which segments were finished."""
        export = self.operator("POST", f"{self.video}/exports", json={"format": "json"}).json()["id"]
        view = self.operator.get(f"/api/exports/{export}?wait=5", lambda view: view["state"] != "writing")
        assert (view["state"], view["gaps"]) == ("ready", []), view
        return sorted(
            repr(one | {"id": 0}) for one in self.operator.get(f"/api/exports/{export}/file")["tracks"]
        )

    def _work(self, invitation):
        joined = Stubborn(self.server.client())(
            "POST", "/api/workers", json={"invitation": invitation, "name": "Simulated"}
        )
        worker = Stubborn(self.server.client(joined.json()["token"]))
        deadline = time.monotonic() + PATIENCE
        while (status := self.operator.get(f"{self.project}/crowd"))["finished"] < status["segments"]:
            assert time.monotonic() < deadline, f"stuck at {status}"
            if (reply := worker("POST", "/api/work")).content:
                job = self._annotate(worker, reply.json())
                self.earned[job["id"]] = job["pay"]["cents"]
            else:
                time.sleep(0.5)

    def _annotate(self, person, job):
        url, drawn = f"/api/jobs/{job['id']}", []
        start = self._starts[person("GET", job["media_url"]).content]
        for truth in self.truths:
            boxes = truth.boxes[start : start + job["frames"]]
            if np.isfinite(boxes).all():
                keys = [
                    (frame, boxes[frame].tolist())
                    for frame in (*range(0, len(boxes) - 1, 15), len(boxes) - 1)
                ]
                drawn.append(track(f"t{truth.id}", "vehicle", keys))
                person("PATCH", f"{url}/tracks", json={"revision": len(drawn) - 1, "put": drawn[-1:]})
                time.sleep(self.pause)
                self.lost_edits += person.get(url)["tracks"] != drawn
        paths = person.get(f"{url}/paths?wait=5", lambda paths: not paths["pending"])
        person("POST", f"{url}/submission", json={"revision": paths["revision"], "paths": paths["current"]})
        job = person.get(f"{url}?wait=5", lambda job: job["state"] != "checking")
        assert job["state"] == "accepted"
        return job


def kill_until(done, server, name, seed, least, pause):
    """SIGKILLs one process and starts it again, until `done` is set and at least `least` times."""
    chance, kills = random.Random(seed), 0
    while kills < least or not done.is_set():
        time.sleep(chance.uniform(0, pause))
        server.kill(name)
        server.restart(name)
        kills += 1
    return kills
