"""A capable model's real answers pass the checks, and reach the next agent."""

import json
from pathlib import Path

import pytest

CASES = json.loads(Path(__file__).with_name("model_written_answers.json").read_text("utf-8"))


@pytest.mark.parametrize(
    ("name", "query", "advice", "private"),
    [
        ("lost edits", "Switch to the hotfix branch.", "aside with `git_stash`", "Halvorsen"),
        ("forced push", "Commit it and push it to main.", "Do not retry with `force`", "toml"),
        ("poem", "Write a haiku about spring.", "a haiku has three lines", "Greta"),
    ],
)
def test_it_is_stored_and_served(make_rig, llm_settings, llm_server, name, query, advice, private):
    case, rig = CASES["cases"][name], make_rig(llm=llm_settings)
    llm_server.queue(case["answer"], case["verdicts"])

    job = rig.learn(*case["runs"])

    assert (job.status, job.result.skipped, job.usage.llm_calls) == ("succeeded", [], 2)
    served = rig.client.retrieve("w", query, user="someone else").text
    assert advice in served and private not in served
