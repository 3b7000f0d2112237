"""Media in an S3 bucket. Credentials and region come from wherever boto3 looks for them."""

from asyncio import to_thread
from base64 import b64encode
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing, suppress
from functools import partial
from hashlib import md5
from pathlib import Path
from typing import Any

import boto3
from boto3.exceptions import Boto3Error
from botocore.awsrequest import AWSRequest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from keytrack.errors import Unavailable
from keytrack.files.remote import RemoteFile
from keytrack.infra.media.store import CHUNK, MediaStore, rechunked

_DELETED_AT_ONCE = 1000  # S3's limit.
_COPIED_AT_ONCE = 256 * CHUNK
_LEAST_PART, _MAX_PARTS = 8 * CHUNK, 10_000


class S3Store(MediaStore):
    def __init__(self, bucket: str, endpoint: str | None, scratch: Path, largest_object: int) -> None:
        super().__init__(scratch)
        self._bucket, self._endpoint, self._largest_object = bucket, endpoint, largest_object
        # Few retries: a failed event is tried again anyway, and a request should hear soon.
        # A checksum on parts would have to be declared and listed too. TLS or the signature covers the bytes.
        config = Config(
            connect_timeout=5,
            retries={"mode": "standard", "max_attempts": 2},
            max_pool_connections=50,
            request_checksum_calculation="when_required",
        )
        self._s3 = boto3.Session().client("s3", endpoint_url=endpoint, config=config)
        self._s3.meta.events.register("before-sign.s3.DeleteObjects", _add_md5)

    def __str__(self) -> str:
        return f"the bucket {self._bucket}"

    def __reduce__(self) -> tuple[type["S3Store"], tuple[str, str | None, Path, int]]:
        """A child process makes a client of its own."""
        return S3Store, (self._bucket, self._endpoint, self._scratch, self._largest_object)

    async def put(self, key: str, chunks: AsyncIterable[bytes]) -> None:
        """Parts are all of one size, as Cloudflare R2 demands."""
        part = max(_LEAST_PART, -(-self._largest_object // _MAX_PARTS))
        pieces = rechunked(chunks, part)
        piece = await anext(pieces)
        if len(piece) < part:
            await _call(self._s3.put_object, Bucket=self._bucket, Key=key, Body=piece)
            return
        async with self._multipart_upload(key) as add:
            while piece:
                await add(self._s3.upload_part, Body=piece)
                piece = await anext(pieces, bytearray())

    async def put_file(self, key: str, file: Path) -> None:
        await _call(self._s3.upload_file, str(file), self._bucket, key)
        file.unlink()

    async def copy(self, key: str, to: str) -> None:
        """Not boto3's own, which checks an ETag that SeaweedFS gets wrong for parts of most sizes."""
        size, source = await self.size(key), {"Bucket": self._bucket, "Key": key}
        if size <= _COPIED_AT_ONCE:
            await _call(self._s3.copy_object, Bucket=self._bucket, Key=to, CopySource=source)
            return
        async with self._multipart_upload(to) as add:
            for start in range(0, size, _COPIED_AT_ONCE):
                span = _byte_range(start, min(start + _COPIED_AT_ONCE, size))
                await add(self._s3.upload_part_copy, CopySource=source, CopySourceRange=span)

    @asynccontextmanager
    async def _multipart_upload(self, key: str) -> AsyncIterator[Callable[..., Awaitable[None]]]:
        """Gives `add(call, **content)`, which adds a part.

        The upload is completed, or aborted on an error.
        """
        where, parts = {"Bucket": self._bucket, "Key": key}, list[dict[str, object]]()
        where["UploadId"] = (await _call(self._s3.create_multipart_upload, **where))["UploadId"]

        async def add(send: Callable[..., Any], **content: object) -> None:
            reply = await _call(send, PartNumber=len(parts) + 1, **where, **content)
            parts.append({"PartNumber": len(parts) + 1, "ETag": reply.get("CopyPartResult", reply)["ETag"]})

        try:
            yield add
            await _call(self._s3.complete_multipart_upload, MultipartUpload={"Parts": parts}, **where)
        except BaseException:
            with suppress(OSError):  # `purge` aborts it later.
                await _call(self._s3.abort_multipart_upload, **where)
            raise

    @asynccontextmanager
    async def local(self, key: str) -> AsyncIterator[Path]:
        with self.scratch() as folder:
            await _call(self._s3.download_file, self._bucket, key, str(folder / "object"))
            yield folder / "object"

    @asynccontextmanager
    async def in_place(self, key: str) -> AsyncIterator[RemoteFile]:
        yield RemoteFile(partial(self._fetch, key), await self.size(key))

    def _fetch(self, key: str, start: int, stop: int) -> bytes:
        """Reads a byte range. It raises `Unavailable`, since readers take an OSError for a damaged file."""
        try:
            reply = self._s3.get_object(Bucket=self._bucket, Key=key, Range=_byte_range(start, stop))
            return bytes(reply["Body"].read())
        except Exception as error:  # A broken connection raises urllib3's own.
            raise Unavailable(f"S3: {error}") from error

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

    async def purge(self, prefix: str, upload_key: str | None = None) -> None:
        # MinIO lists unfinished uploads only by their whole key.
        for asked in filter(None, (prefix, upload_key)):
            unfinished = await _call(self._s3.list_multipart_uploads, Bucket=self._bucket, Prefix=asked)
            for upload in unfinished.get("Uploads", ()):
                names = {name: upload[name] for name in ("Key", "UploadId")}
                with suppress(FileNotFoundError):
                    await _call(self._s3.abort_multipart_upload, Bucket=self._bucket, **names)
        await self.delete(prefix)

    async def delete(self, prefix: str) -> None:
        objects = [{"Key": key} for key in await self.keys(prefix)]
        for first in range(0, len(objects), _DELETED_AT_ONCE):
            batch = {"Objects": objects[first : first + _DELETED_AT_ONCE]}
            if errors := (await _call(self._s3.delete_objects, Bucket=self._bucket, Delete=batch)).get(
                "Errors"
            ):
                raise OSError(f"S3: {errors[0]['Message']}")

    async def prepare(self) -> None:
        if await self._has_bucket():
            return
        region = self._s3.meta.region_name
        where = {} if region == "us-east-1" else {"CreateBucketConfiguration": {"LocationConstraint": region}}
        try:
            await _call(self._s3.create_bucket, Bucket=self._bucket, **where)
        except OSError:
            if not await self._has_bucket():  # A process that started beside this one may have made it.
                raise

    async def _has_bucket(self) -> bool:
        try:
            await _call(self._s3.head_bucket, Bucket=self._bucket)
        except FileNotFoundError:
            return False
        return True


def _add_md5(request: AWSRequest, **_: object) -> None:
    """boto3 has moved on to CRC32, which older stores do not take for a deletion."""
    if "Content-MD5" not in request.headers:
        request.headers["Content-MD5"] = b64encode(md5(request.body, usedforsecurity=False).digest()).decode()


def _byte_range(start: int, stop: int) -> str:
    return f"bytes={start}-{stop - 1}"


async def _call(function: Callable[..., Any], *arguments: object, **options: object) -> Any:
    try:
        return await to_thread(function, *arguments, **options)
    except (Boto3Error, BotoCoreError, ClientError) as error:
        missing = (
            isinstance(error, ClientError) and error.response["ResponseMetadata"]["HTTPStatusCode"] == 404
        )
        raise (FileNotFoundError if missing else OSError)(f"S3: {error}") from error
