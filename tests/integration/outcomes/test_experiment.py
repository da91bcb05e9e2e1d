from benchmarks.impact import TASK
from memory_ops.models.retrieval import RetrievalRequest
from memory_ops.recall.retrieve import retrieve
from tests.support.cli import Command
from tests.support.runs import user


def test_a_run_is_in_one_arm_throughout_and_keeps_its_users_facts(shop):
    shop.rig.note(TASK, "Dana wants refunds as vouchers.", kind="personal", user="dana")
    shop.client.edit_workspace("w", holdout=0.5)
    arms = set()
    for run in map(str, range(10)):
        first, second = shop.retrieve(run, user="dana"), shop.retrieve(run, "Saturn's moons")
        assert first.withheld == second.withheld
        arms.add((first.withheld, *sorted(memory.kind for memory in first.memories)))
    assert arms == {(True, "personal"), (False, "personal", "task")}

    shop.client.edit_workspace("w", holdout=1, holdout_kinds=["personal"])
    assert [memory.kind for memory in shop.retrieve(user="dana").memories] == ["task"]
    assert not shop.retrieve().withheld


def test_both_arms_count_runs_that_found_nothing_and_runs_that_never_report(shop_on_both):
    shop = shop_on_both
    shop.client.edit_workspace("w", holdout=0.5)
    scored = [shop.run(run, 0.5, 1, query="Saturn's moons").withheld for run in range(12)]
    silent = [shop.retrieve(f"silent-{run}").withheld for run in range(8)]
    shop.report("never retrieved", 1)
    shop.run("asked for nothing under test", 1, 1, kinds=["personal"], user="dana")

    impact = shop.client.get_impact("w")
    for arm, withheld in ((impact.served, False), (impact.withheld, True)):
        assert (arm.runs, arm.unreported) == (scored.count(withheld), silent.count(withheld))
    assert (impact.lift, impact.verdict) == (0, "undecided")
    assert (impact.series[-1].runs, impact.series[-1].interval) == (12, impact.interval)


def test_experiments_are_never_pooled(shop):
    def runs(number):
        impact = shop.client.get_impact("w", experiment=number)
        return impact.experiment.number, impact.served.runs + impact.withheld.runs

    shop.run("before", 1, 1)
    assert shop.client.get_impact("w").experiment is None
    shop.client.edit_workspace("w", holdout=0.5)
    shop.retrieve("scored late")
    shop.retrieve("spans the change")
    shop.client.edit_workspace("w", holdout=0.5, holdout_kinds=["tool", "task"])
    shop.run("first", 1, 1)
    shop.client.edit_workspace("w", holdout=0.2)
    shop.run("spans the change", 1, 1)
    shop.run("second", 1, 1)
    shop.report("scored late", 1)
    assert shop.client.get_workspace("w").holdout == 0.2
    shop.client.edit_workspace("w", holdout=0)
    shop.run("after", 1, 1)

    assert [runs(1), runs(None)] == [(1, 2), (2, 1)]
    assert shop.client.get_impact("w").experiment.ended_at
    assert [row.action for row in shop.rows("audit")].count("workspace.edited") == 3


def test_there_is_no_verdict_while_one_arm_hides_its_failures(shop):
    shop.client.edit_workspace("w", holdout=0.5)
    shown, hidden = [], []
    for run in range(200):
        found = retrieve(shop.rig.engine, "w", RetrievalRequest(query=TASK, run_id=str(run)))
        score = 0.25 if found.withheld else int(run % 4 == 0)
        trajectory = {"run_id": run, "score": score, "messages": [user(TASK)]}
        (shown if score else hidden).append(trajectory)

    shop.client.add_trajectories("w", shown)
    impact = shop.client.get_impact("w")
    assert impact.interval[0] > 0
    assert (impact.verdict, impact.uneven_reporting) == ("undecided", True)

    shop.client.add_trajectories("w", hidden)
    assert not shop.client.get_impact("w").uneven_reporting


def test_the_command_starts_an_experiment_and_gives_its_verdict(shop, monkeypatch, capsys):
    remq = Command(shop.rig, monkeypatch, capsys)
    assert "--holdout" in remq("impact", "-w", "w").out
    assert "Undecided" in remq("impact", "-w", "w", "--holdout", 0.5).out
    for run in range(36):
        shop.report(str(run), shop.retrieve(str(run)).withheld * 1)
    assert "Hurts: runs go worse" in remq("impact", "-w", "w").out
    assert remq.json("impact", "-w", "w")["lift"] == -1
    assert "scored, mean 0.00, on trial" in remq("memories", "-w", "w").out
