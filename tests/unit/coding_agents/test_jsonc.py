import json

from hypothesis import given
from hypothesis import strategies as st

from remq._connect import jsonc

WORDS = st.sampled_from(["a", "", "//", "/* */", '"', "\\", "},", "大"])
VALUES = st.recursive(
    WORDS | st.integers(0, 9) | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)
GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", ' // "note", ]\n', " /* }, */ "])


@st.composite
def lists_as_typed(draw):
    values = draw(st.lists(VALUES, min_size=1, max_size=4))
    items = ",".join(draw(GAPS) + json.dumps(value) + draw(GAPS) for value in values)
    return values, f'{draw(GAPS)}{{"list":{draw(GAPS)}[{items}]{draw(GAPS)}}}'


@given(lists_as_typed(), VALUES)
def test_what_is_appended_can_be_removed_without_a_trace(typed, value):
    values, text = typed
    longer = jsonc.appended(text, ["list"], value)
    assert jsonc.loads(longer) == {"list": [*values, value]}
    assert jsonc.removed(longer, ["list", len(values)]) == text


@given(lists_as_typed(), st.integers(0, 3))
def test_removing_an_item_keeps_the_others_and_every_comment(typed, at):
    values, text = typed
    at %= len(values)
    shorter = jsonc.removed(text, ["list", at])
    assert jsonc.loads(shorter) == {"list": values[:at] + values[at + 1 :]}
    assert all(shorter.count(note) == text.count(note) for note in ('"note"', "/* }, */"))
