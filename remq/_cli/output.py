"""Printing. Stored text stays text: it can't move the cursor or recolour a terminal."""

import json
import shutil
import sys
import textwrap
from typing import TYPE_CHECKING

from memory_ops.text.characters import CONTROL

if TYPE_CHECKING:
    from memory_ops.models.jobs import Job
    from memory_ops.models.memories import Memory


def say(text: str = "") -> None:
    print(_harmless(text), flush=True)


def complain(text: str) -> None:
    print(_harmless(text), file=sys.stderr, flush=True)


def say_json(value: object) -> None:
    from pydantic_core import to_jsonable_python

    unicode_safe = (sys.stdout.encoding or "").lower().replace("-", "") == "utf8"
    # An escape that `say` adds inside a JSON string is still valid JSON.
    say(json.dumps(to_jsonable_python(value), indent=2, ensure_ascii=not unicode_safe))


def say_memory(memory: "Memory", heading: str) -> None:
    facts = [memory.kind, memory.author, f"support {memory.support}", memory.id]
    if memory.status != "active":
        facts.insert(0, memory.status)
    say(f"{heading} ({', '.join(facts)})")
    if (record := memory.outcomes).scored:
        served = f"Served to {count(record.served, 'run')}"
        trial = ", on trial" if record.trial else ""
        say(f"   {served}: {record.scored:,} scored, mean {record.mean:.2f}{trial}")
    width = min(shutil.get_terminal_size().columns, 110)
    for line in f"When: {memory.when_to_use}\n{memory.content}".splitlines():
        say(textwrap.fill(line, width, initial_indent="   ", subsequent_indent="     "))
    say()


def describe_job(job: "Job") -> str:
    progress, result, usage = job.progress, job.result, job.usage
    facts = [f"{progress.done} of {count(progress.total, 'part')} done"]
    if progress.failed:
        facts.append(f"{progress.failed} failed")
    if job.workspace is not None:
        facts.append(f"{count(len(result.created), 'memory', 'memories')} created")
        facts.append(f"{len(result.updated)} updated")
        facts.append(count(usage.llm_calls, "LLM call"))
    if usage.llm_calls:
        facts.append(count(usage.prompt_tokens + usage.completion_tokens, "token"))
    lines = [f"Job {job.id} {job.status}: {', '.join(facts)}"]
    reasons = [skip.reason for skip in result.skipped]
    if reasons:
        tally = (f"{reasons.count(reason)} {reason}" for reason in dict.fromkeys(reasons))
        lines.append(f"  skipped: {', '.join(tally)}")
    if job.error:
        lines.append(f"  {job.error.code}: {job.error.message}")
    if job.status == "failed":
        lines.append(f"  Its input is kept: remq jobs {job.id} --retry")
    return "\n".join(lines)


def count(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def _harmless(text: str) -> str:
    return CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", text)
