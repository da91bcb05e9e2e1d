"""A block of recalled memory is its user's words, wherever it is quoted."""

import html
import json
from urllib.parse import quote

import pytest

from memory_ops.text.recalled import without_recalled, without_recalled_in
from tests.integration.erasure.traces import BLOCK, call, places_of, quoting_run, say

SPELLINGS = {
    "as it is": str,
    "JSON": json.dumps,
    "JSON twice": lambda text: json.dumps(json.dumps(text)),
    "Go's JSON": lambda text: json.dumps(text).replace("<", "\\u003c").replace(">", "\\u003e"),
    "PHP's JSON": lambda text: json.dumps(text).replace("/", "\\/"),
    "repr": repr,
    "HTML": html.escape,
    "URL": lambda text: quote(text, safe=""),
    "one line": lambda text: " ".join(text.split()),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "no tags": lambda text: text.replace("<recalled_memory>", "").replace("</recalled_memory>", ""),
    "middle cut": lambda text: text[:8] + "…" + text[text.index("in Zanzibar") :],
}


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_a_block_goes_however_it_is_spelt_and_the_text_around_it_stays(spell):
    left = without_recalled(spell(f"Before.\n{BLOCK}\nAfter."))

    assert "Zanzibar" not in left and "chess" not in left
    assert "Before." in left and "After." in left


def test_a_block_goes_from_a_list_of_lines():
    lines = ["Before.", *BLOCK.splitlines(), "After."]
    assert without_recalled_in({"prompt": lines}) == {"prompt": ["Before.", "", "After."]}


def test_mentions_of_the_tags_stay():
    mention = "Notes come in <recalled_memory> tags. Be brief."
    assert without_recalled(f"{mention}\n{BLOCK}") == mention
    for text in ("[1] Why is there a </recalled_memory> here? ", "Stop.\n</recalled_memory>\n"):
        assert without_recalled(text) == text


def test_no_block_is_ever_stored(make_rig):
    rig = make_rig()
    rig.learn(quoting_run(user="bob"))
    rig.finish(rig.client.add_conversation("w", "bob", quoting_run()["messages"]))
    quoting = {"input": {"prompt": BLOCK}, "task": f"Find it. {BLOCK}"}
    rig.finish(rig.client.add_tool_calls("w", [call({"error": BLOCK}) | quoting]))
    [note] = rig.note("Deploying", f"Test first. {BLOCK}", metadata={"seen": BLOCK}).result.created
    rig.client.edit_memory("w", note, content=f"Always test. {BLOCK}", reason=f"See {BLOCK}")
    say(rig, "bob", f"{BLOCK} I like tea")

    assert places_of(rig, "Zanzibar") == []
    assert {"Always test.", "I like tea"} <= {memory.content for memory in rig.memories()}


def test_a_run_that_differs_only_in_its_block_is_a_duplicate(make_rig):
    rig = make_rig()
    rig.learn(quoting_run())
    again = rig.learn(quoting_run(BLOCK.replace("chess", "golf")))

    assert [skip.reason for skip in again.result.skipped] == ["duplicate"]


def test_a_note_that_is_only_a_block_is_refused(make_rig):
    note = {"when_to_use": "Travelling", "content": BLOCK}
    answer = make_rig().http.post("/v1/workspaces/w/memories", json={"memories": [note]})

    assert answer.status_code == 422
    assert "nothing but recalled memory" in answer.text and "Zanzibar" not in answer.text
