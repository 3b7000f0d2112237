"""From a folder of files to a training set, on the command line, with simulated workers."""

import cv2
from standardwebhooks import Webhook

from tests.client.work import finish, finish_own, join
from tests.support.receiver import receiver
from tests.support.server import eventually


def test_a_paid_campaign(keytrack, client, project, clip, tmp_path):
    clip("in/street.mp4", 78)
    (video,) = keytrack("add in --segment-seconds 1 --overlap-seconds 0.2 --json").json
    assert [line.split()[0] for line in keytrack("segments street.mp4").out.splitlines()[1:]] == [
        "street.mp4@0",
        "street.mp4@24",
        "street.mp4@48",
    ]
    keytrack("projects set base_cents=10 object_cents=5 budget_cents=500 paid_objects=2 recheck_share=0")
    assert "no gold segment" in keytrack("publish", code=2).err
    assert keytrack("edit street.mp4@23").out.strip().endswith(client.list_segments(video["id"])[0].id)
    assert "No segment" in keytrack("edit street.mp4@78", code=2).err
    finish_own(client, video["id"])
    keytrack("gold add street.mp4@0")

    assert keytrack("pilot --segments 1 --json").json["on_offer"] == 1
    offers = [
        keytrack(f"{line} --json").json["on_offer"] for line in ("pause", "resume", "withdraw", "publish")
    ]
    assert offers == [0, 1, 0, 2]
    keytrack("segments exclude street.mp4@48")
    assert "1 on offer" in keytrack("status").out
    keytrack("segments exclude street.mp4@48 --undo")
    assert "no cut before" in keytrack("segments uncut street.mp4@48", code=2).err

    worker = join(keytrack("invite").out, "Simulated worker")
    for _ in range(3):
        finish(worker, eventually(worker.take_work))
    assert keytrack("gold").out.splitlines()[1].split() == ["street.mp4@0", "1", "1", "1", "the", "test"]
    status = keytrack("status").out
    assert "3 of 3 segments" in status and "0.45 USD owed" in status
    assert "0.45 USD" in keytrack("workers").out

    def found(options):
        return [(job["kind"], job["first_frame"]) for job in keytrack(f"jobs --json {options}").json]

    assert found("--worker 'simulated worker'") == [("test", 0), ("pool", 24), ("pool", 48)]
    assert found("--video street.mp4 --frame 53") == [("pool", 24), ("pool", 48)]
    assert found("--frame 54") == [("pool", 48)]
    assert (found("--state withdrawn"), found("--hit none")) == ([("pool", 0)], [])
    assert "0.15 USD" in keytrack("jobs --frame 54").out

    keytrack("sample 'Simulated worker' -o sheet.png --frames 2")
    sheet = cv2.imread(tmp_path / "sheet.png")
    assert sheet.shape == (2 * (288 + 4), 2 * (480 + 4), 3)
    assert (sheet == (0, 230, 255)).all(axis=2).sum() > 4 * 500
    assert "no address" in keytrack("message 'Simulated worker' Hello Thanks", code=2).err

    job = keytrack("jobs --frame 54 --json").json[0]["id"]
    keytrack(f"pay extra {job} --cents 20", code=2)
    assert "budget" in keytrack(f"pay extra {job} --cents 456 --yes", code=2).err
    for _ in range(2):
        assert keytrack(f"pay extra {job} --cents 20 --yes --json").json["state"] == "due"
    assert "nothing is added" in keytrack(f"pay extra {job} --cents 20 --yes").out
    assert "has had its extra" in keytrack(f"pay extra {job} --cents 30 --yes", code=2).err
    assert "and this one is due" in keytrack(f"pay decide {job}-extra decline --yes", code=2).err

    payout = keytrack("pay payout -o owed.csv --json").json
    assert '"Simulated worker"' in (text := (tmp_path / "owed.csv").read_text()) and '"0.65"' in text
    assert "Do not pay it twice" in keytrack("pay payout").out
    keytrack(f"pay paid {payout['id']}")
    eventually(lambda: {one["state"] for one in keytrack("pay --json").json} == {"paid"})
    assert sum(line["cents"] for line in keytrack("pay ledger --json").json if line["event"] == "paid") == 65
    assert keytrack("pay --donations --json").json == keytrack("pay --troubled --json").json == []
    for listing in ("pay --limit 1", "pay ledger --limit 1", "pay payouts", "invitations", "videos"):
        assert len(keytrack(listing).out.splitlines()) == 2

    assert "Paid work" in keytrack("delete street.mp4 --yes", code=2).err
    keytrack("clear 'Simulated worker'")
    keytrack("block 'Simulated worker'", code=2)
    keytrack("block 'Simulated worker' --yes")
    eventually(lambda: keytrack("status --json").json["on_offer"] == 2)
    keytrack(f"invitations revoke {keytrack('invitations --json').json[0]['id']} --yes")
    keytrack("gold retire street.mp4@0")
    assert keytrack("gold --json").json == []


def test_webhooks_and_review(keytrack, client, project, clip, tmp_path):
    clip(frames=54)
    (tmp_path / "bad.mp4").write_text("not a video")
    with receiver() as hook:
        made = keytrack(f"webhooks add {hook.url} --json").json
        keytrack(f"webhooks test {made['id']}")
        video, _ = keytrack(
            "add clip.mp4 bad.mp4 --segment-seconds 1 --overlap-seconds 0.2 --json", code=1
        ).json
        eventually(lambda: len(hook.received) == 2)
        for number in (0, 1):
            finish_own(client, video["id"], number, box=(10 + 80 * number, 20, 50 + 80 * number, 90))
        eventually(lambda: "video.finished: delivered" in keytrack("webhooks").out)
        heard = [Webhook(made["secret"]).verify(one.body, one.headers) for one in hook.received]
        assert [(news["type"], news["data"].get("video_name")) for news in heard] == [
            ("test", None),
            ("video.failed", "bad.mp4"),
            ("video.finished", "clip.mp4"),
        ]
        hook.answer = lambda _: (500, {}, b"")
        assert "answered 500" in keytrack(f"webhooks test {made['id']}", code=1).err
        keytrack(f"webhooks delete {made['id']}")

    doubt = keytrack("review clip.mp4 --json").json[0]
    keytrack(f"review dismiss {doubt['id']}")
    assert doubt["id"] in keytrack("review clip.mp4 --dismissed").out
    joined = keytrack("review join clip.mp4 1 2 --json").json
    assert "join" in keytrack("review links clip.mp4").out
    keytrack(f"review undo {joined['id']}")
    keytrack("review join clip.mp4 1 2")
    assert "applied" in keytrack("review split clip.mp4@24 1").out
    assert "pool" in keytrack("review send-back clip.mp4@24 'Too loose'").out
    assert "Too loose" in keytrack("review versions clip.mp4@24").out
