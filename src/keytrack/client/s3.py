"""Videos in S3. boto3 finds the credentials and the endpoint as it always does; the server needs none."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any

import boto3
from botocore.exceptions import BotoCoreError, ClientError
from platformdirs import user_cache_path

from keytrack.client.connection import Progress
from keytrack.client.sources import CHUNK_BYTES, Source, Unreadable, is_visible_with_suffix, sanitize_name
from keytrack.errors import BadInput
from keytrack.files.atomic import atomic_write
from keytrack.files.suffixes import VIDEO_SUFFIXES


@contextmanager
def _translate_errors(address: str) -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise Unreadable(f"{address}: {' '.join(str(error).split())}") from error


class S3Source(Source):
    """An S3 object, downloaded once to a temporary file.

    Its digest is cached, so a later run may skip that.
    """

    def __init__(self, s3: Any, bucket: str, key: str, name: str, size: int, etag: str) -> None:
        super().__init__(sanitize_name(name), size, self._chunks)
        self._s3, self._object = s3, {"Bucket": bucket, "Key": key, "IfMatch": etag}
        self._fetched: IO[bytes] | None = None
        version = hashlib.sha256(ascii((s3.meta.endpoint_url, bucket, key, size, etag)).encode())
        self._digest_cache = user_cache_path("keytrack") / "digests-1" / version.hexdigest()

    def _chunks(self) -> Iterator[bytes]:
        if self._fetched:
            self._fetched.seek(0)
            while chunk := self._fetched.read(CHUNK_BYTES):
                yield chunk
            return
        copy = TemporaryFile()  # noqa: SIM115
        with _translate_errors(f"s3://{self._object['Bucket']}/{self._object['Key']}"):
            for chunk in self._s3.get_object(**self._object)["Body"].iter_chunks(CHUNK_BYTES):
                copy.write(chunk)
                yield chunk
        self._fetched = copy

    def sha256(self, progress: Progress | None = None) -> str:
        if self._digest_cache.exists():
            return self._digest_cache.read_text()
        digest = super().sha256(progress)
        with suppress(OSError), atomic_write(self._digest_cache) as file:  # The cache is optional.
            file.write(digest.encode())
        return digest

    def close(self) -> None:
        if self._fetched:
            self._fetched.close()
        self._fetched = None


def find_objects(address: str) -> list[Source]:
    """The object of this name, or else the videos under it."""
    bucket, _, key = address.removeprefix("s3://").partition("/")
    with _translate_errors(address):
        s3 = boto3.Session().client("s3")
        if key and not key.endswith("/"):
            with suppress(ClientError):  # It may be a folder. If access is the trouble, listing says so.
                head = s3.head_object(Bucket=bucket, Key=key)
                name = PurePosixPath(key).name
                return [S3Source(s3, bucket, key, name, head["ContentLength"], head["ETag"])]
            key += "/"
        pages = s3.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=key)
        found: list[Source] = [
            S3Source(s3, bucket, entry["Key"], name, entry["Size"], entry["ETag"])
            for page in pages
            for entry in page.get("Contents", ())
            if is_visible_with_suffix(PurePosixPath(name := entry["Key"].removeprefix(key)), VIDEO_SUFFIXES)
        ]
    if not found:
        raise BadInput(f"There is no object at {address}, and no video under it.")
    return found
