"""Tries each limit from both sides, against a `keytrack serve` whose processes may have 2 GB each."""

import argparse
import json
import resource
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx

from benchmarks.limits import inputs
from benchmarks.report import Report
from benchmarks.resources import measuring, megabytes
from keytrack.client.sources import file_chunks
from tests.support.server import eventually, running, upload
from tests.videos import coded_video

CAP = 2 * 10**9
UPLOAD = 10**9  # In place of the default, which would not fit on the disk.
REFUSAL_SECONDS, STALL_SECONDS, PATIENCE = 3, 1, 120
JSON = {"Content-Type": "application/json"}


class Trial(NamedTuple):
    name: str
    send: Callable[[], str]  # Returns the cause of the refusal, or "".
    cause: str = ""  # Empty for what must be taken.
    is_refused_early: bool = True  # Whether the server can tell early.


class Caller:
    """Makes each input first, so that only the server's part is timed."""

    def __init__(self, operator: httpx.Client, folder: Path) -> None:
        self._http = operator
        video, segments = upload(operator, coded_video(folder / "clip.mp4", 1200))
        self.project, self.video = f"/api/projects/{video['project_id']}", f"/api/videos/{video['id']}"
        opened = (operator.post(f"/api/segments/{segment['id']}/job").json() for segment in segments)
        self.jobs = [f"/api/jobs/{job['id']}" for job in opened]

    def request(self, method: str, url: str, body: object = None) -> Callable[[], str]:
        content = json.dumps(body, separators=(",", ":")) if isinstance(body, dict) else body

        def send() -> str:
            reply = self._http.request(method, url, content=content, headers=JSON)
            assert not reply.is_server_error, reply.text
            return "" if reply.is_success else reply.json()["detail"]

        return send

    def announce(self, url: str, size: int) -> str:
        """Sends only the headers, with `Expect: 100-continue` as curl does. Returns the refusal."""
        with closing(HTTPConnection(self._http.base_url.netloc.decode())) as connection:
            asking = {"Content-Length": size, "Expect": "100-continue"}
            connection.request("POST", url, headers={**self._http.headers, **asking})
            return json.load(connection.getresponse())["detail"]

    def submit(self, job: str) -> str:
        paths = eventually(lambda: not (p := self._http.get(f"{job}/paths?wait=60").json())["pending"] and p)
        seen = {"revision": paths["revision"], "paths": paths["current"]}
        self._http.post(f"{job}/submission", json=seen).raise_for_status()
        assert self._http.get(f"{job}?wait=60").json()["state"] == "accepted"
        return ""

    def add(self, file: Path, **options: object) -> Callable[[], str]:
        """Uploads a video. The result waits until it has failed or has its first segment."""
        return self._file(f"{self.project}/videos", file, {"name": file.name, **options})

    def import_(self, file: Path) -> Callable[[], str]:
        return self._file(f"{self.video}/imports", file, {"use": "start", "label": "1=Person"})

    def _file(self, url: str, file: Path, query: dict) -> Callable[[], str]:
        """Uploads the file now, so that only the wait for its result is timed."""
        reply = self._http.post(url, params=query, content=file_chunks(file)).raise_for_status()
        place = httpx.URL(reply.headers["location"]).path

        def send() -> str:
            view = eventually(
                lambda: ((v := self._http.get(place).json())["error"] or v["segments"]) and v, PATIENCE
            )
            self._http.delete(place).raise_for_status()
            return view["error"] or ""

        return send


def bodies(caller: Caller, folder: Path) -> Iterator[Trial]:
    def full(method: str, url: str, size: int, *shape: str) -> Callable[[], str]:
        return caller.request(method, url, inputs.filled(*shape, size))

    fields, lists, save = ("{", '"#":0', "}"), ("[", "[]", "]"), f"{caller.jobs[0]}/tracks"
    keys = ('{"revision":0,"put":[{"id":"a","label":"person","keys":[', "{}", "]}]}")
    for name, method, url, size in (
        ("sign-in", "POST", "/api/sessions", 100_000),
        ("project", "POST", "/api/projects", 1_000_000),
        ("save", "PATCH", save, 4_000_000),
    ):
        yield Trial(f"{name}, a byte over", full(method, url, size + 1, *fields), f"{size:,} bytes")
        yield Trial(f"{name}, full of unknown fields", full(method, url, size, *fields), "ield")
        yield Trial(f"{name}, full of empty lists", full(method, url, size, *lists), "valid dictionary")
    yield Trial("save, full of faulty keys", full("PATCH", save, 4_000_000, *keys), "Field required")
    send = f"{caller.project}/videos?name=zeros"
    yield Trial("upload of 1 GB", caller.request("POST", send, inputs.zeros(UPLOAD)))
    over = caller.request("POST", send, inputs.zeros(UPLOAD + 1))
    yield Trial("upload of unstated length, a byte over", over, "1,000,000,000", is_refused_early=False)
    yield Trial("upload that states a byte over", lambda: caller.announce(send, UPLOAD + 1), "1,000,000,000")


def projects(caller: Caller, folder: Path) -> Iterator[Trial]:
    def labels(count: int, attributes: int) -> Callable[[], str]:
        flags = [{"name": f"a{n}"} for n in range(attributes)]
        specs = [{"name": f"l{n}", "attributes": flags} for n in range(count)]
        return caller.request("POST", "/api/projects", {"name": "Many", "labels": specs})

    yield Trial("1,000 labels of 50 attributes", labels(1000, 50))
    yield Trial("1,001 labels", labels(1001, 0), "at most 1000")
    yield Trial("51 attributes", labels(1, 51), "at most 50")


def jobs(caller: Caller, folder: Path) -> Iterator[Trial]:
    def save(job: str, revision: int, *size: int) -> Callable[[], str]:
        tracks = inputs.tracks(*size, prefix=f"r{revision}-")
        return caller.request("PATCH", f"{job}/tracks", {"revision": revision, "put": tracks})

    def paths(job: str) -> Callable[[], str]:
        return lambda: caller.submit(job)

    many, dense = caller.jobs[1:3]
    yield Trial("501 tracks at once", save(many, 0, 501, 1, 1), "at most 500")
    yield Trial("500 tracks of a second", save(many, 0, 500, 2, 30))
    yield Trial("a track more", save(many, 1, 1, 1, 1), "500 tracks")
    yield Trial("their paths, and submitting", paths(many))
    yield Trial("3.8 MB of keys: 290 tracks of 299", save(dense, 0, 290, 299, 299))
    yield Trial("20 such tracks more", save(dense, 1, 20, 299, 299), "4,000,000 bytes")
    yield Trial("opening that job", caller.request("GET", dense))
    yield Trial("its paths, and submitting", paths(dense))


def videos(caller: Caller, folder: Path) -> Iterator[Trial]:
    def wide(width: int, height: int) -> Callable[[], str]:
        return caller.add(inputs.wide_video(folder / f"{width}.mp4", width, height))

    yield Trial("8000x8000", wide(8000, 8000))
    yield Trial("8002x8000", wide(8002, 8000), "64 megapixels")
    yield Trial("16384x64", wide(16_384, 64))
    (folder / "wide.y4m").write_bytes(b"YUV4MPEG2 W16386 H2 F30:1 C420\nFRAME\n" + bytes(16_386 * 3))
    yield Trial("16386x2", caller.add(folder / "wide.y4m"), "16384 pixels a side")
    yield Trial("10,000,000 frames", caller.add(inputs.long_video(folder / "long.mov", 10**7)))
    yield Trial("a frame more", caller.add(inputs.long_video(folder / "longer.mov", 10**7 + 1)), "10,000,000")


def zips(caller: Caller, folder: Path) -> Iterator[Trial]:
    def swelling(members: int, size: int) -> Callable[[], str]:
        return caller.add(inputs.zip_bomb(folder / "swelling.zip", members, size))

    yield Trial("zip of 1,000,000 images", caller.add(inputs.many_images(folder / "many.zip", 10**6)))
    more = inputs.many_images(folder / "many.zip", 10**6 + 1)
    yield Trial("an image more", caller.add(more), "the limit is 1,000,000")
    yield Trial("the same zip, imported", caller.import_(more), "the limit is 1,000,000")
    yield Trial("an image of 256 MiB", swelling(1, 2**28))
    yield Trial("an image, a byte over", swelling(1, 2**28 + 1), "256 MiB")
    yield Trial("zip that swells to over 1 GiB", swelling(5, 2**28), "times its own size")


def imports(caller: Caller, folder: Path) -> Iterator[Trial]:
    url = f"{caller.video}/imports?use=start"
    yield Trial("import that states a byte over", lambda: caller.announce(url, 500_000_001), "500,000,000")
    swelling = inputs.zip_bomb(folder / "rows.zip", 1, 500_000_001, ".txt")
    yield Trial("import that swells to a byte over", caller.import_(swelling), "500 MB")
    # Too long for this video, which shows only once all of it has been read.
    for size in (200, 500):
        long = caller.import_(inputs.mot_rows(folder / "rows.txt", size * 10**6))
        yield Trial(f"import of {size} MB", long, "frame", is_refused_early=False)


PARTS = {part.__name__: part for part in (bodies, projects, jobs, videos, zips, imports)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    asked, report = parser.parse_args(), Report("Limits")
    with (
        TemporaryDirectory() as name,
        running(Path(name), env={"KEYTRACK_LARGEST_UPLOAD": str(UPLOAD)}) as server,
    ):
        server.wait_until_ready()
        pid, other, caller = (
            server.processes["api"].popen.pid,
            server.client(),
            Caller(server.operator(), Path(name)),
        )
        resource.prlimit(pid, resource.RLIMIT_DATA, (CAP, CAP))
        for trial in (trial for part in asked.only for trial in PARTS[part](caller, Path(name))):
            before = megabytes(pid)
            with measuring(pid, lambda: other.get("/healthz")) as cost:
                said = trial.send()
            print(f"{trial.name}: {cost}: {said or 'taken'}", file=sys.stderr)
            assert trial.cause in said and bool(said) == bool(trial.cause)
            if trial.cause and trial.is_refused_early:
                report.at_most(f"{trial.name}: refused in", cost.seconds, REFUSAL_SECONDS, "s")
            else:
                report.note(f"{trial.name}: {'refused' if said else 'taken'} in", cost.seconds, "s")
            report.at_most(
                f"  with {cost.megabytes - before:,.0f} MB more, while others wait",
                cost.longest_probe,
                STALL_SECONDS,
                "s",
            )
    report.finish()


main()
