"""Remq with the plain `openai` SDK: python examples/with_openai.py"""

import json

import shop
from openai import OpenAI

import remq

memory = remq.Remq()  # or remq.Client(), for a gateway
memory.edit_workspace("shop", single_user=True)  # so one run can teach the table's name
llm = OpenAI()
run_sql = memory.record_calls("shop")(shop.run_sql)
SQL = {"type": "object", "properties": {"sql": {"type": "string"}}, "required": ["sql"]}
TOOLS = [{"type": "function", "function": {"name": "run_sql", "parameters": SQL}}]


def solve(messages: list) -> str:
    for _ in range(10):
        completion = llm.chat.completions.create(model=shop.MODEL, messages=messages, tools=TOOLS)
        reply = completion.choices[0].message
        messages.append(reply)
        if not reply.tool_calls:
            return reply.content or ""
        for call in reply.tool_calls:
            rows = run_sql(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": rows})
    return "I gave up."


for attempt in ("first", "second"):
    with memory.run("shop", shop.TASK) as run:
        run.messages = [
            {"role": "system", "content": f"{shop.INSTRUCTIONS}\n\n{run.text}"},
            {"role": "user", "content": shop.TASK},
        ]
        answer = solve(run.messages)
        run.score = shop.score(answer)
    shop.show(attempt, run.text, answer)
    memory.wait_for_job(run.job.id)  # only so that the very next run sees the lesson

memory.close()
