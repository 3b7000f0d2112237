from tests.support.gateway import track
from tests.support.server import annotate, eventually, running, upload


def test_an_export_that_failed_on_a_broken_disk_is_retried(keytrack, clip, tmp_path, monkeypatch):
    with running(tmp_path, env={"KEYTRACK_RETRY_SECONDS": "0.001"}) as server:
        monkeypatch.setenv("KEYTRACK_DATA", str(tmp_path / "data"))
        operator = server.operator()
        video, (segment,) = upload(operator, clip(), publish=False)
        annotate(operator, operator.post(f"/api/segments/{segment['id']}/job").json(), [track()])
        media, aside = tmp_path / "data" / "media", tmp_path / "aside"
        media.rename(aside)
        media.write_text("not a folder")
        export = operator.post(f"/api/videos/{video['id']}/exports", json={"format": "mot"}).json()
        (failure,) = eventually(lambda: keytrack("failures --json").json, 60)
        assert failure["subject"] == export["id"]

        media.unlink()
        aside.rename(media)
        assert "Give ids" in keytrack("failures retry", code=2).err
        keytrack("failures retry --all")
        keytrack(f"exports fetch {export['id']} -o tracks.txt")
        assert len((tmp_path / "tracks.txt").read_text().splitlines()) == 30
        assert keytrack("failures --json").json == []
