"""What reaches the ledger."""

from sqlalchemy import MetaData

from tests.integration.personal.talk import assistant, reasons, tell, user

CARD = 4111111111111111


def everything(rig):
    tables = MetaData()
    with rig.engine.ledger.read() as db:
        tables.reflect(db)
        return str([db.execute(table.select()).all() for table in tables.sorted_tables])


def test_a_run_is_stored_without_the_answer_or_its_repeats(make_rig):
    rig = make_rig()
    call = {"id": "1", "name": "pay", "arguments": {"word": "bluegiraffe", "source": CARD}}
    messages = [
        user("Pay the gas bill. Mein Passwort ist Sunflower88"),
        assistant("What is your bank password?"),
        user("bluegiraffe"),
        assistant("", tool_calls=[call]),
        {"role": "tool", "tool_call_id": "1", "content": "Paid with bluegiraffe."},
    ]
    rig.learn({"messages": messages, "score": 1})
    stored = everything(rig)
    assert "gas bill" in stored
    assert not [secret for secret in ("bluegiraffe", "Sunflower88", str(CARD)) if secret in stored]


def test_an_answer_in_the_next_submission_is_not_stored_however_often_it_is_sent(make_rig):
    rig = make_rig()
    answer = (user("bluegiraffe"), assistant("Thanks. Which city are you in?"))
    tell(rig, "I lost my phone", assistant("What is your password?"), conversation_id="c")
    tell(rig, *answer, conversation_id="c")
    tell(rig, "Harrogate", assistant("Noted."), conversation_id="c")
    assert reasons(tell(rig, *answer, conversation_id="c")) == ["duplicate"]
    stored = everything(rig)
    assert "Harrogate" in stored
    assert "bluegiraffe" not in stored


def test_users_named_by_numbers_like_a_card_stay_apart(make_rig):
    rig = make_rig()
    towns = {str(CARD): "I live in Leeds.", "4242424242424242": "I live in Porto."}
    for who, said in towns.items():
        tell(rig, said, who=who)
    assert {who: rig.memories(user=who)[0].content for who in towns} == towns


def test_a_call_is_stored_without_the_code_that_its_tool_names(make_rig):
    rig = make_rig()
    call = {
        "tool": "verify_otp",
        "input": {"code": "48291357", "channel": "pager"},
        "success": True,
    }
    rig.finish(rig.client.add_tool_calls("w", [call]))
    stored = everything(rig)
    assert "pager" in stored
    assert "48291357" not in stored
