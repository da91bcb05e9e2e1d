"""Where a webhook may lead. A worker can reach hosts that the holder of a key must not."""

import re
import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple

import httpx

from memory_ops.models.errors import CallerError
from memory_ops.settings.webhooks import Network

_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[\w.:-]+")
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Some versions of `ipaddress` take these for public. The first two hold clouds' own services.
_ALSO_PRIVATE = [ip_network(its) for its in ("192.0.0.0/24", "168.63.129.16/32", "3fff::/20")]


class Target(NamedTuple):
    tls: bool
    host: str
    port: int
    authority: str
    path: str


def read_url(text: str) -> Target:
    """Its errors never quote the path or the query, which may hold a token."""
    try:
        url = httpx.URL(text.strip())
    except (httpx.InvalidURL, UnicodeError):
        raise CallerError("this is not a URL", field="url") from None
    host = url.raw_host.decode()
    if url.scheme not in _PORTS or not _HOST.fullmatch(host):
        raise CallerError("the URL must start with https:// or http://, and a host", field="url")
    if url.userinfo:
        raise CallerError(
            "the URL must hold no user or password: the signature says who sends", field="url"
        )
    port = _PORTS[url.scheme] if url.port is None else url.port
    if not 0 < port < 2**16:
        raise CallerError("the URL's port must be from 1 to 65535", field="url")
    return Target(url.scheme == "https", host, port, url.netloc.decode(), url.raw_path.decode())


def resolve(target: Target, allowed: Sequence[Network]) -> list[str]:
    """The host's addresses. Connect to these and not to the name, which could change its answer."""
    try:
        found = socket.getaddrinfo(target.host, target.port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise CallerError(
            f"the name {target.host} can't be resolved", code="unknown_host", field="url"
        ) from None
    addresses = list(dict.fromkeys(str(its[4][0]) for its in found))
    if usable := [its for its in addresses if may_connect(ip_address(its), allowed)]:
        return usable
    raise CallerError(
        f"{target.host} is not a public address: to allow it, add its network to "
        "webhooks.allowed_networks",
        code="private_address",
        field="url",
    )


def may_connect(address: IPv4Address | IPv6Address, allowed: Sequence[Network] = ()) -> bool:
    address = _without_wrapping(address)
    if any(address in network for network in allowed):
        return True
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    is_special = address.is_multicast or any(address in network for network in _ALSO_PRIVATE)
    return address.is_global and not is_special


def _without_wrapping(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """Some IPv6 addresses are another way to reach an IPv4 one."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
