"""Which addresses are allowed. These tests connect to none of them."""

from ipaddress import ip_address

import pytest

from keytrack.errors import BadInput
from keytrack.infra.addresses import check_address, is_public
from keytrack.infra.settings import Settings

PRIVATE = ["0.0.0.0", "10.1.2.3", "100.64.0.1", "127.0.0.1", "169.254.0.1", "172.16.0.1", "192.168.0.1"]


@pytest.mark.parametrize("address", PRIVATE)
def test_a_private_address_stays_private_inside_ipv6(address):
    number = int(ip_address(address))
    six_to_four = f"2002:{number >> 16:x}:{number & 0xFFFF:x}::1"
    for written in (address, f"::ffff:{address}", f"::{address}", f"64:ff9b::{address}", six_to_four):
        assert not is_public(ip_address(written)), written


@pytest.mark.parametrize(
    "address",
    ["::", "::1", "fc00::1", "fe80::1", "fec0::1", "ff0e::1", "224.0.0.1", "192.0.0.99", "240.0.0.1"],
)
def test_other_addresses_that_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["11.0.0.1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1", "2600::1"])
def test_public_addresses(address):
    assert is_public(ip_address(address))


def test_the_operator_allows_networks_one_by_one(monkeypatch):
    assert Settings().private_networks == ()
    monkeypatch.setenv("KEYTRACK_PRIVATE_NETWORKS", "10.1.0.0/16, ::1")
    allowed = Settings().private_networks
    for address in ("10.1.2.3", "::ffff:10.1.2.3", "::1"):
        check_address(ip_address(address), allowed)
    with pytest.raises(BadInput, match="KEYTRACK_PRIVATE_NETWORKS"):
        check_address(ip_address("10.2.0.1"), allowed)
