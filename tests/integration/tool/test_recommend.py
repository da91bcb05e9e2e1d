import random
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from types import SimpleNamespace

import pytest

import remq
from tests.support.cli import Command

WEATHER = ["Will it rain in Oslo?", "Forecast for the weekend", "How hot is it in Cairo today?"]
MONEY = ["Convert 20 dollars to yen", "Price of Apple shares", "What is the euro worth?"]
CHINESE_WEATHER = ["明天北京会下雨吗", "上海周末的天气预报", "今天广州的气温是多少"]
CHINESE_MONEY = ["把二十美元换成日元", "苹果公司的股票价格", "欧元的汇率涨了没有"]


def calls(tool, tasks, success, times=1):
    return [{"tool": tool, "task": task, "success": success} for task in tasks * times]


def record(rig, *groups):
    job = rig.client.add_tool_calls("w", [call for group in groups for call in group])
    assert rig.finish(job).status == "succeeded"


def best(rig, task, **options):
    return rig.client.recommend("w", task, **options).tools[0]


@dataclass
class Renamed:
    embedder: object
    model: str = "another-model"

    def __getattr__(self, name):
        return getattr(self.embedder, name)


def test_a_tool_is_recommended_for_its_kind_of_task_by_meaning(rig):
    record(rig, calls("weather", WEATHER, True), calls("money", MONEY, True, times=5))
    assert best(rig, "Expect snow or storms tomorrow?").tool == "weather"
    assert best(rig, "Sterling exchange rate").tool == "money"


@pytest.mark.parametrize(
    ("weather", "money", "asked"),
    [
        (WEATHER, MONEY, ["Is rain forecast for Lima?", "Convert euros to dollars"]),
        (CHINESE_WEATHER, CHINESE_MONEY, ["深圳明天的天气会下雨吗", "美元和日元的汇率"]),
    ],
)
def test_tools_with_equal_rates_rank_by_how_they_did_on_similar_tasks(
    make_rig, weather, money, asked
):
    rig = make_rig()
    for tool, good, bad in (("a", weather, money), ("b", money, weather)):
        record(rig, (calls(tool, good, True) + calls(tool, bad, False)) * 4)

    assert [best(rig, task).tool for task in asked] == ["a", "b"]
    first, second = rig.client.recommend("w", asked[0]).tools
    assert first.interval[0] < first.expected_success < first.interval[1]
    assert first.expected_success > 0.7 > 0.3 > second.expected_success
    assert (first.evidence.calls, first.evidence.successes) == (24, 12)


def test_a_tool_that_has_just_broken_falls_behind_one_with_a_worse_record(make_rig):
    rig = make_rig()
    mixed = calls("steady", WEATHER, True, 3) + calls("steady", WEATHER, False)
    record(rig, mixed * 5, calls("broken", WEATHER, True, 60))
    assert best(rig, WEATHER[0]).tool == "broken"

    record(rig, calls("broken", WEATHER, False, 7))

    assert rig.client.get_tool("w", "broken").success_rate > 0.89
    assert best(rig, WEATHER[0]).tool == "steady"


def test_a_long_record_beats_a_lucky_call_and_has_the_narrower_interval(make_rig):
    rig = make_rig()
    record(rig, calls("proven", [None], False, 3), calls("proven", [None], True, 40))
    record(rig, calls("lucky", [None], True))

    found = rig.client.recommend("w", "Anything", tools=["new", "lucky", "proven", "new"]).tools

    assert [each.tool for each in found] == ["proven", "lucky", "new"]
    widths = [high - low for low, high in (each.interval for each in found)]
    assert widths[0] < widths[1] < widths[2] == 1
    assert rig.client.recommend("empty", "Anything").tools == []


def test_explore_gives_an_untried_tool_its_chance_but_not_a_proven_failure(make_rig, monkeypatch):
    chance = random.Random(0)
    monkeypatch.setattr(
        "memory_ops.kinds.tool.recommend.random", SimpleNamespace(Random=lambda: chance)
    )
    rig = make_rig()
    fair = calls("fair", WEATHER, True, 3) + calls("fair", WEATHER, False)
    record(rig, fair * 3, calls("bad", WEATHER, False, 12))
    tools = ["bad", "untried", "fair"]

    picks = Counter(best(rig, WEATHER[0], tools=tools, explore=True).tool for _ in range(25))

    assert best(rig, WEATHER[0], tools=tools).tool == "fair"
    assert picks["fair"] > picks["untried"] >= 2 and not picks["bad"]


@pytest.mark.parametrize("cause", ["new model", "cancelled job"])
def test_tasks_without_vectors_count_by_words_and_are_embedded_again(make_rig, monkeypatch, cause):
    rig = make_rig()
    job = rig.client.add_tool_calls("w", calls("w", WEATHER, True) + calls("m", MONEY, True))
    if cause == "new model":
        rig.finish(job)
        rig.swap(embedder=Renamed(rig.engine.embedder))
    else:
        rig.client.cancel_job(job.id)
        monkeypatch.setattr("memory_ops.kinds.tool.recommend._VECTOR_OVERDUE", timedelta(0))

    assert best(rig, "Will it rain?").tool == "w"
    assert best(rig, "Expect snow or storms tomorrow?").evidence.similar_calls == 0

    assert rig.step() and not rig.step()
    assert best(rig, "Expect snow or storms tomorrow?").tool == "w"
    assert not rig.step()


def test_a_reindex_embeds_the_tasks_of_every_workspace_again(rig, monkeypatch):
    monkeypatch.setattr("memory_ops.kinds.tool.vectors._TASKS_IN_A_PART", 4)
    recorded = calls("weather", WEATHER, True) + calls("money", MONEY, True)
    for workspace in "vw":
        rig.finish(rig.client.add_tool_calls(workspace, recorded))
    rig.swap(embedder=Renamed(rig.engine.embedder))

    assert rig.finish(rig.client.reindex()).status == "succeeded"

    for workspace in "vw":
        first, _ = rig.client.recommend(workspace, "Expect snow or storms tomorrow?").tools
        assert first.tool == "weather" and first.evidence.similar_calls > 0
    assert not rig.step()


def test_a_request_past_a_limit_is_refused_by_name(make_rig):
    rig = make_rig(limits={"query_chars": 10, "items": 2})
    with pytest.raises(remq.CallerError, match="query_chars"):
        rig.client.recommend("w", "x" * 11)
    with pytest.raises(remq.CallerError, match=r"limits\.items"):
        rig.client.recommend("w", "x", tools=["a", "b", "c"])


def test_the_commands_print_tables_and_json_and_keep_text_harmless(make_rig, monkeypatch, capsys):
    rig = make_rig()
    command = Command(rig, monkeypatch, capsys)
    failure = {"tool": "fx/rates", "success": False, "output": "Error: closed\x1b[H", "seconds": 2}
    record(rig, calls("weather", WEATHER, True), calls("fx/rates", MONEY, True), [failure])

    listed, shown = command("tools", "-w", "w").out, command("tools", "fx/rates", "-w", "w").out
    ranked = command("recommend", "Is it raining?", "-w", "w").out

    assert "75% (30-95%)" in listed and "2.0 s" in listed and "2 of 2 tools" in listed
    assert "closed" in shown and "\x1b" not in shown
    assert [line.split()[0] for line in ranked.splitlines()] == ["tool", "weather", "fx/rates"]
    assert command.json("tools", "-w", "w")["total"] == 2
    assert command.json("tools", "fx/rates", "-w", "w")["calls"] == 4
    chosen = command.json("recommend", "Rain?", "-w", "w", "--tool", "fx/rates", "--explore")
    assert [each["tool"] for each in chosen["tools"]] == ["fx/rates"]
    assert "has no tool calls" in command("tools").out
    assert command("tools", "unknown", "-w", "w").status == 2
    rig.finish(rig.client.add_rule("w", "pay", [], "Ask a manager."))
    assert "not called yet\n\nRules\n- Ask a manager." in command("tools", "pay", "-w", "w").out
