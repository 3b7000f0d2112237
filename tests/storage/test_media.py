"""One contract for the folder and for S3."""

import asyncio
import os
import pickle
import time

import boto3
import pytest

from keytrack.infra.settings import Settings
from keytrack_cli.wiring import pick_media
from tests.support.ports import free_port
from tests.support.seaweed import KEYS, minio

LARGE = bytes(range(256)) * 50_000  # More than one part of an S3 upload.


async def open_media(settings):
    store = pick_media(settings)
    await store.prepare()
    return store


@pytest.fixture(params=["folder", "s3"])
async def store(request, tmp_path):
    return await open_media(
        Settings(data=tmp_path, **(request.getfixturevalue("s3") if request.param == "s3" else {}))
    )


async def chunks(*parts):
    for part in parts:
        if isinstance(part, Exception):
            raise part
        yield part


@pytest.mark.parametrize("content", [b"", LARGE], ids=["empty", "large"])
async def test_an_object_and_its_copy_read_back_in_every_way(store, content, monkeypatch):
    monkeypatch.setattr("keytrack.infra.media.s3._COPIED_AT_ONCE", 6_000_000)
    await store.put("a/one", chunks(content[:5], content[5:]))
    await store.copy("a/one", "b/two")
    await store.delete("a/")
    store = pickle.loads(pickle.dumps(store))  # As a child process gets it.
    assert await store.size("b/two") == len(content)
    assert b"".join([chunk async for chunk in store.stream("b/two")]) == content
    async with store.local("b/two") as file:
        assert file.read_bytes() == content
    async with store.in_place("b/two") as stored:
        with pickle.loads(pickle.dumps(stored)).open("rb") as file:
            assert file.read() == content
            file.seek(len(content) // 2)
            assert file.read(7) == content[len(content) // 2 :][:7]
            file.seek(10, os.SEEK_END)
            assert file.read(1) == b""


@pytest.mark.parametrize("half", [b"half", LARGE], ids=["small", "large"])
async def test_an_interrupted_put_leaves_nothing(store, half):
    with pytest.raises(ConnectionError):
        await store.put("a/one", chunks(half, ConnectionError()))
    assert await store.keys() == []


@pytest.mark.parametrize("rest", [b"", b"x", LARGE], ids=["on a part's end", "a byte more", "much more"])
async def test_parts_add_up_to_the_object(store, rest):
    pieces = [bytes([n]) * 10**6 for n in range(10)] + [b"", rest]
    await store.put("a/one", chunks(*pieces))
    await store.copy("a/one", "b/two")
    for key in ("a/one", "b/two"):
        assert b"".join([chunk async for chunk in store.stream(key)]) == b"".join(pieces)


async def test_s3_keeps_no_parts_of_an_upload_that_failed_or_was_killed(s3, tmp_path):
    store = await open_media(Settings(data=tmp_path, **s3))
    client, bucket = boto3.client("s3", endpoint_url=s3["s3_endpoint"]), s3["s3_bucket"]
    for key in ("killed/source", "going/source"):
        client.create_multipart_upload(Bucket=bucket, Key=key)
    with pytest.raises(ConnectionError):
        await store.put("failed/source", chunks(LARGE, ConnectionError()))
    await store.delete("going/")
    await store.put("killed/proxy", chunks(b"x"))
    await store.purge("killed/")
    assert await store.keys() == []
    assert [each["Key"] for each in client.list_multipart_uploads(Bucket=bucket)["Uploads"]] == [
        "going/source"
    ]


async def test_deleting_takes_just_its_prefix_and_then_the_object_is_missing(store):
    for key in ("v/1/source", "v/1/s/proxy.mp4", "v/10/source"):
        await store.put(key, chunks(b"x"))
    for _ in range(2):
        await store.delete("v/1/")
    assert await store.keys() == await store.keys("v/") == ["v/10/source"]
    for read in (store.size, lambda key: anext(store.stream(key)), lambda key: store.local(key).__aenter__()):
        with pytest.raises(FileNotFoundError):
            await read("v/1/source")


async def test_only_idle_scratch_is_cleared(store):
    with store.scratch() as busy, store.scratch() as idle:
        (busy / "growing").write_bytes(b"x")
        for folder in (busy, idle):
            os.utime(folder, (time.time() - 100,) * 2)
        store.clear_scratch(idle_seconds=50)
        assert (busy.exists(), idle.exists()) == (True, False)


async def test_processes_that_start_together_all_get_the_new_bucket(s3, tmp_path):
    stores = await asyncio.gather(*(open_media(Settings(data=tmp_path, **s3)) for _ in range(6)))
    await stores[0].put("a/one", chunks(b"x"))
    assert [await store.keys() for store in stores] == [["a/one"]] * 6


async def test_s3_that_is_away_or_refuses_the_key_says_so(s3, tmp_path, monkeypatch):
    with pytest.raises(OSError, match="Could not connect"):
        await open_media(Settings(data=tmp_path, **s3 | {"s3_endpoint": f"http://127.0.0.1:{free_port()}"}))
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(OSError, match="403"):
        await open_media(Settings(data=tmp_path, **s3))


async def test_an_old_minio_gets_equal_parts_deletes_and_drops_a_killed_upload(tmp_path, monkeypatch):
    for name, value in KEYS.items():
        monkeypatch.setenv(name, value)
    with minio(tmp_path) as endpoint:
        store = await open_media(Settings(data=tmp_path, s3_bucket="test", s3_endpoint=endpoint))
        client, where = boto3.client("s3", endpoint_url=endpoint), {"Bucket": "test", "Key": "v/source"}
        await store.put("v/source", chunks(LARGE[:7], LARGE, LARGE[:12_345], LARGE))
        sizes = [client.head_object(**where, PartNumber=number)["ContentLength"] for number in (1, 2, 3)]
        assert sizes[0] == sizes[1] > sizes[2]
        client.create_multipart_upload(**where)
        await store.purge("v/", "v/source")
        assert await store.keys() == []
        assert "Uploads" not in client.list_multipart_uploads(Bucket="test", Prefix="v/source")
