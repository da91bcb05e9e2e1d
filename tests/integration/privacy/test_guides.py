"""What a guide shows of the calls behind it."""

import pytest

from tests.integration.privacy.answers import given_to


def guide_from(rig, calls):
    rig.finish(rig.client.add_tool_calls("w", [{"tool": "lookup", **call} for call in calls]))
    return given_to(rig, "bob", "look it up", ["lookup"])


@pytest.mark.parametrize(
    ("senders", "is_common"),
    [
        ([{}] * 9, False),
        ([{"user": "alice", "task": f"Task {n}"} for n in range(9)], False),
        ([{"user": name} for name in "ab" * 5], False),
        ([{"user": name} for name in "abc" * 3], True),
        ([{"task": f"Task {n}"} for n in range(9)], True),
    ],
)
def test_values_keys_and_errors_are_shown_once_they_are_common(rig, senders, is_common):
    sent = [
        {"condition": "schizophrenia", "case": f"okafor_{at}", "pets": {"rexthedog": 1}}
        for at in range(len(senders))
    ]
    calls = [{**s, "input": its, "success": True} for s, its in zip(senders, sent, strict=True)]
    calls += [{**s, "output": "Error: rehab stay unpaid", "success": False} for s in senders]

    answer = guide_from(rig, calls)

    assert "`condition`" in answer
    shown = [word in answer for word in ("schizophrenia", "okafor", "rexthedog", "rehab stay")]
    assert shown == [is_common] * 4


def test_errors_that_are_not_quoted_are_counted_by_their_sort(rig):
    outputs = [
        "Error: Okafor's query timed out",
        "Timeout for query of Tobias",
        "HTTP 429: slow down",
    ]
    guide_from(rig, [{"input": {"query": "x"}, "output": o, "success": False} for o in outputs])

    text = rig.client.get_tool("w", "lookup").guide.text
    assert "2 calls failed with a timeout that mentions 'query'." in text
    assert "1 call failed with a rate limit." in text


def test_a_single_users_values_are_shown_while_the_workspace_is_marked(rig):
    guide_from(rig, [{"input": {"units": "furlongs"}, "success": True}] * 3)
    for single_user in (True, False):
        rig.client.edit_workspace("w", single_user=single_user)
        assert ("furlongs" in rig.client.get_tool("w", "lookup").guide.text) == single_user
