"""Whole runs of the command, on real Remq and gymnasium. The agent is scripted."""

import json
import re
import sys

import pytest

from benchmarks.experiments.__main__ import main
from benchmarks.experiments.episodes import play
from benchmarks.experiments.harness import Model
from benchmarks.experiments.world_process import WorldProcess
from tests.support.scripted_llm import ScriptedLLM, Status, prompt_of


@pytest.fixture
def agent():
    with ScriptedLLM() as server:
        yield server


def command(agent, experiment, flags):
    endpoint = ["--model", "scripted", "--base-url", agent.base_url]
    return [experiment, *endpoint, "--out", "run", *flags.split()]


def rows(folder):
    return [json.loads(line) for line in (folder / "run/results.jsonl").read_text().splitlines()]


def test_only_the_memory_arms_see_memory_and_no_arm_sees_the_level(agent, tmp_path, capsys):
    def choose(body):
        chances = re.findall(r"(search_\w) (\d+)%", body["messages"][1]["content"])
        return max(chances, key=lambda pair: int(pair[1]))[0] if chances else "I can't tell."

    agent.respond = choose
    main(command(agent, "tool-choice", "--seeds 1 --test 9"))

    prompts = [prompt_of(body) for body in agent.requests]
    assert ["worked in" in prompt for prompt in prompts] == [False] * 9 + [True] * 9 + [False] * 9
    assert not any(re.search(r"\b(simple|moderate|complex)\b", prompt) for prompt in prompts)
    shown = capsys.readouterr().out
    assert "pass@1 no memory  0.544" in shown
    assert "no memory: no tool was named in 9 of 9 attempts" in shown
    assert float(re.search(r"recommend .* lift (\S+)", shown)[1]) > 0.15


def test_a_stopped_run_resumes_and_its_lessons_reach_one_arm(agent, tmp_path, capsys):
    def walk(body):
        """The shortest safe way, but on a test map only with a lesson in the prompt."""
        system, request = (message["content"] for message in body["messages"][:2])
        lake = re.findall(r"^[SFHG ]+$", request, re.M)
        trained.update([] if trained else [request])
        if request not in trained and "`move" not in system:
            return "up"
        row, column = re.search(r"row (\d), column (\d)", body["messages"][-1]["content"]).groups()
        return way([line.split() for line in lake], int(row) - 1, int(column) - 1)[0]

    def way(lake, row, column):
        if max(row, column) == 3 or lake[row][column] == "H":
            return None
        if lake[row][column] == "G":
            return []
        onward = {"down": way(lake, row + 1, column), "right": way(lake, row, column + 1)}
        return next(([move, *rest] for move, rest in onward.items() if rest is not None), None)

    trained = set()
    flags = "--size 3 --train 1 --test 2 --attempts 1 --max-steps 4"
    agent.respond = walk
    agent.queue(*[walk] * 9, Status(401, "the key ran out"))
    with pytest.raises(SystemExit, match="the key ran out"):
        main(command(agent, "frozenlake", flags))
    assert [row["arm"] for row in rows(tmp_path)] == ["training", "no memory"]
    with (tmp_path / "run/results.jsonl").open("a") as file:
        file.write('{"seed": 0, "arm": "les')

    main(command(agent, "frozenlake", flags))

    assert len(agent.requests) == 10 + 3 * 4
    training, *tested = rows(tmp_path)
    assert training["task"] not in {row["task"] for row in tested}
    assert [(row["arm"], row["score"]) for row in tested] == [("no memory", 0), ("lessons", 1)] * 2
    assert "lift +1.000" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="another slippery"):
        main(command(agent, "frozenlake", f"{flags} --slippery"))


def test_a_full_window_fails_the_attempt_and_not_the_run(agent):
    agent.queue("Hmm.", "Not up, so down", Status(400, "exceeds the available context size"))
    lake = WorldProcess(
        "frozenlake", sys.executable, {"size": 3, "slippery": False, "max_steps": 9}
    )

    with lake.opened() as ask:
        result = play(ask, Model("scripted", agent.base_url, {}, 60), "SFF/FFF/FFG", 0, None)

    assert (result["score"], result["notes"]) == (0, ["the window filled"])
    assert result["messages"][-1]["content"] == "You are at row 2, column 1."
