from pathlib import Path

import pytest

from memory_ops.lifecycle.ledger.backup import back_up
from memory_ops.lifecycle.ledger.restore import restore
from remq import CallerError, Conflict, NotFound
from tests.support.cli import Command


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::1]", "[::ffff:127.0.0.1]", "127.1"])
def test_loopback_is_refused_by_default(make_rig, receiver, host):
    rig = make_rig()
    with pytest.raises(CallerError, match="allowed_networks") as refusal:
        rig.client.create_webhook("w", "hook", f"http://{host}:{receiver.port}/")
    assert (refusal.value.code, refusal.value.field) == ("private_address", "url")
    assert rig.client.list_workspaces().items == []


def test_a_bad_request_changes_nothing(hooked, receiver):
    rig = hooked()
    before = rig.webhook()
    with pytest.raises(CallerError, match="allowed_networks"):
        rig.client.edit_webhook("w", "hook", url=f"http://127.0.0.2:{receiver.port}/")
    with pytest.raises(CallerError, match=r"job\.succeeded"):
        rig.client.edit_webhook("w", "hook", events=["job.done"])
    with pytest.raises(Conflict):
        rig.client.create_webhook("w", "hook", receiver.url)
    with pytest.raises(NotFound):
        rig.client.delete_webhook("other", "hook")
    assert rig.client.list_webhooks("w").items == [before]


def test_the_secret_is_shown_once_and_changes_are_audited(hooked, receiver):
    rig = hooked()
    rig.note("Deploying", "Migrate first.")
    edited = rig.http.patch("/v1/workspaces/w/webhooks/hook", json={"url": receiver.url})
    listed, export = (rig.http.get(f"/v1/workspaces/w/{its}") for its in ("webhooks", "export"))
    deleted = rig.http.delete("/v1/workspaces/w/webhooks/hook")
    audit = rig.http.get("/v1/workspaces/w/audit?target=hook")

    for answer in (edited, listed, export, deleted, audit):
        assert receiver.secret.removeprefix("whsec_") not in answer.raise_for_status().text
    assert "in-the-url" not in export.text + audit.text
    leads = f"It leads to 127.0.0.1:{receiver.port}."
    assert [(its["action"], its["reason"]) for its in audit.json()["items"]] == [
        ("webhook.deleted", None),
        ("webhook.edited", leads),
        ("webhook.created", leads),
    ]
    assert not rig.send()


def test_it_outlives_an_import_and_goes_with_its_workspace(hooked, receiver, database_url):
    rig = hooked(database_url)
    rig.note("Deploying", "Migrate first.")
    rig.client.export_workspace("w", Path("w.jsonl"))
    rig.finish(rig.client.import_workspace("w", Path("w.jsonl"), replace=True))
    assert rig.webhook().waiting == 2

    receiver.respond = lambda _: rig.client.erase_workspace("w") and 410
    rig.client.edit_webhook("w", "hook", enabled=True)
    rig.send()

    assert rig.client.list_webhooks("w").items == rig.client.list_workspaces().items == []
    assert not rig.client.list_audit("w", target="hook").items
    assert not rig.send()


def test_a_restore_sends_to_no_address_that_was_dropped(hooked, receiver):
    rig = hooked()
    rig.client.create_webhook("w", "dropped", receiver.url)
    back_up(rig.engine.settings, Path("backup.db"))
    rig.client.delete_webhook("w", "dropped")
    rig.client.edit_webhook("w", "hook", url=f"{receiver.url}2")

    restore(rig.engine.settings, Path("backup.db"), replace=True)

    found = [(its.url, its.state) for its in rig.client.list_webhooks("w").items]
    assert found == [(f"{receiver.url}2", "on"), (receiver.url, "off")]


def test_the_command(hooked, receiver, monkeypatch, capsys):
    rig = hooked()
    remq = Command(rig, monkeypatch, capsys)
    assert remq("webhooks", "delete", "hook", "-w", "w").status == 0
    assert remq("webhooks", "list", "-w", "w").out == "w has no webhooks.\n"
    created = remq("webhooks", "create", "ci", receiver.url, "-w", "w", "-e", "job.cancelled")
    receiver.secret, receiver.respond = created.out.strip(), lambda _: 401
    rig.end_jobs()
    rig.send()

    state, address, error = remq("webhooks", "list", "-w", "w").out.splitlines()
    assert state.startswith("ci: failing since ") and "0 delivered, 1 waiting" in state
    assert address == f"  {receiver.url} gets job.cancelled"
    assert error.endswith("it answered 401")
    assert remq.json("webhooks", "edit", "ci", "-w", "w", "--off")["state"] == "off"
    assert remq("webhooks", "edit", "ci", "-w", "w").status == 2
