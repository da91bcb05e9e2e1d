"""The parts and the background work of task memory, but for `attempts`, which tools share."""

from memory_ops.erasure.clean_up import committed_with_its_job
from memory_ops.jobs.handler import Handler
from memory_ops.task import rescore, submit

HANDLERS = {rescore.KIND: Handler(committed_with_its_job)}
SCHEDULERS = [submit.learn_quiet_runs]
