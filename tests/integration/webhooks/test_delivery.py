import logging
import socket
import ssl
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import pytest

from memory_ops.models import ids
from memory_ops.settings.webhooks import WebhookSettings
from memory_ops.webhooks import delivery
from memory_ops.webhooks.ledger import rounds
from remq.workers.webhooks import WebhookSender
from tests.support.receiver import Receiver
from tests.support.rig import eventually


@pytest.fixture
def later(monkeypatch):
    """Moves the schedule's clock on. Signatures keep the real time."""
    ahead = [timedelta()]
    for module in (delivery, rounds):
        monkeypatch.setattr(module, "now", lambda: ids.now() + sum(ahead, timedelta()))
    return lambda **amount: ahead.append(timedelta(**amount))


def test_a_receiver_that_is_down_is_tried_with_one_event_and_then_gets_all(
    hooked, receiver, later, database_url, caplog
):
    caplog.set_level(logging.DEBUG, "memory_ops")
    rig = hooked(database_url)
    jobs = rig.end_jobs(12)
    receiver.respond = lambda _: 503
    assert [rig.send(), rig.send(), len(receiver.requests)] == [True, False, 8]
    for _ in range(3):
        later(hours=12)
        assert [rig.send(), rig.send()] == [True, False]
    failing = rig.webhook()
    assert len(receiver.requests) == 11
    assert (failing.state, failing.waiting, failing.last_error) == (
        "failing",
        12,
        "it answered 503",
    )

    receiver.respond = lambda _: 204
    later(minutes=1)
    while rig.send():
        pass

    assert sorted(event["data"]["job_id"] for event in receiver.events) == sorted(jobs)
    assert len({request.id for request in receiver.requests}) == 12
    mended = rig.webhook()
    assert (mended.state, mended.waiting, mended.delivered) == ("on", 0, 12)
    assert mended.id in caplog.text
    assert receiver.secret not in caplog.text and "in-the-url" not in caplog.text


def test_a_refused_event_blocks_no_other_and_is_dropped_after_days(hooked, receiver, later):
    rig = hooked()
    [bad] = rig.end_jobs()
    receiver.respond = lambda request: 500 if request.event["data"]["job_id"] == bad else 204
    rig.send()
    rig.end_jobs()
    rig.send()
    assert len(receiver.events) == 1

    hours = 0
    while rig.webhook().waiting:
        later(hours=1)
        hours += 1
        rig.send()

    assert 72 <= hours <= 76
    assert 20 < len(receiver.requests) < 50
    assert (rig.webhook().delivered, rig.webhook().dropped) == (1, 1)


def test_only_days_of_a_receivers_own_failure_drop_what_waits(hooked, receiver, later):
    rig = hooked()
    rig.end_jobs(10)
    receiver.stop()
    later(days=7)  # Remq itself was off
    rig.send()
    assert (rig.webhook().waiting, rig.webhook().dropped) == (10, 0)
    assert rig.webhook().last_error == "the connection failed: Connection refused"
    later(days=3, minutes=1)
    rig.send()
    assert (rig.webhook().waiting, rig.webhook().dropped) == (0, 10)


def test_a_redirect_is_a_failure_and_is_not_followed(hooked, receiver):
    rig = hooked()
    rig.end_jobs()
    receiver.respond = lambda request: request.headers.update(Location=receiver.url) or 307
    rig.send()
    assert (len(receiver.requests), rig.webhook().waiting) == (1, 1)
    assert rig.webhook().last_error == "it answered 307, and redirects are not followed"


def test_retry_after_is_obeyed(hooked, receiver, later):
    rig = hooked()
    rig.end_jobs()
    receiver.respond = lambda request: request.headers.update({"Retry-After": "600"}) or 429
    tried = [rig.send(), later(minutes=8) or rig.send(), later(minutes=2) or rig.send()]
    assert tried == [True, False, True]


def test_410_switches_it_off_until_an_admin_switches_it_on(hooked, receiver, later):
    rig = hooked()
    kept = rig.end_jobs()
    receiver.respond = lambda _: 410
    rig.send()
    rig.end_jobs()
    later(hours=5)
    assert (rig.send(), rig.webhook().state) == (False, "off")
    [entry] = rig.client.list_audit("w", action="webhook.disabled").items
    assert (entry.actor, entry.target) == ("(remq)", "hook")

    receiver.respond = lambda _: 204
    rig.client.edit_webhook("w", "hook", enabled=True)
    rig.send()
    assert [event["data"]["job_id"] for event in receiver.events] == kept


def test_an_old_addresss_late_410_does_not_switch_the_new_one_off(hooked, receiver):
    rig = hooked()
    rig.end_jobs()
    receiver.respond = lambda _: (
        rig.client.edit_webhook("w", "hook", url=f"{receiver.url}2") and 410
    )
    rig.send()
    assert (receiver.requests[0].status, rig.webhook().state) == (410, "on")


def test_a_receiver_that_trickles_is_cut_off(hooked, receiver):
    def trickle(request):
        with suppress(OSError):
            request.http.wfile.write(b"HTTP/1.1 ")
            while True:
                request.http.wfile.write(b" ")
                time.sleep(0.02)

    rig = hooked(timeout_seconds=0.3)
    rig.end_jobs()
    receiver.respond = trickle
    rig.send()
    assert rig.webhook().last_error == "no answer within 0.3 s (webhooks.timeout_seconds)"


def test_a_hanging_receiver_holds_up_nothing_and_two_workers_send_once(
    hooked, receiver, database_url
):
    rig, released = hooked(database_url, timeout_seconds=200), threading.Event()
    receiver.respond = lambda _: released.wait() and 204
    senders = [WebhookSender(rig.engine), WebhookSender(rig.engine)]

    def sent(to, count):
        eventually(lambda: [its.start_ready() for its in senders] and len(to.requests) >= count)

    with Receiver() as quick:
        quick.listen_to(rig.client, name="quick")
        try:
            rig.end_jobs()
            sent(receiver, 1)
            assert rig.note("Deploying", "Migrate first.").status == "succeeded"
            rig.end_jobs(10)
            sent(quick, 12)
            assert len(receiver.requests) == 1
        finally:
            released.set()
        sent(receiver, 12)
        for sender in senders:
            sender.stop()
    assert (len(receiver.requests), len(quick.requests)) == (12, 12)


def test_the_address_is_checked_again_for_each_request(hooked, receiver):
    rig = hooked()
    rig.end_jobs()
    strict = rig.engine.settings.model_copy(update={"webhooks": WebhookSettings()})
    rig.engine = replace(rig.engine, settings=strict)
    rig.send()
    assert receiver.requests == []
    assert "webhooks.allowed_networks" in rig.webhook().last_error


def test_a_name_is_looked_up_once_and_only_an_allowed_address_is_used(
    hooked, receiver, monkeypatch
):
    """The made-up resolver's first answer is loopback too, but not the allowed address."""
    real, asked = socket.getaddrinfo, []

    def resolver(host, *arguments, **options):
        asked.append(host)
        answers = ["127.0.0.2", "127.0.0.1"] if host == "receiver.test" else [host]
        return [found for its in answers for found in real(its, *arguments, **options)]

    rig = hooked()
    monkeypatch.setattr(socket, "getaddrinfo", resolver)
    rig.client.edit_webhook("w", "hook", url=f"http://receiver.test:{receiver.port}/a?b")
    rig.end_jobs()
    asked.clear()
    rig.send()

    [request] = receiver.requests
    assert asked == ["receiver.test", "127.0.0.1"]
    assert request.http.headers["Host"] == f"receiver.test:{receiver.port}"
    assert request.http.path == "/a?b"


def test_https_needs_a_certificate_that_is_trusted(hooked, monkeypatch):
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
    name = ["-subj", "/CN=receiver", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", *make.split(), *name], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert", "key")
    rig = hooked(events=["job.failed"])
    with Receiver(tls) as secure:
        secure.listen_to(rig.client, name="secure")
        rig.end_jobs()
        rig.send()
        refused = rig.client.edit_webhook("w", "secure", enabled=True)
        assert refused.last_error.startswith("its certificate was refused: self")

        monkeypatch.setenv("SSL_CERT_FILE", "cert")  # read once, so it takes a new process
        monkeypatch.setenv("REMQ_WEBHOOKS__ALLOWED_NETWORKS", '["127.0.0.1"]')
        rig.close()
        program = "import remq; remq.Remq().list_workspaces()"
        subprocess.run([sys.executable, "-c", program], check=True)
        assert len(secure.events) == 1
