"""These only classify and parse: nothing here opens a socket or looks up a name."""

from ipaddress import ip_address, ip_network

import pytest

from memory_ops.models.errors import CallerError
from memory_ops.webhooks.addresses import may_connect, read_url

PRIVATE = """
    127.0.0.1 127.8.9.10 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1
    169.254.169.254 100.100.100.200 192.0.0.192 168.63.129.16 198.18.0.1 192.0.2.1 224.0.0.1
    240.0.0.1 255.255.255.255
    :: ::1 fe80::1 fe80::1%eth0 fec0::1 fc00::1 fd00:ec2::254 ff02::1 ff0e::1 2001:db8::1 2001::1
    ::ffff:127.0.0.1 ::ffff:169.254.169.254 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::
"""
PUBLIC = "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::8.8.8.8"


def test_only_public_addresses_pass():
    assert [its for its in PRIVATE.split() if may_connect(ip_address(its))] == []
    assert [its for its in PUBLIC.split() if not may_connect(ip_address(its))] == []


def test_an_allowed_network_opens_itself_and_no_other():
    allowed = [ip_network("10.0.0.0/24"), ip_network("fc00::/64")]
    passed = [its for its in PRIVATE.split() if may_connect(ip_address(its), allowed)]
    assert passed == ["10.0.0.1", "fc00::1", "64:ff9b::10.0.0.1", "2002:a00:1::"]


@pytest.mark.parametrize(
    ("url", "target"),
    [
        (" HTTPS://A.example/x y?t=é#z\n", (True, "a.example", 443, "/x%20y?t=%C3%A9")),
        ("http://[::1]:81", (False, "::1", 81, "/")),
        ("http://bücher.example", (False, "xn--bcher-kva.example", 80, "/")),
    ],
)
def test_a_url_is_read_as_it_will_be_sent(url, target):
    read = read_url(url)
    assert (read.tls, read.host, read.port, read.path) == target


@pytest.mark.parametrize(
    "url",
    [
        *("", "a.example/token", "ftp://a.example/token", "file:///token", "http:///token"),
        *("http://me:token@a.example", "http://a.example:0", "http://a.example:70000/token"),
        *("http://a.example:token", "http://a b/token", "http://a.example/token\r\nX: y"),
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(url):
    with pytest.raises(CallerError) as refusal:
        read_url(url)
    assert refusal.value.field == "url"
    assert "token" not in str(refusal.value)
