"""Simulated annotators, who use the typed client."""

from keytrack.client import Client, models
from tests.support.server import eventually


def finish(client, job, box=(10, 20, 50, 90)):
    track = models.Track(id="a", label="person", keys=[models.KeyFrame(frame=0, box=box)])
    saved = client.save(job.id, models.Save(revision=job.revision, put=[track]))
    paths = eventually(lambda: not (found := client.show_paths(job.id, wait=30)).pending and found)
    client.submit(job.id, models.Submit(revision=saved.revision, paths=paths.current))
    assert client.show_job(job.id, wait=60).state == "accepted"


def join(url, name):
    server, secret = url.strip().split("/work#invitation=")
    with Client(server) as stranger:
        return Client(server, stranger.join(models.Join(invitation=secret, name=name)).token)


def finish_own(client, video_id, number=0, **drawn):
    finish(client, client.open_segment_job(client.list_segments(video_id)[number].id), **drawn)
