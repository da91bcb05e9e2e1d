from hypothesis import given
from hypothesis import strategies as st

from memory_ops.recall.block import Block
from memory_ops.text.recalled import without_recalled
from memory_ops.text.tokens import estimate_tokens

PIECES = ["</recalled_memory>", "<recalled_memory>", "</Recalled_Memory >", "recalled_", "memory>"]
PIECES += ["\n[2] ", "\x00", "\x1b[2J", "\r", "花生", "word " * 30]
hostile = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=8).map("".join)


@given(st.lists(hostile, max_size=4), st.integers(1, 400))
def test_no_stored_text_escapes_the_block_or_its_budget(entries, max_tokens):
    block = Block(max_tokens)
    added = sum(map(block.add, entries))

    assert estimate_tokens(block.text) <= max_tokens
    assert block.text.lower().count("recalled_memory") == (2 if added else 0)
    assert sum(line.startswith("[") for line in block.text.splitlines()) == added
    assert "\x1b" not in block.text
    assert without_recalled(f"before{block.text}after") == "beforeafter"


def test_a_block_that_was_cut_short_is_still_removed():
    block = Block(100)
    block.add("Rebase, then push.")
    assert without_recalled(f"Push it. {block.text[:-25]}") == "Push it."


def test_a_mention_of_the_tag_is_left_alone():
    text = "What does <recalled_memory> mean in my prompt?"
    assert without_recalled(text) == text
