"""A lead's commands, with simulated workers."""

from keytrack.client import Client, models
from tests.client.work import finish


def sign_in(url):
    server, secret = url.strip().split("/work#worker=")
    with Client(server) as stranger:
        return Client(server, stranger.sign_in_worker(models.Link(secret=secret)).token)


def test_leading_an_unpaid_team(keytrack, project, clip, tmp_path):
    clip("street.mp4", 78)
    keytrack("add street.mp4 --segment-seconds 1 --overlap-seconds 0.2")
    keytrack("invite --name Ann")
    keytrack("invitations end Ann")
    ann = sign_in(keytrack("invitations reissue ann").out)
    link = keytrack("invite Interns --seats 1 --json").json
    assert keytrack(f"invitations seats {link['id']} 3").out == "0 of 3 have joined.\n"

    assert "wait until you publish" in keytrack("assign Ann street.mp4@48 street.mp4@24").err
    assert "Assigned 2 unfinished" in keytrack("assign admin --from Ann").out
    keytrack("unassign street.mp4@24")
    keytrack("assign Ann street.mp4@48")
    assert keytrack("assigned").out.splitlines()[1].split() == ["Ann", "worker", "street.mp4", "1", "1"]
    keytrack("assign Ann", code=2)
    keytrack("publish --without-gold")
    finish(ann, ann.take_work())

    keytrack("review street.mp4")  # It waits for the stitcher.
    assert "no box" in keytrack("comments add street.mp4@50 Hello --track 9", code=2).err
    comment = keytrack("comments add street.mp4@48 'Include the feet.' --track 1 --json").json
    assert (comment["recipient"], comment["box"]) == ("Ann", [10, 20, 50, 90])
    ann.answer_comment(ann.list_own_comments()[0].id, models.Reply(text="Where?"))
    keytrack(f"comments answer {comment['id']} Below.")
    assert "admin: Include the feet. | Ann: Where? | admin: Below." in keytrack("comments").out
    keytrack(f"comments resolve {comment['id']}")
    assert keytrack("comments --json").json == []

    assert keytrack("figures").out.splitlines()[1].split()[:4] == ["Ann", "worker", "1", "30"]
    assert keytrack("figures --until 2020-01-01 --json").json == []
    keytrack("figures --daily -o days.csv")
    assert (tmp_path / "days.csv").read_text("utf-8-sig").startswith('"name","role","day","segments"')
    assert "USD" not in keytrack("status").out + keytrack("workers").out + keytrack("jobs").out
