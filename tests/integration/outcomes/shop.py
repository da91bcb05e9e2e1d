"""A workspace with one lesson, and runs that meet it."""

from dataclasses import replace

from fastapi.testclient import TestClient

from benchmarks.impact import ADVICE, TASK
from memory_ops.ledger.database import open_ledger
from memory_ops.outcomes.backlog import record_now
from remq._runtime.wiring import create_app


class Shop:
    def __init__(self, rig):
        self.rig, self.client = rig, rig.client
        [self.lesson] = rig.note(TASK, ADVICE).result.created

    def retrieve(self, run_id=None, query=TASK, **options):
        return self.client.retrieve("w", query, run_id=run_id, **options)

    def report(self, run_id, score):
        return self.client.report_outcome("w", score, run_id=run_id)

    def run(self, run_id, without, with_it, **options):
        found = self.retrieve(str(run_id), **options)
        self.report(str(run_id), with_it if ADVICE in found.text else without)
        return found

    def submit(self, run_id, score, **fields):
        messages = [{"role": "user", "content": TASK}]
        run = {"run_id": run_id, "score": score, "messages": messages, **fields}
        self.client.add_trajectories("w", [run])
        return self.client.list_sources("w").items[0].id

    def memory(self):
        record_now(self.rig.engine, "w")
        return self.client.get_memory("w", self.lesson)

    def counts(self):
        record = self.memory().outcomes
        return record.served, record.scored, record.score_sum

    def post_at_another_gateway(self, path, body):
        ledger = open_ledger(self.rig.engine.settings)
        app = create_app(replace(self.rig.engine, ledger=ledger))
        TestClient(app, base_url="http://127.0.0.1").post(path, json=body).raise_for_status()
        ledger.close()

    def change(self, operation, *arguments):
        with self.rig.engine.ledger.write("w") as db:
            return operation(db, "w", *arguments)

    def rows(self, table):
        with self.rig.engine.ledger.read() as db:
            return db.exec_driver_sql(f"SELECT * FROM {table}").all()
