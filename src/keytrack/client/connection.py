"""HTTP requests and replies. Every failure is raised as one of `keytrack.errors`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache
from itertools import chain, count
from os.path import lexists
from pathlib import Path, PureWindowsPath
from typing import Any, Self, TypeVar, overload
from urllib.parse import quote, unquote

import httpx
from pydantic import BaseModel, TypeAdapter, ValidationError

from keytrack.errors import BadInput, HoldsWork, KeytrackError, Unavailable
from keytrack.files.atomic import atomic_write

Content = bytes | Iterable[bytes]
# Called with the bytes done and the total bytes.
Progress = Callable[[int, int], None]

# A reply may be held for a minute, and one to an upload waits for the server's disk.
TIMEOUT = httpx.Timeout(300, connect=10)
LOOPBACK = ("127.0.0.1", "::1", "localhost")
_ERRORS = {kind.status: kind for kind in KeytrackError.__subclasses__() if "status" in vars(kind)}
_Reply = TypeVar("_Reply")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def quote_path(value: object) -> str:
    """Percent-encode a value as one component of a URL's path, including slashes and dots."""
    return quote(str(value), safe="").replace(".", "%2E")


@contextmanager
def _translate_errors(server: httpx.URL) -> Iterator[None]:
    try:
        yield
    except httpx.RequestError as error:
        raise Unavailable(
            f"No answer from {server.netloc.decode()}: {error or 'it took too long'}."
        ) from error


def _unused_path(path: Path) -> Path:
    """`path`, numbered if it exists.

    An export is named after its video, and must not replace a user's file.
    """
    numbered = (path.with_stem(f"{path.stem}.{number}") for number in count(2))
    return next(one for one in chain([path], numbered) if not lexists(one))


class Download:
    """A streamed reply that holds a file. Call `save` or `read`, once."""

    def __init__(self, response: httpx.Response) -> None:
        self._response = response
        offered = response.headers.get("content-disposition", "").partition("filename")[2]
        offered = unquote(offered.removeprefix("*=UTF-8''").strip('="'))
        # The server's suggestion holds users' text. It must not lead to another folder or a hidden file.
        self.name = PureWindowsPath(offered).name.lstrip(".") or "download"

    def read(self) -> bytes:
        with _translate_errors(self._response.url):
            return self._response.read()

    def save(self, path: Path | str, progress: Progress | None = None) -> Path:
        """Save to this file, or to a new file in this folder, and return its path. The write is atomic."""
        path = _unused_path(Path(path, self.name)) if Path(path).is_dir() else Path(path)
        size = int(self._response.headers.get("content-length", 0))
        with closing(self._response), _translate_errors(self._response.url), atomic_write(path) as file:
            for chunk in self._response.iter_bytes():
                file.write(chunk)
                if progress:
                    progress(self._response.num_bytes_downloaded, size)
        return path


class Connection:
    def __init__(self, server: str, token: str | None = None) -> None:
        """`server` is the console's address, such as `https://label.example`."""
        try:
            url = httpx.URL(server)
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise BadInput(f"{server!r} is not a server's address. Write it as https://HOST.")
        if token and not (token.isascii() and token.isprintable()):
            raise BadInput("The token has characters in it that no token has.")
        self.server = str(url.copy_with(query=None, fragment=None)).rstrip("/")
        self._http = httpx.Client(
            base_url=self.server,
            headers={"Authorization": f"Bearer {token.strip()}"} if token else {},
            timeout=TIMEOUT,
            verify=url.scheme == "https",  # Loading certificates takes longer than most commands do.
            trust_env=url.host not in LOOPBACK,  # A proxy must not get to see a local token.
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def _send(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, Any] | None = None,
        body: BaseModel | None = None,
        content: Content | None = None,
        media_type: str = "application/octet-stream",
        stream: bool = False,
    ) -> httpx.Response:
        if body is not None:
            content, media_type = body.model_dump_json(exclude_unset=True).encode(), "application/json"
        request = self._http.build_request(
            method,
            path,
            params={name: value for name, value in (query or {}).items() if value is not None},
            content=content,
            headers={} if content is None else {"Content-Type": media_type},
        )
        with _translate_errors(request.url):
            response = self._http.send(request, stream=stream)
            if response.is_success:
                return response
            response.read()
        try:
            problem = response.json()
            detail = str(problem["detail"])
            if problem.get("code") == HoldsWork.code:
                raise HoldsWork(detail)
        except (ValueError, KeyError, TypeError):
            moved = (
                f", and points to {response.headers['location']}" if response.has_redirect_location else ""
            )
            detail = f"{self.server} answered {response.status_code} {response.reason_phrase}{moved}."
        again = response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS
        raise (Unavailable if again else _ERRORS.get(response.status_code, KeytrackError))(detail)

    @overload
    def _call(self, reply: type[_Reply], method: str, path: str, **request: Any) -> _Reply: ...
    @overload
    def _call(self, reply: object, method: str, path: str, **request: Any) -> Any: ...
    def _call(self, reply: object, method: str, path: str, **request: Any) -> Any:
        content = self._send(method, path, **request).content
        try:
            return _adapter(reply).validate_json(content or b"null", extra="ignore")
        except ValidationError as error:
            raise KeytrackError(f"{self.server} does not answer as this version of keytrack does.") from error

    def _download(self, method: str, path: str, **request: Any) -> Download:
        return Download(self._send(method, path, stream=True, **request))
