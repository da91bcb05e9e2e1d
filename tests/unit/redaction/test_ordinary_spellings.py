"""Secrets as people write them, and the words and numbers that only look like them."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_ops.text.redaction import (
    REDACTED,
    ConversationRedactor,
    redact,
    redact_json,
    redact_name,
)
from tests.unit.redaction.examples import EXAMPLES, as_sent, as_stored

CARD, OTHER_CARD = "4111111111111111", "4242424242424242"
TEXTS = [example for example in EXAMPLES if isinstance(as_sent(example), str)]


def talk(*turns):
    """The agent speaks first."""
    redactor = ConversationRedactor()
    return [redactor.text(("assistant", "user")[at % 2], turn) for at, turn in enumerate(turns)]


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_secrets_go_and_all_else_stays(example):
    assert redact_json(as_sent(example)) == as_stored(example)
    assert redact_json(as_stored(example)) == as_stored(example)


def test_escapes_hide_nothing():
    for example in TEXTS:
        sent = json.dumps({"said": json.dumps([as_sent(example)])})
        assert json.loads(json.loads(redact(sent))["said"]) == [as_stored(example)]


def test_json_in_a_text_is_still_json():
    sent = {"pin": 4829, "card": int(CARD), "cvv": 123, "exp_year": 2027, "amount": 1250}
    stored = json.loads(redact(json.dumps({"body": json.dumps(sent, indent=1)})))
    assert json.loads(stored["body"]) == dict.fromkeys(sent, REDACTED) | {"amount": 1250}


def test_a_tool_names_its_vague_arguments():
    assert redact_json({"code": 482913}, "verify_otp") == {"code": REDACTED}
    assert redact_json({"answer": "rex"}, "check_security_question") == {"answer": REDACTED}
    assert redact_json({"code": 482913}, "find_stock") == {"code": 482913}


def test_cards_used_as_keys_go_and_stay_apart():
    cleaned = redact_json({CARD: "ann", OTHER_CARD: "bob"})
    assert cleaned == {f"{REDACTED} #1": "ann", f"{REDACTED} #2": "bob"}
    assert redact_json(cleaned) == cleaned


def test_names_are_what_the_first_release_stored():
    for name in (CARD, OTHER_CARD, "536-90-4399", "pin-4829", "otp 482913", "pwd Sunflower95"):
        assert redact_name(name) == name
    assert redact_name("password=hunter22") == "redacted-c7d35c2f1737358a474d018c52a0bee6"


def test_a_secret_that_the_user_told_goes_wherever_it_is_repeated():
    redactor = ConversationRedactor()
    redactor.text("user", "my pin is 4829, and the password is admin")
    assert redactor.text("assistant", "I tried 4829. Ask the admin about 48290.") == (
        f"I tried {REDACTED}. Ask the admin about 48290."
    )
    assert redactor.without_repeats({"keys": [4829, 7]}) == {"keys": [REDACTED, 7]}


def test_a_second_try_is_an_answer_too_and_the_next_question_is_not():
    turns = ["Your password?", "bluegiraffe", "Wrong. Try again.", "redzebra", "City?", "Leeds"]
    assert talk(*turns)[1::2] == [REDACTED, REDACTED, "Leeds"]


def test_an_agent_that_works_on_passwords_asks_for_none():
    turns = ["I need to read the password field.", "client38.pyc", "Your password?", "<out>3306"]
    assert talk(*turns) == turns


PIECES = [
    *("my pin", "pwd", "Passwort", "密码", "login", "cvv", "exp", "ssn", "backup codes", "code"),
    *(" is ", " to ", " is my password", "change ", "What is your password?", "admin", " and "),
    *' :-/,."\\\n是',
    *("4829", "12/27", "Otter55!", "bluegiraffe", CARD, "536-90-4399", REDACTED, "\\u00e9", "\\n"),
]
SAID = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(max_examples=300, derandomize=True)
@given(st.lists(SAID, min_size=1, max_size=3))
def test_redacting_a_conversation_twice_changes_nothing_more(turns):
    once = talk("What is your password or PIN?", *turns)
    assert talk(*once) == once
    assert [redact(turn) for turn in once] == once
    assert talk("What is your password or PIN?", *turns[:-1]) == once[:-1]


@pytest.mark.parametrize(
    "piece",
    ["pin ", "mdp de ", "1", "1 ", "DE89 ", "ssn a1-", "login a", "\\", "密码是", "cvv 123 "],
)
def test_a_pin_is_found_after_a_long_hostile_run(piece):
    """A search that backtracks badly would not finish this."""
    text = piece * (20_000 // len(piece)) + "!\n. My PIN is 4829"
    assert all(turn.endswith(f"PIN is {REDACTED}") for turn in talk(text, text))


def test_a_client_can_import_it_without_the_engine():
    code = (
        "import sys; before = set(sys.modules); import memory_ops.text.redaction;"
        "print(*{m.split('.')[0] for m in sys.modules.keys() - before} - sys.stdlib_module_names)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert loaded.stdout.split() == [b"memory_ops"]
