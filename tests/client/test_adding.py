import io
import os
import shutil
from hashlib import md5
from urllib.parse import parse_qs, unquote, urlsplit
from xml.sax.saxutils import escape
from zipfile import ZipFile

import cv2
import pytest

from keytrack.client import Client, find_sources
from keytrack.client.sources import Source
from keytrack.errors import BadInput
from keytrack_cli.commands.add import parse_ranges
from tests import videos
from tests.client.work import finish_own
from tests.support.receiver import receiver


@pytest.fixture
def uploads(monkeypatch):
    """The names of the videos that are sent."""
    names, upload = [], Client.upload_video

    def noting(self, project_id, content, **options):
        names.append(options["name"])
        return upload(self, project_id, content, **options)

    monkeypatch.setattr(Client, "upload_video", noting)
    return names


def test_a_batch_that_was_interrupted_goes_on_and_sends_nothing_twice(
    keytrack, client, project, clip, uploads, monkeypatch
):
    clip("in/day 2/b.mp4", 21)
    shutil.copy(clip("in/a.mp4", 20), "in/day 2/same as a.mp4")
    read = Source.read

    def cut_off(self, progress=None):
        yield from read(self, progress)
        if "day 2/b.mp4" in uploads:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Source, "read", cut_off)
        keytrack("add in", code=130, terminal=True)
    assert [video.name for video in client.list_videos(project.id)] == ["a.mp4"]

    uploads.clear()
    assert "1 added, 1 there already, 0 failed" in keytrack("add in").err
    added = keytrack("add in --json").json
    assert [(one["name"], one["state"], one["frames"]) for one in added] == [
        ("a.mp4", "ready", 20),
        ("day 2/b.mp4", "ready", 21),
    ]
    assert (uploads, len(client.list_videos(project.id))) == (["day 2/b.mp4"], 2)


def test_a_bad_file_fails_alone_and_only_once(keytrack, client, project, clip, tmp_path, uploads):
    clip("in/c.mp4")
    (tmp_path / "in/a.mp4").write_text("not a video")
    (tmp_path / "in/b.mp4").touch()
    for counts in ("1 added, 0 there already, 2 failed", "0 added, 1 there already, 2 failed"):
        said = keytrack("add in", code=1).err
        assert "a.mp4 is not a video" in said and "b.mp4 is empty" in said and counts in said
    assert [video.state for video in client.list_videos(project.id)] == ["failed", "ready"]
    assert uploads == ["a.mp4", "c.mp4"]


def test_bad_arguments_are_refused_before_anything_is_sent(keytrack, project, clip, uploads):
    clip()
    assert "nowhere is neither" in keytrack("add clip.mp4 nowhere", code=2).err
    assert "segment_seconds" in keytrack("add clip.mp4 --segment-seconds 900", code=2).err
    assert "after its label" in keytrack("add clip.mp4 --labels ~Walking", code=2).err
    assert uploads == []


def test_ranges_of_frames_share_one_upload_and_outlive_each_other(keytrack, client, project, clip, uploads):
    clip(frames=60)
    first, second = keytrack("add clip.mp4 --frames 40-,5-19 --json").json
    assert (first["name"], second["name"], len(uploads)) == ("clip.5-19.mp4", "clip.40-end.mp4", 1)
    spans = [(one.first_frame, one.frames) for v in (first, second) for one in client.segments(v["id"])]
    assert spans == [(5, 15), (40, 20)]
    keytrack("delete clip.5-19.mp4")
    assert (keytrack("add clip.mp4 --json").json[0]["frames"], len(uploads)) == (60, 1)


@pytest.mark.parametrize("text", ["5", "9-3", "0-10,10-20", "0-,50-60", "a-b", "", "-5"])
def test_bad_ranges(text):
    with pytest.raises(BadInput, match="--frames"):
        parse_ranges(text)


def test_labels_make_or_extend_the_project(keytrack, client, project, clip):
    clip()
    keytrack("add clip.mp4 --labels Person ~Walking ~Running Car ~Parked --no-wait")
    keytrack("add clip.mp4 --labels 'Car ~Parked' -p 'Made by add' --no-wait")
    found = [
        {label.name: [flag.name for flag in label.attributes] for label in client.project(name).labels}
        for name in (project.id, "made by ADD")
    ]
    assert found == [{"Person": ["Walking", "Running"], "Car": ["Parked"]}, {"Car": ["Parked"]}]


def test_a_folder_of_pictures_is_one_video_and_takes_nothing_else_along(keytrack, project, tmp_path, uploads):
    (folder := tmp_path / "frames").mkdir()
    for number in range(12):
        cv2.imwrite(folder / f"{number}.png", videos.draw(number))
    (folder / "passwords.txt").write_text("private")
    (source,) = find_sources(folder)
    assert len(ZipFile(io.BytesIO(b"".join(source.read()))).namelist()) == 12
    assert keytrack("add frames --json").json[0]["frames"] == 12
    os.utime(folder / "3.png", (10**9, 10**9))
    keytrack("add frames/")
    assert uploads == ["frames"]


def test_what_a_folder_stands_for(tmp_path):
    for name in (
        "b.MOV",
        "x/a.mp4",
        "._b.MOV",
        ".trash/c.mp4",
        "cover.jpg",
        "export.zip",
        "data/media/p.mp4",
    ):
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).touch()
    (tmp_path / "in/data/media/scratch").mkdir()
    (tmp_path / "in/x/round").symlink_to(tmp_path / "in")
    (tmp_path / "in" / os.fsdecode(b"caf\xe9\n.mp4")).touch()
    assert [source.name for source in find_sources("in")] == ["b.MOV", "caf\ufffd\ufffd.mp4", "x/a.mp4"]
    with pytest.raises(BadInput, match="no videos or pictures"):
        find_sources("in/data/media/scratch")


@pytest.fixture
def bucket(monkeypatch, tmp_path):
    """A stand-in for S3, with one bucket that lists a key a page."""
    objects = {}

    def answer(request):
        url = urlsplit(request.path)
        name, _, key = unquote(url.path)[1:].partition("/")
        query = {name: value for name, (value,) in parse_qs(url.query).items()}
        if name != "footage" or (key and key not in objects):
            return 404, {}, b"<Error><Code>NoSuchBucket</Code><Message>Not there</Message></Error>"
        if key:
            return 200, {"ETag": md5(objects[key]).hexdigest()}, objects[key]
        after = query.get("continuation-token", "")
        keys = sorted(key for key in objects if key.startswith(query.get("prefix", "")) and key > after)
        listed = "".join(
            f"<Contents><Key>{escape(key)}</Key><Size>{len(objects[key])}</Size>"
            f"<ETag>{md5(objects[key]).hexdigest()}</ETag></Contents>"
            f"<IsTruncated>true</IsTruncated><NextContinuationToken>{escape(key)}</NextContinuationToken>"
            for key in keys[:1]
        )
        return 200, {}, f"<ListBucketResult>{listed}</ListBucketResult>".encode()

    with receiver(answer) as s3:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        for name, value in {
            "AWS_ENDPOINT_URL": s3.url,
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": "127.0.0.1",
        }.items():
            monkeypatch.setenv(name, value)
        s3.objects = objects
        yield s3


def test_videos_in_s3_are_fetched_once(keytrack, project, clip, bucket, uploads):
    first, second = clip("1.mp4", 20).read_bytes(), clip("2.mp4", 21).read_bytes()
    bucket.objects |= {"day/a.mp4": first, "day/x/b c.mp4": second, "day/a.txt": b"-", "daylight.mp4": b"-"}
    for place in ("s3://footage/day", "s3://footage/day/", "s3://footage/day/a.mp4"):
        added = keytrack(f"add {place} --json --no-wait").json
    assert (uploads, added[0]["size"]) == (["a.mp4", "x/b c.mp4"], len(first))
    assert sum(one.method == "GET" and "?" not in one.path for one in bucket.received) == 2

    bucket.objects["day/a.mp4"] = clip("3.mp4", 22).read_bytes()
    assert keytrack("add s3://footage/day/a.mp4 --json").json[0]["frames"] == 22
    assert "2 videos are called a.mp4" in keytrack("delete a.mp4", code=2).err
    assert "no video under it" in keytrack("add s3://footage/night", code=2).err
    assert "NoSuchBucket" in keytrack("add s3://other/day", code=2).err


def test_deleting_work_needs_confirmation(keytrack, client, project, clip):
    (video,) = client.add_video(project.id, clip())
    *_, (video,) = client.follow_cutting([video])
    finish_own(client, video.id)
    assert "Pass --yes" in keytrack("delete clip.mp4", code=2, stdin="y\n").err
    assert "1 finished segment" in keytrack("delete clip.mp4", code=2, stdin="\n", terminal=True).err
    keytrack(f"projects delete {project.name}", code=2)
    assert len(client.list_videos(project.id)) == 1
    keytrack("delete clip.mp4", stdin="y\n", terminal=True)
    assert keytrack("videos --json").json == []
    keytrack(f"projects delete {project.name} --yes")
    assert "No project has" in keytrack("status", code=2).err
