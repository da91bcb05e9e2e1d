"""Remq with LangGraph: python examples/with_langgraph.py"""

import shop
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

import remq

memory = remq.Remq()  # or remq.Client(), for a gateway
memory.edit_workspace("shop", single_user=True)  # so one run can teach the table's name
tools = [tool(memory.record_calls("shop")(shop.run_sql))]
llm = ChatOpenAI(model=shop.MODEL).bind_tools(tools)

graph = StateGraph(MessagesState)
graph.add_node("model", lambda state: {"messages": [llm.invoke(state["messages"])]})
graph.add_node("tools", ToolNode(tools))
graph.add_edge(START, "model")
graph.add_conditional_edges("model", tools_condition)
graph.add_edge("tools", "model")
agent = graph.compile()

for attempt in ("first", "second"):
    with memory.run("shop", shop.TASK) as run:
        opening = [("system", f"{shop.INSTRUCTIONS}\n\n{run.text}"), ("user", shop.TASK)]
        run.messages = agent.invoke({"messages": opening})["messages"]
        answer = run.messages[-1].text
        run.score = shop.score(answer)
    shop.show(attempt, run.text, answer)
    memory.wait_for_job(run.job.id)  # only so that the very next run sees the lesson

memory.close()
