"""How many prompt tokens does it take an LLM to learn from some runs?

    python -m benchmarks.llm_cost gpt-4o-airline.jsonl

A scripted server stands in for the model, and writes a lesson for every attempt that it is shown.
The tokens are Remq's estimate of all that the server was sent.
"""

import argparse
import json
import tempfile
from contextlib import closing
from pathlib import Path

from memory_ops.text.tokens import estimate_tokens
from tests.support import scripted_lessons
from tests.support.rig import Rig
from tests.support.scripted_llm import ScriptedLLM, asks_for, prompt_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="tau-bench runs, one a line")
    parser.add_argument("--singly", action="store_true", help="send each run by itself")
    options = parser.parse_args()
    runs = [
        {
            "messages": record["traj"],
            "score": record["reward"],
            "task_id": str(record["task_id"]),
            "run_id": f"{record['task_id']}-{record['trial']}",
        }
        for record in map(json.loads, options.data.read_text("utf-8").splitlines())
    ]
    with ScriptedLLM(scripted_lessons.answer) as server, tempfile.TemporaryDirectory() as folder:
        llm = {"model": "scripted", "base_url": server.base_url}
        with closing(Rig(data_dir=folder, llm=llm)) as rig:
            for batch in [[run] for run in runs] if options.singly else [runs]:
                if (job := rig.learn(*batch)).status != "succeeded":
                    raise SystemExit(f"Learning ended as {job.status}: {job.error}")
    for step, is_judge in (("writing", False), ("judging", True)):
        prompts = [prompt_of(b) for b in server.requests if asks_for(b, "Verdicts") == is_judge]
        print(f"{step}: {len(prompts)} calls, {sum(map(estimate_tokens, prompts)):,} tokens")


if __name__ == "__main__":
    main()
