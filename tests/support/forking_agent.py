"""An agent whose client is made and used before any fork: a script, a WSGI app and a Celery app.

REMQ_TEST_CLIENT names the client. Users 0 to 3 must each have said that they live in Town<n>.
"""

import asyncio
import inspect
import json
import multiprocessing
import os
import sys
import threading

import remq

memory = getattr(remq, os.environ["REMQ_TEST_CLIENT"])()


@memory.record_calls("w")
def get_order(order_id):
    return {"order_id": order_id}


def recall(number):
    answer = memory.retrieve("w", "Where do I live?", user=f"user-{number}")
    return (asyncio.run(answer) if inspect.iscoroutine(answer) else answer).text


def work(number):
    """The towns that this user was told of, after ten calls."""
    with memory.run("w", "Where do I live?", user=f"user-{number}", timeout=90) as run:
        texts = [run.text, *(recall(number) for _ in range(5))]
    for order in range(10):
        get_order(f"{number}-{order}")
    return sorted({str([n for n in range(4) if f"Town{n}" in text]) for text in texts})


def application(environ, start_response):
    start_response("200 OK", [])
    return [json.dumps(work(int(environ["QUERY_STRING"]))).encode()]


def in_a_pool(method):
    done = threading.Event()

    def keep_busy():  # so that forks find requests under way and locks held
        while not done.is_set():
            with memory.run("other", "Keep busy", timeout=90):
                memory.record_calls("other", name="busy")(lambda: None)()

    busy = threading.Thread(target=keep_busy)
    busy.start()
    try:
        with multiprocessing.get_context(method).Pool(4) as pool:  # it ends by `terminate`
            told = pool.map(work, range(4), chunksize=1)
    finally:
        done.set()
        busy.join()
    assert "Town0" in recall(0)
    print(json.dumps(told))


if multiprocessing.current_process().name == "MainProcess":
    recall(0)
    memory.record_calls("w", name="before_the_fork")(lambda: None)()

if broker := os.environ.get("REMQ_TEST_BROKER"):
    from celery import Celery

    celery = Celery("agent", broker=broker, backend=broker)
    celery.task(name="work")(work)

if __name__ == "__main__":
    in_a_pool(sys.argv[1])
