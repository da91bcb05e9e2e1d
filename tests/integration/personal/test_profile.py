from concurrent.futures import ThreadPoolExecutor

from memory_ops.kinds.personal.profile_jobs import update_due_profiles
from tests.integration.personal.talk import JANUARY, JUNE, facts, reasons, tell
from tests.support import scripted_facts
from tests.support.scripted_llm import Status, prompt_of


def profile_jobs(rig):
    return [job for job in rig.client.list_jobs().items if job.kind == "profile"][::-1]


def settled(rig, who="ann"):
    """The profile, once sweeps find nothing more to do."""
    update_due_profiles(rig.engine)
    while rig.step():
        update_due_profiles(rig.engine)
    return rig.client.get_user("w", who).profile


def test_a_profile_grows_by_small_edits_with_each_line_tied_to_its_facts(
    make_rig, database_url, llm_settings
):
    rig = make_rig(
        database_url=database_url,
        llm=llm_settings,
        flows={"profile": {"schedule": {"enough_facts": 1}}},
    )
    tell(rig, "I work at Acme", "I live in Oslo", "I play chess", time=JANUARY)
    _, home, games = settled(rig).lines

    tell(rig, "I work at Birch", "I play go", time=JUNE)
    assert "Acme" not in rig.client.get_user("w", "ann").profile.text
    profile = settled(rig)

    _, chess, birch, go = (fact.id for fact in facts(rig))
    assert (profile.version, profile.lines[0], profile.lines[1].id) == (2, home, games.id)
    assert [line.facts for line in profile.lines[1:]] == [[chess, go], [birch]]
    newest, _ = rig.client.get_user("w", "ann", history=True).history
    assert [edit.action for edit in newest.edits] == ["removed", "revised", "added"]


def test_a_profile_waits_for_enough_facts_and_racing_sweeps_submit_one_job(make_rig, llm_settings):
    rig = make_rig(
        llm=llm_settings, flows={"profile": {"schedule": {"enough_facts": 2, "quiet_seconds": 600}}}
    )
    tell(rig, "I work at Acme")
    assert settled(rig) is None

    tell(rig, "I live in Oslo")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(update_due_profiles, [rig.engine] * 4))

    assert settled(rig).text == "Work: The user works at Acme.\nHome: The user lives in Oslo."
    assert len(profile_jobs(rig)) == 1


def test_a_line_falls_with_a_retired_fact_and_its_other_facts_get_a_new_one(chat_rig, llm_server):
    for game in ("chess", "go"):
        tell(chat_rig, f"I play {game}")
        settled(chat_rig)

    chat_rig.client.edit_memory("w", facts(chat_rig)[0].id, status="retired")

    assert settled(chat_rig).text == "Interests: The user plays go."
    assert "chess" not in prompt_of(llm_server.requests[-1])


def test_edits_without_grounds_change_nothing(chat_rig, llm_server):
    tell(chat_rig, "I work at Acme")
    before = settled(chat_rig)
    tell(chat_rig, "I play chess")
    line = {"action": "add", "topic": "Home", "text": "The user owns a yacht."}
    edits = [
        {"action": "remove", "line": "L1"},
        {**line, "facts": []},
        {**line, "facts": ["F1"]},
        {**line, "text": "The user plays chess.", "facts": ["F7"]},
        {**line, "action": "revise", "line": "L9", "facts": ["F1"]},
    ]
    llm_server.queue({"edits": edits})

    assert settled(chat_rig) == before
    job = profile_jobs(chat_rig)[-1]
    assert reasons(job) == ["needless_removal", *["unsupported"] * 3, "unknown_line"]


def test_a_fact_retired_while_the_llm_writes_stays_out(chat_rig, llm_server):
    tell(chat_rig, "I work at Acme", "I play chess")

    def retire_and_answer(body):
        chat_rig.client.edit_memory("w", facts(chat_rig)[0].id, status="retired")
        return scripted_facts.answer(body)

    llm_server.queue(retire_and_answer)

    assert settled(chat_rig).text == "Interests: The user plays chess."
    assert "Acme" not in chat_rig.client.get_user("w", "ann", history=True).model_dump_json()


def test_a_profile_stays_short_and_holds_nothing_of_another_user(chat_rig, llm_server):
    tell(chat_rig, "I work at Acme", who="bob")
    settled(chat_rig, "bob")
    for half in "ab":
        tell(chat_rig, ". ".join(f"I like thing{half}{n}" for n in range(25)))
    llm_server.requests.clear()

    assert len(settled(chat_rig).lines) == 30
    prompts = [body["messages"][1]["content"] for body in llm_server.requests]
    assert [prompt.count("[F") for prompt in prompts] == [12, 12, 12, 12, 2]
    assert not any("Acme" in prompt for prompt in prompts)


def test_a_failed_update_is_not_submitted_for_ever_and_can_be_retried(chat_rig, llm_server):
    tell(chat_rig, "I work at Acme")
    llm_server.queue(Status(401))
    assert settled(chat_rig) is None
    [job] = profile_jobs(chat_rig)

    chat_rig.client.retry_job(job.id)

    assert (job.status, settled(chat_rig).version) == ("failed", 1)
