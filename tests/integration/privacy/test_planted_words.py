"""A rare word in any field of a run, a call or a conversation never reaches another user."""

import random
import re
from string import ascii_lowercase

import pytest

from tests.integration.privacy.answers import given_to
from tests.support import scripted_everything, scripted_guides, scripted_lessons
from tests.support.runs import agent, call, run, shell, system, user
from tests.support.scripted_llm import ScriptedLLM, asks_for

TOOLS = ("get_order", "refund_order", "restart_till", "sql", "bash")
QUERIES = ("I want a refund for my order", "refund_order fails", "delete the orders", "我想退款")
RARE = re.compile(r"zq[a-z]{6}|[\u3400-\u3500]{3}", re.I)


class Planter:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self.planted = []

    def __call__(self):
        word = "zq" + "".join(self._random.choices(ascii_lowercase, k=6))
        self.planted.append(word)
        return self._random.choice([word, word.title(), word.upper()])

    def lower(self):
        return self().lower()

    def chinese(self):
        self.planted.append("".join(chr(self._random.randint(0x3400, 0x3500)) for _ in range(3)))
        return self.planted[-1]


def runs_of(rare):
    def refund(last, score, task_id):
        sent = {"order_id": rare(), "mode": rare.lower(), "notes": {rare.lower(): rare()}}
        fixed = {**sent, "mode": rare.lower(), "notes": {rare.lower(): "x"}}
        made = run(
            system("You work in a shop."),
            user(f"Hi, I want a refund for my order. It is for {rare()}.") | {"name": rare()},
            call(
                "get_order", {"order_id": rare()}, {rare.lower(): rare(), "note": f"a {rare()} b"}
            ),
            call("refund_order", sent, f"Error: mode {fixed['mode']} is wanted for {rare()}"),
            call("refund_order", fixed),
            call(last, {}, f"The till {rare()} is back"),
            agent(f"The order cannot be given a full refund because of your {rare()}."),
            score=score,
            user="alice",
            task_id=task_id,
            run_id=rare(),
            metadata={rare(): rare()},
        )
        made["messages"] = [message | {"id": rare()} for message in made["messages"]]
        return made

    task_id, program = rare(), rare.lower()
    commands = [
        user(f"Delete the orders of {rare()}"),
        call("sql", {"sql": f"DELETE FROM orders WHERE {rare()}_id = '{rare()}'"}),
        shell(f"{program} {rare.lower()} --{rare()}", f"Error: {rare()} refused"),
        shell(f"export {rare().upper()}={rare()}"),
        call("bash", {"code": f"{rare()}.wipe()"}),
    ]
    chinese = [
        user(f"我想退款，因为{rare.chinese()}坏了"),
        call("refund_order", {"order_id": "1"}, f"错误：{rare.chinese()}不存在"),
        call("restart_till"),
        call("refund_order", {"order_id": "1"}),
    ]
    chat = [user(f"How do I refund an order for {rare()}?"), agent(f"Ask {rare()}.")]
    return [
        refund("restart_till", 1, task_id),
        refund("cancel_order", 0, task_id),
        run(*commands, user="alice"),
        run(*chinese, user="alice"),
        run(*chat, user="alice", metadata={"remq.keep_as_said": True}),
    ]


def calls_of(rare):
    mode, prefix, key, error = rare.lower(), rare.lower(), rare.lower(), rare()
    return [
        {
            "tool": "refund_order",
            "input": {"mode": mode, "order_id": f"{prefix}_{number}", "notes": {key: rare()}},
            "output": f"Error: {error} is shut" if number % 2 else f"sorry {rare()}",
            "success": not number % 2,
            "user": "alice",
            "id": rare(),
            "task": f"Refund the order of {rare()}",
            "version": rare(),
        }
        for number in range(8)
    ]


def copying(body):
    """Its lessons, verdicts and advice each hold rare words from its prompt."""
    reply = scripted_everything.answer(body)
    read = RARE.findall(body["messages"][-1]["content"])
    chance = random.Random(len(read))

    def with_copies(text):
        return f"{text} Take care to check {' and '.join(chance.sample(read, min(2, len(read))))}."

    for lesson in reply.get("lessons", []):
        lesson["advice"], lesson["not_when"] = map(with_copies, (lesson["advice"], "Not needed."))
    if asks_for(body, "GuideEdits"):
        advice = with_copies("Always check the input of this tool before you send the call again.")
        return {"edits": [scripted_guides.edit(advice, [1])]}
    return reply if reply else scripted_lessons.answer(body)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("with_llm", [False, True], ids=["no LLM", "an LLM that copies"])
def test_no_planted_word_reaches_another_user(make_rig, seed, with_llm):
    rare = Planter(seed)
    with ScriptedLLM(copying) as server:
        llm = {"model": "scripted", "base_url": server.base_url} if with_llm else {}
        rig = make_rig(llm=llm)
        assert rig.learn(*runs_of(rare)).status == "succeeded"
        rig.finish(rig.client.add_tool_calls("w", calls_of(rare)))
        said = [user(f"I want a refund, I work at {rare()}") | {"id": rare()}, agent(rare())]
        rig.finish(rig.client.add_conversation("w", "alice", said, conversation_id=rare()))

        answers = given_to(rig, "bob", "my order", TOOLS)
        answers += "".join(given_to(rig, "bob", query) for query in QUERIES)

    assert [word for word in rare.planted if word in answers] == []
    assert all(f"`{tool}" in answers for tool in TOOLS)
    assert ("take care to check" in answers) == with_llm
    # The words were there to be leaked.
    lessons = [rig.client.memory_triggers("w", each.id) for each in rig.memories(kind="task")]
    assert sum(len(RARE.findall(each.when_to_use + each.content)) for each in lessons) > 5
