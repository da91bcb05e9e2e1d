"""The app that `celery -A remq` loads, from the same settings as every `remq` command."""

from celery import signals

from remq._config import load_settings
from remq._runtime.worker import serve_metrics, worker_app

_settings = load_settings()
app = worker_app(_settings)
signals.worker_init.connect(lambda **_: serve_metrics(_settings), weak=False)
