from memory_ops.kinds.tool.guides.withdraw import withdraw_from_guides
from memory_ops.kinds.tool.record import withdraw
from memory_ops.ledger import parts
from memory_ops.ledger.schema import schema
from tests.integration.guides.calls import (
    bullets,
    by_three,
    failed,
    guide,
    guide_after,
    history,
    record,
    update,
    worked,
)
from tests.support.scripted_guides import verdicts

PRIVATE = failed(output="Error: the oncology ward is closed", user="ann")


def erase(rig, user):
    with rig.engine.ledger.write("w") as db:
        parts.drop_skipped_texts(db, "w")
        return withdraw_from_guides(db, "w", withdraw(db, "w", user=user), "erasure", erase=True)


def revert(rig, job):
    with rig.engine.ledger.write("w") as db:
        lost = withdraw(db, "w", job_id=job.id)
        return withdraw_from_guides(db, "w", lost, "revert", erase=False, reverted_job=job.id)


def whole_ledger(rig):
    with rig.engine.ledger.read() as db:
        # As tuples, since the text of a `Row` leaves out the middle of long values.
        tables = schema.tables.values()
        return str([tuple(row) for table in tables for row in db.execute(table.select())])


def test_erased_calls_leave_no_word_in_a_guide_or_its_history(llm_rig):
    rig, patients = llm_rig, ("dee", "eve", "fay")
    before = guide_after(rig, worked(4) + by_three(failed(3)))
    common = [call | {"user": user} for user in patients for call in PRIVATE]
    assert guide_after(rig, common).text.count("oncology") == 2
    guide_after(rig, worked())

    assert erase(rig, patients[0]) == [before.memory_id]
    assert "oncology" not in str(history(rig, before.memory_id))
    assert "oncology" in whole_ledger(rig)
    for user in patients[1:]:
        erase(rig, user)
    assert "oncology" not in whole_ledger(rig)
    assert "5 of 8 calls" in guide(rig).text
    assert bullets(guide(rig), "advice") == bullets(before, "advice") != []


def test_a_guide_with_no_calls_left_is_retired_and_new_calls_bring_it_back(make_rig, llm_settings):
    rig = make_rig(llm=llm_settings)
    guide_after(rig, PRIVATE)
    assert "oncology" in whole_ledger(rig)
    erase(rig, "ann")

    assert "oncology" not in whole_ledger(rig)
    assert rig.memories(kind="tool") == []
    assert guide_after(rig, worked()).text == "`search` worked in 1 of 1 call."


def test_calls_erased_while_the_llm_reads_them_do_not_come_back(make_rig, llm_settings, llm_server):
    rig = make_rig(llm=llm_settings)

    def erase_and_answer(body):
        erase(rig, "ann")
        return verdicts(body)

    llm_server.queue(erase_and_answer)

    assert "3 of 3 calls" in guide_after(rig, worked(3) + PRIVATE).text
    assert "oncology" not in whole_ledger(rig)


def test_reverting_calls_restores_the_guide_and_keeps_its_history(make_rig, llm_settings):
    rig = make_rig(llm=llm_settings)
    before = guide_after(rig, worked(4))
    job = record(rig, PRIVATE)
    update(rig)
    revert(rig, job)

    assert guide(rig).text == before.text
    assert len(history(rig, before.memory_id)) == 3


def test_reverting_an_update_takes_back_what_the_llm_wrote_and_leaves_the_counts(llm_rig):
    record(llm_rig, PRIVATE)
    revert(llm_rig, update(llm_rig))

    left = guide(llm_rig)
    assert [bullet.kind for bullet in left.bullets] == ["error"]
    assert (left.author, left.verdicts) == ("extractive", [])
