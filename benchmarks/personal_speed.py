"""How much CPU time does a retrieval take for a user with 10,000 statements?

    python benchmarks/personal_speed.py locomo10.json FOLDER

The statements are the sentences of LoCoMo's conversations, forty to a day, and the queries are its
questions put in the first person. FOLDER keeps the store, so that two versions of Remq can be timed
on copies of one.
"""

import argparse
import json
import re
import time
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import remq

STATEMENTS, A_DAY, QUERIES, WARM_UP = 10_000, 40, 220, 20
WORKSPACE, USER = "benchmark", "ann"
START = datetime(2024, 1, 1, 12, tzinfo=UTC)


def sentences(samples: list[dict]) -> list[str]:
    sessions = (each for its in samples for each in its["conversation"].values())
    turns = (turn["text"] for each in sessions if isinstance(each, list) for turn in each)
    found = (each for turn in turns for each in re.split(r"(?<=[.!?]) ", turn))
    return list(dict.fromkeys(each for each in found if len(each.split()) > 4))


def questions(samples: list[dict]) -> list[str]:
    asked = []
    for sample in samples:
        names = "|".join(sample["conversation"][key] for key in ("speaker_a", "speaker_b"))
        for each in sample["qa"][::4]:
            asked.append(re.sub(names, "I", re.sub(f"({names})'s", "my", each["question"])))
    return asked[:QUERIES]


def load(memory: remq.Remq, texts: list[str]) -> None:
    waiting = cycle(texts)
    for day in range(STATEMENTS // A_DAY):
        said = [{"role": "user", "content": text} for text in islice(waiting, A_DAY)]
        when = START + timedelta(days=day)
        memory.add_conversation(
            WORKSPACE, USER, said, conversation_id=str(day), time=when, wait=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="LoCoMo's JSON file, or a part of it")
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    samples, is_new = json.loads(arguments.data.read_text("utf-8")), not arguments.folder.exists()

    with remq.Remq(data_dir=arguments.folder) as memory:
        if is_new:
            load(memory, sentences(samples))
        taken = []
        for query in questions(samples):
            start = time.process_time()
            memory.retrieve(WORKSPACE, query, user=USER)
            taken.append(1_000 * (time.process_time() - start))
        count = memory.get_user(WORKSPACE, USER).statements
    print(f"{count:,} statements: median {median(taken[WARM_UP:]):.1f} ms of CPU time")


if __name__ == "__main__":
    main()
