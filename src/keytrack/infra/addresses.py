"""Which addresses keytrack may call at a user's request."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

from keytrack.errors import BadInput

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# `is_global` lets these through: protocol assignments, and the address of Azure's own services to a machine.
_NOT_PUBLIC = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))


def _unwrapped(address: Address) -> Address:
    """An IPv6 address that leads to an IPv4 one is judged as that."""
    if isinstance(address, IPv4Address):
        return address
    translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
    return address.ipv4_mapped or address.sixtofour or translated or address


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    if isinstance(address, IPv6Address):
        return address.is_global and address in _GLOBAL_UNICAST and not address.teredo
    return address.is_global and not address.is_multicast and not any(address in n for n in _NOT_PUBLIC)


def check_address(address: Address, allowed: Iterable[Network]) -> None:
    if not is_public(address) and not any(_unwrapped(address) in network for network in allowed):
        raise BadInput(
            f"{address} is not a public address. Allow it in the server's KEYTRACK_PRIVATE_NETWORKS."
        )
