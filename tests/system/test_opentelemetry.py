import os
import subprocess
import sys
from pathlib import Path

from tests.support.processes import Processes
from tests.support.servers import redis_program


def test_an_app_with_only_the_opentelemetry_sdk_teaches_a_lesson(tmp_path):
    with Processes(tmp_path, PATH=f"{redis_program().parent}{os.pathsep}{os.defpath}") as processes:
        gateway = processes.serve(REMQ_OTLP__SETTLE_SECONDS="0.5")
        environment = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": gateway.url,
            "OTEL_EXPORTER_OTLP_HEADERS": "X-Remq-Workspace=reports",
            "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip",
        }
        agent = Path(__file__).with_name("traced_agent.py")
        subprocess.run([sys.executable, agent], env=environment, check=True)

        client = gateway.client
        gateway.wait_until(lambda: any(job.finished for job in client.list_jobs().items))
        assert "approve_report" in client.retrieve("reports", "Publish the weekly report").text
        assert client.get_tool("reports", "publish_report").calls == 2
        assert client.list_sources("reports").total == 1
