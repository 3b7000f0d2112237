"""One POST to an address that a user chose."""

import asyncio
import socket
import ssl
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from email.utils import parsedate_to_datetime
from functools import cache
from ipaddress import ip_address

import httpx

from keytrack.infra.addresses import Address, Network, check_address
from keytrack.infra.events.consumer import TryAgain

CONNECT_SECONDS = 5  # For each of the host's addresses.
WHOLE_SECONDS = 15
LONGEST_PAUSE_SECONDS = 24 * 3600  # that a receiver can ask for

Resolver = Callable[[str], Awaitable[Sequence[Address]]]
_trusted = cache(ssl.create_default_context)


class NotDelivered(TryAgain):
    """A failure that is worth a retry. Its text omits the URL's path and the reply, which may be secret."""


class Gone(Exception):
    """The receiver answered 410, which asks for no more deliveries."""


async def resolve(host: str) -> list[Address]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [ip_address(socket_address[0]) for *_, socket_address in found]


async def post(
    url: httpx.URL, headers: Mapping[str, str], body: bytes, allowed: Sequence[Network], resolver: Resolver
) -> None:
    """The name is looked up once, and only an address that was checked is called: no proxy, no redirect."""
    try:
        async with asyncio.timeout(WHOLE_SECONDS):
            addresses = await resolver(url.raw_host.decode())
            for address in addresses:
                check_address(address, allowed)
            status, retry_after = await _post_to_any(addresses, url, headers, body)
    except (TimeoutError, httpx.TimeoutException):
        raise NotDelivered(f"{url.host} did not answer in time.") from None
    except (OSError, httpx.TransportError) as error:
        raise NotDelivered(f"{url.host} cannot be reached: {error}") from None
    if status == httpx.codes.GONE:
        raise Gone(f"{url.host} answered 410, so nothing more is sent until a test succeeds.")
    if httpx.codes.is_redirect(status):
        raise NotDelivered(f"{url.host} answered {status}, and redirects are not followed.")
    if not httpx.codes.is_success(status):
        raise NotDelivered(f"{url.host} answered {status}.", _seconds_of(retry_after))


def _seconds_of(retry_after: str) -> float:
    """The header holds seconds or a date. Anything else counts as 0."""
    try:
        seconds = (
            int(retry_after)
            if retry_after.isdecimal()
            else parsedate_to_datetime(retry_after).timestamp() - time.time()
        )
    except (ValueError, OverflowError):
        return 0
    return min(seconds, LONGEST_PAUSE_SECONDS)


async def _post_to_any(
    addresses: Sequence[Address], url: httpx.URL, headers: Mapping[str, str], body: bytes
) -> tuple[int, str]:
    """The reply's status, and its Retry-After header."""
    failure: Exception = OSError("it has no address")
    timeout = httpx.Timeout(None, connect=CONNECT_SECONDS)
    async with httpx.AsyncClient(verify=_trusted(), trust_env=False, timeout=timeout) as client:
        for address in addresses:
            try:
                async with client.stream(
                    "POST",
                    url.copy_with(host=str(address)),
                    content=body,
                    headers={**headers, "Host": url.netloc.decode()},
                    extensions={"sni_hostname": url.raw_host.decode()},  # The certificate must be the name's.
                ) as response:
                    return response.status_code, response.headers.get("Retry-After", "")
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                failure = error
    raise failure
