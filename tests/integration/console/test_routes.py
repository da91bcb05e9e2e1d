"""How the console is served, and what the API has for its sake."""

import re
from datetime import timedelta
from pathlib import Path

import pytest

from memory_ops.ledger import token_use
from remq import CallerError
from tests.integration.outcomes.shop import Shop

STATIC = Path(__file__).parents[3] / "api/console/static"


def test_every_file_is_served_with_no_key_under_a_policy_that_allows_only_its_own(make_rig):
    rig = make_rig()
    rig.client.create_key("root", "admin")
    files = [file for file in STATIC.rglob("*") if file.is_file()]

    for url in ["/", *(f"/console/{file.relative_to(STATIC)}" for file in files)]:
        answer = rig.http.get(url)
        policy = answer.headers["content-security-policy"]
        assert (answer.status_code, policy.split("; ")[0]) == (200, "default-src 'none'"), url
        assert set(re.findall(r" ([^ ;]+)(?:;|$)", policy)) == {"'none'", "'self'", "'script'"}
    assert rig.http.get("/console/missing.js").status_code == 404


def test_a_search_wants_every_word_and_takes_wildcards_literally(rig):
    rig.note("A Refund is asked for", "Give back 100% of the price.")
    rig.note("A push is rejected", "Run git_pull first, 100 times if need be.")
    rig.note("用户要求退款", "先查询订单。")
    rig.note("Über eine Rechnung", "Zuerst die Bestellung lesen.")

    def found(search):
        return [memory.when_to_use[:4] for memory in rig.memories(search=search)]

    assert found("price  refund") == found("100%") == ["A Re"]
    assert found("_") == ["A pu"]
    assert found("退款") == ["用户要求"]
    assert found("über") == ["Über"]
    assert found("refund rejected") == []
    assert rig.client.list_memories("w", search="100", limit=1).total == 2


def test_a_preview_is_never_held_out_and_counts_as_no_run(make_rig):
    shop = Shop(make_rig())
    shop.client.edit_workspace("w", holdout=1)

    previewed, real = shop.retrieve(preview=True), shop.retrieve()

    assert [memory.id for memory in previewed.memories] == [shop.lesson]
    assert (previewed.withheld, real.withheld) == (False, True)
    impact = shop.client.get_impact("w")
    assert (impact.served.unreported, impact.withheld.unreported) == (0, 1)
    assert shop.counts() == (0, 0, 0)
    with pytest.raises(CallerError, match="no part of a run"):
        shop.retrieve("run-1", preview=True)


def test_a_workspace_tells_its_own_tokens_in_all_and_today(rig, monkeypatch):
    for workspace in ("w", "other"):
        rig.client.edit_workspace(workspace, holdout=0)
    today = token_use.now()
    for tokens, day in ((700, today - timedelta(days=1)), (42, today)):
        monkeypatch.setattr(token_use, "now", lambda day=day: day)
        with rig.engine.ledger.write("w") as db:
            token_use.add(db, "w", tokens)
    monkeypatch.setattr("memory_ops.ledger.workspaces.now", lambda: today)

    listed = rig.client.list_workspaces().items

    assert [(each.tokens_used, each.tokens_used_today) for each in listed] == [(742, 42), (0, 0)]
