"""Remq with the OpenAI Agents SDK: python examples/with_agents_sdk.py"""

import asyncio

import shop
from agents import Agent, RunConfig, Runner, function_tool

import remq

memory = remq.Remq()  # or remq.Client(), for a gateway
memory.edit_workspace("shop", single_user=True)  # so one run can teach the table's name
run_sql = function_tool(memory.record_calls("shop")(shop.run_sql))


async def solve(attempt: str) -> remq.Job:
    async with memory.run("shop", shop.TASK) as run:
        instructions = f"{shop.INSTRUCTIONS}\n\n{run.text}"
        agent = Agent(name="clerk", model=shop.MODEL, instructions=instructions, tools=[run_sql])
        result = await Runner.run(agent, shop.TASK, run_config=RunConfig(tracing_disabled=True))
        run.messages = result.to_input_list()
        run.score = shop.score(result.final_output)
    shop.show(attempt, run.text, result.final_output)
    return run.job


async def main() -> None:
    for attempt in ("first", "second"):
        job = await solve(attempt)
        # Only so that the very next run sees the lesson.
        await asyncio.to_thread(memory.wait_for_job, job.id)


asyncio.run(main())
memory.close()
