import ssl
import time
from ipaddress import ip_address, ip_network

import httpx
import pytest
import trustme

from keytrack.errors import BadInput
from keytrack_stitcher.webhooks import posting
from keytrack_stitcher.webhooks.posting import NotDelivered, post
from tests.support.receiver import receiver

LOOPBACK = [ip_network("127.0.0.1")]


class FakeResolver:
    """A resolver that knows every name, and notes what it was asked."""

    def __init__(self, *addresses):
        self.addresses, self.asked = list(map(ip_address, addresses or ["127.0.0.1"])), []

    async def __call__(self, host):
        self.asked.append(host)
        return self.addresses


def send(server, allowed=LOOPBACK, names=None, scheme="http", host="hooks.test"):
    url = httpx.URL(f"{scheme}://{host}:{server.port}/secret-path?a=1")
    return post(url, {}, b"{}", allowed, names or FakeResolver())


async def test_the_name_is_looked_up_once_and_that_address_is_called(monkeypatch):
    with receiver() as server, receiver() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        await send(server, names=(names := FakeResolver()))
    (request,) = server.received
    assert (request.path, request.headers["host"]) == ("/secret-path?a=1", f"hooks.test:{server.port}")
    assert (names.asked, proxy.received) == (["hooks.test"], [])


@pytest.mark.parametrize("address", ["127.0.0.1", "::ffff:127.0.0.1"])
async def test_a_name_that_leads_to_a_private_address_is_not_called(address):
    with receiver() as server, pytest.raises(BadInput, match="not a public address"):
        await send(server, allowed=[], names=FakeResolver(address))
    assert server.received == []


async def test_one_address_that_is_not_allowed_refuses_the_name():
    with receiver() as server, pytest.raises(BadInput, match=r"127\.0\.0\.2"):
        await send(server, names=FakeResolver("127.0.0.1", "127.0.0.2"))
    assert server.received == []


async def test_a_redirect_is_not_followed():
    with (
        receiver() as elsewhere,
        receiver(lambda _: (307, {"Location": elsewhere.url}, b"")) as server,
        pytest.raises(NotDelivered, match="redirects are not followed"),
    ):
        await send(server)
    assert elsewhere.received == []


async def test_an_error_shows_neither_the_path_nor_the_reply():
    with receiver(lambda _: (500, {}, b"inner words")) as server, pytest.raises(NotDelivered) as error:
        await send(server)
    assert str(error.value) == "hooks.test answered 500."


async def test_a_receiver_that_hangs_is_given_up_on(monkeypatch):
    monkeypatch.setattr(posting, "WHOLE_SECONDS", 0.1)
    with (
        receiver(lambda _: time.sleep(1) or (204, {}, b"")) as server,
        pytest.raises(NotDelivered, match="in time"),
    ):
        await send(server)


async def test_the_certificate_must_be_that_of_the_name(monkeypatch):
    authority, trusted = trustme.CA(), ssl.create_default_context()
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("hooks.test").configure_cert(tls)
    authority.configure_trust(trusted)
    with receiver(tls=tls) as server:
        with pytest.raises(NotDelivered, match="CERTIFICATE_VERIFY_FAILED"):
            await send(server, scheme="https")
        monkeypatch.setattr(posting, "_trusted", lambda: trusted)
        with pytest.raises(NotDelivered, match="mismatch"):
            await send(server, scheme="https", host="other.test")
        await send(server, scheme="https")
    assert len(server.received) == 1
