"""Every connection that asks for TLS checks the certificate, and a Redis URL has one meaning."""

import asyncio
import os
import shutil
import ssl
import subprocess
import tempfile
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import redis
from flower.utils.broker import Broker as FlowersBroker
from kombu.exceptions import OperationalError
from pydantic import BaseModel

from memory_ops.index.make import open_index
from memory_ops.lifecycle.ledger.inspection import inspect_ledger
from memory_ops.llm.client import OpenAILLM
from memory_ops.llm.rate_limiter import RateLimiter, open_counts
from memory_ops.models.errors import Outage, PermanentError, RemqError, SettingsError
from memory_ops.models.jobs import Usage
from memory_ops.settings import Settings
from memory_ops.settings.index import IndexSettings
from memory_ops.settings.llm import LLMSettings
from memory_ops.settings.redis_url import read_redis_url
from remq._doctor.queue import check_broker
from remq._runtime.wiring import Broker, make_app
from tests.support.servers import PostgresServer, RedisServer, free_port

PASSWORD, ENCODED = "p@ss/w;rd", "p%40ss%2Fw%3Brd"
RATE = LLMSettings(model="m", api_key="k", requests_per_minute=1_000)


@pytest.fixture(scope="module")
def folder():
    """Holds a self-signed certificate for 127.0.0.1, and for no other name."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        request = "req -x509 -newkey rsa:2048 -nodes -days 2 -keyout key.pem -out cert.pem"
        names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        command = ["openssl", *request.split(), *names.split()]
        subprocess.run(command, cwd=name, check=True, capture_output=True)
        Path(name).chmod(0o755)
        if os.geteuid() == 0:  # PostgreSQL then runs as nobody, and wants to own its key
            shutil.chown(Path(name, "key.pem"), "nobody")
        yield Path(name)


@pytest.fixture(scope="module")
def server(folder):
    port = free_port()
    with RedisServer(
        *("--tls-port", port, "--tls-auth-clients", "no", "--unixsocket", folder / "redis.sock"),
        *("--tls-cert-file", folder / "cert.pem", "--tls-key-file", folder / "key.pem"),
        *("--user", "remq", "on", f">{PASSWORD}", "~*", "&*", "+@all"),
    ) as server:
        server.names = {"port": port, "ca": folder / "cert.pem", "socket": folder / "redis.sock"}
        yield server


def publish(url):
    with make_app(Broker(url)) as app, app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        app.send_task("any", queue="queue", connection=connection)


def count_a_call(url):
    RateLimiter(RATE, open_counts(url)).wait(1)


def queued_according_to_flower(url):
    with make_app(Broker(url)) as app, app.connection() as connection:
        uri = connection.as_uri(include_password=True)
        broker = FlowersBroker(uri, broker_use_ssl=app.conf.broker_use_ssl)
    return asyncio.run(broker.queues(["queue"]))[0]["messages"]


@pytest.mark.parametrize(
    "url",
    [
        "rediss://127.0.0.1:{port}/1?ssl_ca_certs={ca}",
        "rediss://127.0.0.1:{port}/1?ssl_cert_reqs=CERT_REQUIRED&ssl_ca_certs={ca}",
        f"rediss://remq:{ENCODED}@127.0.0.1:{{port}}?db=1&ssl_ca_certs={{ca}}",
        "rediss://localhost:{port}/1?ssl_ca_certs={ca}&ssl_check_hostname=false",
        "rediss://localhost:{port}/1?ssl_cert_reqs=none",
        "redis+socket://{socket}?virtual_host=1",
        f"unix://remq:{ENCODED}@{{socket}}?db=1",
    ],
)
def test_a_redis_url_means_the_same_to_all_who_use_it(server, url):
    server.flush()
    url = url.format(**server.names)
    settings = Settings(broker_url=url, index={"backend": "qdrant"})

    publish(url)
    count_a_call(url)

    assert settings.distributed and check_broker(settings).status == "ok"
    with redis.Redis.from_url(server.url.removesuffix("0") + "1") as client:
        assert list(client.info("keyspace")) == ["db1"]
        assert client.llen("queue") == 1 and client.keys("*requests_per_minute*")
    if url.startswith("rediss"):
        assert queued_according_to_flower(url) == 1


@pytest.mark.parametrize(
    "url",
    [
        "rediss://127.0.0.1:{port}",
        "rediss://127.0.0.1:{port}?ssl_cert_reqs=CERT_OPTIONAL",
        "rediss://127.0.0.1:{port}?ssl_check_hostname=false",
        "rediss://localhost:{port}?ssl_ca_certs={ca}",
    ],
)
def test_an_unknown_signer_or_another_hosts_certificate_is_refused_by_all(server, url):
    url = url.format(**server.names)

    for use, error in [
        (publish, OperationalError),
        (count_a_call, Outage),
        (queued_according_to_flower, redis.ConnectionError),
    ]:
        with pytest.raises(error, match="certificate verify failed"):
            use(url)
    finding = check_broker(Settings(broker_url=url))
    assert finding.status == "fault" and "certificate" in finding.detail


@pytest.mark.parametrize(
    ("url", "problem"),
    [
        ("amqp://:hunter2@host", "must be redis://"),
        ("redis://:hunter2/x@host/0", "malformed"),
        ("redis://:hunter2#x@host/0", "malformed"),
        ("redis://:hunter2@host/one", "malformed"),
        ("unix://redis.sock", "malformed"),
        ("rediss://:hunter2@host?ssl_cert_req=required", "unknown option"),
        ("redis://:hunter2@host?ssl_cert_reqs=required", "must start with rediss://"),
        ("rediss://:hunter2@host?ssl_cert_reqs=yes", "required or none"),
        ("rediss://:hunter2@host?ssl_ca_certs=ca.pem", "no such file"),
    ],
)
def test_a_wrong_redis_url_is_explained_without_its_password(url, problem):
    with pytest.raises(SettingsError, match=problem) as caught:
        read_redis_url(url)
    assert "hunter2" not in str(caught.value)


def test_postgresql_with_tls_required_checks_the_certificate(folder, monkeypatch):
    tls = {"ssl": "on", "ssl_cert_file": folder / "cert.pem", "ssl_key_file": folder / "key.pem"}
    with PostgresServer(**tls) as server:
        url = server.new_database() + "?sslmode=require"
        with pytest.raises(Outage, match="sslrootcert"):
            inspect_ledger(Settings(database_url=url))
        assert inspect_ledger(Settings(database_url=f"{url}&sslrootcert={folder}/cert.pem"))
        monkeypatch.setenv("SSL_CERT_FILE", str(folder / "cert.pem"))
        assert inspect_ledger(Settings(database_url=url))
        with pytest.raises(Outage, match="does not match host name"):
            inspect_ledger(Settings(database_url=url.replace("127.0.0.1", "localhost")))


@pytest.fixture
def https(folder):
    """A server that refuses every request that gets as far as being sent."""

    class Refuse(BaseHTTPRequestHandler):
        def refuse(self):
            server.reached = True
            self.send_error(403)

        do_GET = do_POST = refuse

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Refuse) as server:
        server.socket, server.reached = context.wrap_socket(server.socket, server_side=True), False
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


class Word(BaseModel):
    word: str


@pytest.mark.parametrize("peer", ["qdrant", "chroma", "elasticsearch", "llm"])
def test_https_is_checked_and_a_private_ca_can_be_trusted(https, folder, peer, monkeypatch):
    def call(host):
        url = f"https://{host}:{https.server_port}"
        with pytest.raises(RemqError) as caught:
            if peer == "llm":
                with closing(OpenAILLM(LLMSettings(model="m", base_url=url))) as llm:
                    llm.ask("Say a word.", "", Word, Usage())
            else:
                with closing(open_index(IndexSettings(backend=peer, url=url), folder)) as index:
                    index.count("any")
        return str(caught.value)

    assert "certificate" in call("127.0.0.1")
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "cert.pem"))
    assert "certificate" in call("localhost")
    assert not https.reached
    call("127.0.0.1")
    assert https.reached


@pytest.mark.parametrize("backend", ["qdrant", "chroma", "elasticsearch"])
def test_an_index_with_its_own_ca_is_no_outage_and_has_a_setting(https, folder, backend):
    def call(host="127.0.0.1", **more):
        settings = IndexSettings(backend=backend, url=f"https://{host}:{https.server_port}", **more)
        with (
            pytest.raises(PermanentError) as caught,
            closing(open_index(settings, folder)) as index,
        ):
            index.count("any")
        return caught.value

    for refused in (call(), call("localhost", ca_file=folder / "cert.pem")):
        assert refused.code == "index_certificate_refused" and "index.ca_file" in str(refused)
    assert "No such file" in str(call(ca_file=folder / "absent.pem"))
    assert "no PEM certificate" in str(call(ca_file=folder / "key.pem"))
    assert not https.reached
    assert call(ca_file=folder / "cert.pem").code == "index_access_refused"
