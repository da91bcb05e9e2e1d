import threading
from contextlib import ExitStack, contextmanager

import pytest

from memory_ops.jobs.recovery import recover_parts


class ReMe:
    """Calls ReMe's routes on a rig."""

    def __init__(self, rig):
        self.rig = rig

    def post(self, flow, headers=None, **fields):
        return self.rig.http.post(f"/{flow}", json=fields, headers=headers)

    def __call__(self, flow, **fields):
        answer = self.post(flow, **fields)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def found(self, flow, **fields):
        envelope = self(flow, **fields)
        assert envelope["success"], envelope["answer"]
        return envelope["metadata"]["memory_list"]

    def store(self, action, **fields):
        envelope = self("vector_store", action=action, **fields)
        assert envelope["success"], envelope["answer"]
        return envelope["metadata"]["action_result"]

    def say(self, text, **fields):
        dialogue = {"messages": [{"role": "user", "content": text}]}
        return self("summary_personal_memory", trajectories=[dialogue], **fields)


@contextmanager
def working(rig):
    """The routes wait for their jobs, so a thread has to run those."""
    stopped = threading.Event()

    def work():
        while not stopped.wait(0.02):
            recover_parts(rig.engine)
            while rig.step():
                pass

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()


@pytest.fixture
def make_reme(make_rig):
    with ExitStack() as stack:

        def make(*, worker=True, **settings):
            rig = make_rig(**settings)
            if worker:
                stack.enter_context(working(rig))
            return ReMe(rig)

        yield make


@pytest.fixture
def reme(make_reme):
    """No LLM."""
    return make_reme()
