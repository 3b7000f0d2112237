"""From upload to export over REST alone, against both deployments."""

import numpy as np

from keytrack import formats
from tests.support.gateway import steps, track
from tests.support.server import annotate, eventually, upload


def export(operator, video, format, file):
    url = operator.post(f"/api/videos/{video['id']}/exports", json={"format": format}).headers["location"]
    view = operator.get(url, params={"wait": 60}).json()
    file.write_bytes(operator.get(f"{url}/file").raise_for_status().content)
    return [[gap["first"], gap["last"]] for gap in view["gaps"]], formats.read(file)[0].tracks


def test_simulated_workers_finish_a_video_in_any_order(server, sample, tmp_path):
    operator = server.operator()
    labels = [{"name": name} for name in sample.scene.labels]
    video, segments = upload(operator, sample.file, {"labels": labels}, **sample.cutting)
    assert [s["first_frame"] for s in segments if s["shot"] == 1][0] == sample.scene.cut  # noqa: RUF015
    invitation = operator.post(f"/api/projects/{video['project_id']}/invitations", json={}).json()["secret"]

    taken = {}
    while len(taken) < len(segments):
        name = f"Simulated worker {len(taken)}"
        worker = server.client(
            server.client()
            .post("/api/workers", json={"invitation": invitation, "name": name})
            .json()["token"]
        )
        taken[name] = (
            worker,
            eventually(lambda worker=worker: (reply := worker.post("/api/work")).content and reply.json()),
        )
    segments = operator.get(f"/api/videos/{video['id']}/segments").json()

    middle = segments[1]
    for segment in [*reversed(segments[2:]), segments[0], middle]:
        if segment is middle:
            gaps, _ = export(operator, video, "mot", tmp_path / "early.txt")
            assert gaps == [[segments[0]["frames"], segments[2]["first_frame"] - 1]]
        drawn = [(truth, *sample.keys(truth, segment, interval=15)) for truth in sample.truths]
        tracks = [
            track(f"s{segment['number']}-{truth.id}", truth.label, keys, outside=steps(*outside))
            for truth, keys, outside in drawn
            if keys
        ]
        annotate(*taken[segment["jobs"][0]["holder"]], tracks)

    gaps, tracks = export(operator, video, "json", tmp_path / "all.json")
    assert gaps == []
    followed = [sample.best_match(one.path.frames, one.path.xyxy) for one in tracks]
    assert min(share for _, share in followed) >= 0.9
    for truth in sample.truths:
        parts = [one for one, (match, _) in zip(tracks, followed, strict=True) if match is truth]
        visible = np.flatnonzero(np.isfinite(truth.boxes[:, 0]))
        assert sorted(frame for one in parts for frame in one.path.frames) == visible.tolist()
        assert {one.label for one in parts} == {truth.label}
        # An object that is away for a whole overlap comes back under a new id; no other may break.
        assert len(parts) <= 1 + np.count_nonzero(np.diff(visible) > 15)
    _, rows = export(operator, video, "mot", tmp_path / "all.txt")
    assert [(one.id, len(one.path)) for one in rows] == [(one.id, len(one.path)) for one in tracks]
    assert operator.get("/api/failures").json() == []
