import asyncio
import json
import shlex
import sys
import warnings

import pytest

from remq import CallerError, NotFound, RemqError
from remq._cli import app as command
from remq.reme import PersonalMemoryService, ReMeApp, TaskMemoryService
from remq.reme.schema import Message, TaskMemory, ToolMemory, Trajectory
from tests.support import runs, scripted_facts
from tests.support.reme_way import flow_variables, like_a_reme_user, write_dotenv  # noqa: F401
from tests.support.scripted_llm import Hang, Status

pytestmark = pytest.mark.filterwarnings("ignore:memories will be kept")

LEARN = {"name": "summary_task_memory", "workspace_id": "w", "trajectories": [runs.refund()]}
RECALL = {"name": "retrieve_task_memory", "workspace_id": "w", "query": "refund an order"}


@pytest.fixture(autouse=True)
def _models(like_a_reme_user, llm_server, tmp_path):  # noqa: F811
    llm_server.respond = scripted_facts.answer
    write_dotenv(tmp_path, flow_variables(llm_server.base_url))


def test_a_blocking_caller_gets_remes_dicts_and_objects(llm_server, tmp_path):
    call = {"tool_name": "search", "input": {"q": "tea"}, "output": "3 results"}
    with ReMeApp("llm.default.model_name=M", llm_api_key="given") as app:
        learned = app.execute(**LEARN)
        (lesson,) = app.execute_flow(**RECALL).metadata["memory_list"]
        used = app.execute_flow(
            "record_task_memory", workspace_id="w", memory_dicts=[lesson], update_utility=True
        )
        tools = app.execute_flow("add_tool_call_result", tool_call_results=[call])
        said = Trajectory(messages=[Message(content="I live in Oslo.")])
        facts = app.execute_flow("summary_personal_memory", trajectories=[said], user_name="ann")

        assert app.execute("retrieve_tool_memory", tool_names="unknown")["success"] is False
        with pytest.raises(NotFound, match="summary_task_memory"):
            app.execute("v1/reindex")
        with pytest.raises(CallerError, match="trajectories"):
            app.execute("summary_task_memory")
        with pytest.raises(CallerError, match="JSON"):
            app.execute(**RECALL, extra=object())

    assert list(learned) == ["answer", "messages", "success", "metadata"]
    assert learned["metadata"]["memory_list"][0]["memory_id"] == lesson.memory_id
    assert (type(lesson), lesson.author) == (TaskMemory, "extractive")
    assert "Finish this request by calling" in lesson.content  # the LLM's note in the playbook
    assert used.metadata["memory_list"][0].metadata["utility"] == 1
    (tool,) = tools.metadata["memory_list"]
    assert (type(tool), tool.tool_call_results[0].output) == (ToolMemory, "3 results")
    assert facts.metadata["memory_list"][0].target == "ann"
    assert "M" in [memory.author for memory in facts.metadata["memory_list"]]
    sent = {headers["authorization"] for headers in llm_server.headers}
    assert sent == {"Bearer given", "Bearer embedding-key"}
    assert (tmp_path / "remq_data" / ".gitignore").read_text() == "*\n"


def test_the_loop_runs_on_and_a_call_outlives_the_app_that_started_first(llm_server):
    llm_server.respond = hang = Hang(scripted_facts.answer)
    first, second = ReMeApp(), ReMeApp()

    async def learn():
        await asyncio.gather(first.async_start(), second.async_start())
        learning = asyncio.create_task(second.async_execute(**LEARN))
        while not (hang.reached.is_set() or learning.done()):
            await asyncio.sleep(0.01)
        assert (await first.async_execute(**RECALL))["answer"] == ""
        await first.async_stop()
        hang.release()
        return await learning

    async def recall():
        async with second:
            return await second.async_execute_flow(**RECALL)

    assert asyncio.run(learn())["success"]
    assert "refund_order" in asyncio.run(recall()).answer  # on another loop


def test_apps_with_other_settings_share_a_folder_or_keep_apart(tmp_path):
    with ReMeApp() as owner, ReMeApp(data_dir=tmp_path / "other") as apart:
        owner.execute(**LEARN)
        assert apart.execute(**RECALL)["answer"] == ""
        with pytest.raises(RemqError, match="open elsewhere"):
            ReMeApp("embedding_model.default.model_name=other").start()
        with ReMeApp("limits.top_k=9") as guest:
            owner.stop()
            assert "refund_order" in guest.execute(**RECALL)["answer"]


def test_a_failure_raises_and_a_slow_write_warns(llm_server):
    with ReMeApp("reme.wait_seconds=30") as app:
        llm_server.respond = Status(401, "wrong key")
        with pytest.raises(RemqError, match=r"Job \w+ failed"):
            app.execute(**LEARN)
    llm_server.respond = hang = Hang(scripted_facts.answer)
    with ReMeApp("reme.wait_seconds=0.05") as app:
        with pytest.warns(UserWarning, match="the job goes on"):
            assert app.execute(**LEARN | {"workspace_id": "slow"})["success"] is False
        hang.release()


def test_a_new_embedding_model_rebuilds_only_a_folder_that_nobody_named(llm_server, tmp_path):
    new = ("embedding_model.default.model_name=new", "embedding_model.default.params.dimensions=32")
    with ReMeApp() as app:
        app.execute(**LEARN)

    with pytest.raises(RemqError, match=r"text-embedding-v4@1024 .* new@32 .*remq reindex"):
        ReMeApp(*new, data_dir=tmp_path / "remq_data").start()
    llm_server.queue(Status(401, "wrong key"))
    with pytest.raises(RemqError, match="embedding"):
        ReMeApp(*new).start()
    with pytest.warns(UserWarning, match="indexing its memories again"), ReMeApp(*new) as app:
        assert "refund_order" in app.execute(**RECALL)["answer"]


def test_the_warning_about_remes_files_gives_a_command_that_brings_them_in(monkeypatch, tmp_path):
    inner = {"memory_type": "task", "content": "Check the order first.", "metadata": {}}
    node = {"unique_id": "a" * 32, "content": "A refund", "vector": [0.1], "metadata": inner}
    (tmp_path / "local_vector_store").mkdir()
    (tmp_path / "local_vector_store" / "w.jsonl").write_text(json.dumps(node))
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)
    monkeypatch.setattr("remq._runtime.logs.log_to_stderr", lambda level: None)

    app = ReMeApp("vector_store.default.backend=local")
    with pytest.warns(UserWarning, match="holds ReMe's memories") as caught:
        app.start()

    with app:
        monkeypatch.setattr(sys, "argv", shlex.split(str(caught[0].message).split("away: ")[1]))
        with pytest.raises(SystemExit, match="0"):
            command.main()

        assert "Check the order first." in app.execute(**RECALL)["answer"]


def test_the_services_forget_one_session_of_one_user():
    async def use():
        async with TaskMemoryService() as tasks, PersonalMemoryService() as people:
            await tasks.add_memory("bob", runs.refund()["messages"], "monday")
            await people.add_memory("ann", [runs.user("I live in Oslo.")], "monday")
            await people.add_memory("ann", [runs.user("I play chess.")], "tuesday")
            await people.add_memory("cy", [runs.user("I live in Rome.")], "monday")
            await people.delete_memory("ann", "monday")

            left = [memory["content"] for memory in await people.list_memory("ann")]
            assert "The user plays chess." in left and "Oslo" not in str(left)
            asked = [runs.user("Where do I live?"), {"role": "assistant", "content": None}]
            assert await people.search_memory("cy", asked) == ["The user lives in Rome."]
            assert await people.search_memory("cy", asked[1:]) == [""]
            assert "refund_order" in (await tasks.search_memory("bob", [runs.user("refund")]))[0]
            assert await tasks.health()
        assert not await tasks.health()

    asyncio.run(use())
