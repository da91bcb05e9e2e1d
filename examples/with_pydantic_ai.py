"""Remq with Pydantic AI: python examples/with_pydantic_ai.py"""

import shop
from pydantic_ai import Agent

import remq

memory = remq.Remq()  # or remq.Client(), for a gateway
memory.edit_workspace("shop", single_user=True)  # so one run can teach the table's name
agent = Agent(
    f"openai-chat:{shop.MODEL}",
    instructions=shop.INSTRUCTIONS,
    tools=[memory.record_calls("shop")(shop.run_sql)],
)

for attempt in ("first", "second"):
    with memory.run("shop", shop.TASK) as run:
        result = agent.run_sync(shop.TASK, instructions=run.text)
        run.messages = result.all_messages()
        run.score = shop.score(result.output)
    shop.show(attempt, run.text, result.output)
    memory.wait_for_job(run.job.id)  # only so that the very next run sees the lesson

memory.close()
