"""Acting at each stage of a rebuild."""

from dataclasses import replace

from memory_ops.lifecycle import reindex
from memory_ops.memories.generations import live_generation

BREAD = ("Baking sourdough bread", "Preheat the oven.")
CACTUS = ("Watering a cactus", "Once a month is enough.")
NOTES = {
    "copied": ("Renewing a TLS certificate", "Reload nginx afterwards."),
    "caught up": ("为花生过敏的客人点菜", "先问厨房用什么油。"),
    "swapped": ("Tuning a cello", "Start from the A string."),
}


def best(client, note):
    return [memory.content for memory in client.retrieve("w", note[0]).memories[:1]]


def indexed(rig):
    return rig.engine.index.count(live_generation(rig.engine).generation)


def at_each_stage(rig, monkeypatch, act):
    """Calls `act(stage)` after the next rebuild's copy, before its swap, and after it."""
    handler, every_point, stages = rig.handlers["reindex"], reindex.every_point, list(NOTES)

    def reached(stage):
        if stages[:1] == [stage]:
            act(stages.pop(0))

    def copy(*arguments):
        yield from every_point(*arguments)
        reached("copied")

    def prepare(work):
        commit = handler.prepare(work)
        reached("caught up")
        return commit

    def finish(*arguments):
        reached("swapped")
        handler.finish(*arguments)

    monkeypatch.setattr(reindex, "every_point", copy)
    monkeypatch.setitem(rig.handlers, "reindex", replace(handler, prepare=prepare, finish=finish))


def rebuild_under_use(rig, monkeypatch, start):
    """At each stage all that was acknowledged can be read, and one more memory is written."""
    [retired] = rig.note(*BREAD).result.created
    acknowledged, missed = [CACTUS], []

    def read_and_write(stage):
        missed.extend((stage, note) for note in acknowledged if best(rig.client, note) != [note[1]])
        if stage == "copied":
            rig.client.edit_memory("w", retired, status="retired")
        if rig.note(*NOTES[stage]).status == "succeeded":
            acknowledged.append(NOTES[stage])

    at_each_stage(rig, monkeypatch, read_and_write)
    job = rig.finish(start())

    assert (job.status, job.attempts, job.workspace, missed) == ("succeeded", 1, None, [])
    notes = [CACTUS, *NOTES.values()]
    assert [best(rig.client, note) for note in notes] == [[note[1]] for note in notes]
    assert indexed(rig) == 4
