"""Exports from four real services, one of which is stopped."""

from pathlib import Path

import pytest

from keytrack import formats
from tests.support.gateway import track
from tests.support.server import annotate, eventually, running, upload

NAME = "道" * 90 + ".mp4"
THINNEST = [track("thin", keys=[(0, (30, 30, 30.01, 30.01)), (19, (40, 30, 40.01, 90))])]


@pytest.fixture
def services(tmp_path, monkeypatch):
    with running(tmp_path / "served", "services") as server:
        monkeypatch.setenv("KEYTRACK_DATA", str(tmp_path / "served/data"))
        yield server


def test_with_turk_stopped_an_export_names_the_correction_that_it_lacks(keytrack, services, clip, tmp_path):
    operator = services.operator()
    video, (segment,) = upload(operator, clip(frames=20), publish=False, name=NAME)

    def open_job():
        return operator.post(f"/api/segments/{segment['id']}/job").json()

    def exported(line, code):
        result = keytrack(line, code)
        return len(formats.read(Path(result.out.strip()))[0].tracks), " ".join(result.err.split())

    annotate(operator, open_job(), THINNEST)
    assert exported(f"export {NAME}", 0)[0] == 1
    keytrack(f"export {NAME} --to mp4")

    services.processes["turk"].stop()
    url = f"/api/jobs/{open_job()['id']}"
    operator.patch(f"{url}/tracks", json={"revision": 0, "put": [track("missed")]}).raise_for_status()
    paths = eventually(lambda: not (p := operator.get(f"{url}/paths?wait=30").json())["pending"] and p)
    operator.post(f"{url}/submission", json={"revision": 1, "paths": paths["current"]}).raise_for_status()
    begun = operator.post(f"/api/videos/{video['id']}/exports", json={"format": "mot"}).json()
    for line in (f"export {NAME} --partial", f"exports fetch {begun['id']}"):
        tracks, said = exported(line, 1)
        assert (tracks, "frames 0 to 19 has not been checked" in said) == (1, True)

    services.processes["api"].beside("backup", tmp_path / "backup.zip")
    services.processes["turk"].start()
    services.processes["turk"].printed("is running")
    assert exported(f"export {NAME}", 0)[0] == 2

    with running(tmp_path / "restored", backup=tmp_path / "backup.zip"):
        assert exported(f"export {NAME} --data {tmp_path / 'restored/data'}", 0)[0] == 2
