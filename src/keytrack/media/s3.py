"""Media in an S3 bucket. Credentials and region come from wherever boto3 looks for them."""

from asyncio import to_thread
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Any

import boto3
from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from keytrack.media.store import CHUNK, MediaStore

_DELETED_AT_ONCE = 1000  # S3's limit.


class S3Store(MediaStore):
    def __init__(self, bucket: str, endpoint: str | None, scratch: Path) -> None:
        super().__init__(scratch)
        self._bucket, self._endpoint = bucket, endpoint
        # Few retries: a failed event is tried again anyway, and a request should hear soon.
        config = Config(
            connect_timeout=5, retries={"mode": "standard", "max_attempts": 2}, max_pool_connections=50
        )
        self._s3 = boto3.Session().client("s3", endpoint_url=endpoint, config=config)

    def __reduce__(self) -> tuple[type["S3Store"], tuple[str, str | None, Path]]:
        """A child process makes a client of its own."""
        return S3Store, (self._bucket, self._endpoint, self._scratch)

    async def put_file(self, key: str, file: Path) -> None:
        await _call(self._s3.upload_file, str(file), self._bucket, key)
        file.unlink()

    async def copy(self, key: str, to: str) -> None:
        await _call(self._s3.copy, {"Bucket": self._bucket, "Key": key}, self._bucket, to)

    @asynccontextmanager
    async def local(self, key: str) -> AsyncIterator[Path]:
        with self.scratch() as folder:
            await _call(self._s3.download_file, self._bucket, key, str(folder / "object"))
            yield folder / "object"

    async def size(self, key: str) -> int:
        return int((await _call(self._s3.head_object, Bucket=self._bucket, Key=key))["ContentLength"])

    async def stream(self, key: str) -> AsyncIterator[bytes]:
        with closing((await _call(self._s3.get_object, Bucket=self._bucket, Key=key))["Body"]) as body:
            while chunk := await _call(body.read, CHUNK):
                yield chunk

    async def keys(self, prefix: str = "") -> list[str]:
        pages = self._s3.get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=prefix)
        names = (entry["Key"] for page in pages for entry in page.get("Contents", ()))
        return [name for name in await _call(sorted, names) if not name.endswith("/")]

    async def delete(self, prefix: str) -> None:
        objects = [{"Key": key} for key in await self.keys(prefix)]
        for first in range(0, len(objects), _DELETED_AT_ONCE):
            batch = {"Objects": objects[first : first + _DELETED_AT_ONCE]}
            if errors := (await _call(self._s3.delete_objects, Bucket=self._bucket, Delete=batch)).get(
                "Errors"
            ):
                raise OSError(f"S3: {errors[0]['Message']}")

    async def prepare(self) -> None:
        with suppress(FileNotFoundError):
            await _call(self._s3.head_bucket, Bucket=self._bucket)
            return
        region = self._s3.meta.region_name
        where = {} if region == "us-east-1" else {"CreateBucketConfiguration": {"LocationConstraint": region}}
        await _call(self._s3.create_bucket, Bucket=self._bucket, **where)


async def _call(function: Callable[..., Any], *arguments: object, **options: object) -> Any:
    try:
        return await to_thread(function, *arguments, **options)
    except (Boto3Error, BotoCoreError, ClientError) as error:
        missing = (
            isinstance(error, ClientError) and error.response["ResponseMetadata"]["HTTPStatusCode"] == 404
        )
        raise (FileNotFoundError if missing else OSError)(f"S3: {error}") from error
