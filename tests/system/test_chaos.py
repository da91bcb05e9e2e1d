"""The chaos run's short form: each fault once, briefly, with short leases."""

from benchmarks.chaos.run import Plan, run
from memory_ops.settings import JobSettings


def test_every_fault_leaves_what_a_fault_free_run_leaves(tmp_path):
    # On a busy machine such short leases and timeouts also end by themselves, and use attempts.
    quick = JobSettings(lease_seconds=2, sweep_seconds=0.3, backoff_seconds=0.1, max_attempts=20)
    plan = Plan(
        jobs=22, rounds=1, storm=False, fault_seconds=0.5, llm_timeout_seconds=2, job_settings=quick
    )

    report = run(plan, tmp_path)

    assert [verdict for verdict in report.verdicts if not verdict.holds] == []
    assert report.retries["worker_lost"]
