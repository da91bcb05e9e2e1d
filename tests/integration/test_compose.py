"""What docker-compose.yml promises, as Compose itself reads it. No container is started."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

import pytest
import yaml

from memory_ops.settings import Settings
from memory_ops.settings.llm import LLMSettings
from remq._config import load_settings
from tests.support.programs import conda_programs

ROOT = Path(__file__).parents[2]
OURS = ["gateway", "worker", "migrate", "flower"]
STORES = ["postgres", "redis", "qdrant"]
SECRETS = {"REMQ_FLOWER__BASIC_AUTH": "user:password", "REMQ_ADMIN_KEY": "k" * 24}
EXACT_TAG = re.compile(r"[\w/]+:v?\d+\.\d+[\w.-]*")


def compose_config(environment, dotenv=None):
    """In a folder of its own, so that a developer's .env stays out of it."""
    program = conda_programs("docker-compose", "5") / "docker-compose"
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(ROOT / "docker-compose.yml", folder)
        if dotenv is not None:
            Path(folder, ".env").write_text(dotenv)
        command = [program, "config", "--format", "json"]
        result = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True
        )
        result.stdout = result.stdout.replace(folder, "/project")
        return result


def services_with(environment, dotenv=None):
    result = compose_config(environment, dotenv)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]


def holders(services, value):
    return {name for name, service in services.items() if value in json.dumps(service)}


def settings_of(service):
    given = {name: value for name, value in service["environment"].items() if value is not None}
    with mock.patch.dict(os.environ, given):
        return load_settings()


def setting_names(section=Settings, prefix="REMQ_"):
    for name, field in section.model_fields.items():
        if hasattr(field.annotation, "model_fields"):
            yield from setting_names(field.annotation, f"{prefix}{name.upper()}__")
        else:
            yield prefix + name.upper()


@pytest.fixture(scope="module")
def services():
    return services_with(SECRETS)


def test_each_of_our_services_is_one_remq_command(services):
    assert set(services) == {*OURS, *STORES}
    assert [services[name]["command"][:2] for name in OURS] == [
        ["remq", command] for command in ("serve", "worker", "migrate", "flower")
    ]


@pytest.mark.parametrize("file", ["docker-compose.yml", ".env.example"])
def test_every_variable_is_a_real_setting(file):
    named = set(re.findall(r"REMQ_\w+", (ROOT / file).read_text()))
    assert named
    assert named <= {"REMQ_CONFIG", *setting_names()}


@pytest.mark.parametrize("name", ["gateway", "worker"])
def test_our_services_share_the_three_stores(services, name):
    settings = settings_of(services[name])
    assert settings.distributed
    assert "@postgres:5432/" in settings.database_url.get_secret_value()
    assert settings.broker_url.get_secret_value().startswith("redis://redis:6379")
    assert settings.index.url == "http://qdrant:6333"


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_has_no_default_even_in_the_example_file(secret):
    others = {name: value for name, value in SECRETS.items() if name != secret}
    for dotenv in (None, (ROOT / ".env.example").read_text()):
        result = compose_config(others, dotenv)
        assert result.returncode != 0
        assert secret in result.stderr


def test_the_example_file_does_not_get_in_the_way_of_remq_itself():
    defaults = load_settings()
    Path(".env").write_text(re.sub(r"# (?=\w+=)", "", (ROOT / ".env.example").read_text()))
    assert load_settings() == defaults


def test_llm_settings_that_are_missing_or_empty_keep_their_defaults(services):
    empty = dict.fromkeys(setting_names(LLMSettings, "REMQ_LLM__"), "")
    for worker in (services["worker"], services_with({**SECRETS, **empty})["worker"]):
        assert settings_of(worker).llm == LLMSettings()


def test_every_setting_in_the_env_file_reaches_the_gateway_and_the_workers():
    given = dict.fromkeys(setting_names(), "4321")
    given["REMQ_FLOWS__TRAJECTORIES__WRITE_LESSONS__LLM__MODEL"] = "4321"
    services = services_with({}, "".join(f"{name}={value}\n" for name, value in given.items()))

    def left_out(service):
        return {name for name, _ in given.items() - services[service]["environment"].items()}

    for_outside = {"REMQ_URL", "REMQ_API_KEY", "REMQ_HOST", "REMQ_DATA_DIR"}
    assert left_out("gateway") == {*for_outside, "REMQ_FLOWER__BASIC_AUTH"}
    assert left_out("worker") == {*for_outside, *SECRETS}
    for name in ("gateway", "flower"):
        [port] = services[name]["ports"]
        assert (port["published"], port["target"]) == ("4321", 4321)
        assert ":4321/" in services[name]["healthcheck"]["test"][-1]


def test_a_secret_reaches_only_the_containers_that_need_it():
    needed_by = {
        "REMQ_ADMIN_KEY": {"gateway"},
        "REMQ_FLOWER__BASIC_AUTH": {"flower"},
        "REMQ_API_KEY": set(),
        "REMQ_LLM__API_KEY": {"gateway", "worker"},
        "REMQ_EMBEDDING__API_KEY": {"gateway", "worker"},
        "REMQ_BROKER_URL": {"gateway", "worker", "flower"},
        "POSTGRES_PASSWORD": {"gateway", "worker", "migrate", "postgres"},
    }
    services = services_with({}, "".join(f"{name}=the-{name}\n" for name in needed_by))
    assert {name: holders(services, f"the-{name}") for name in needed_by} == needed_by


@pytest.mark.parametrize("path", ["remq.yaml", "./my/remq.yaml", "../remq.yaml", "/etc/remq.yaml"])
def test_the_file_that_remq_config_names_is_where_the_container_looks_for_it(path):
    services = services_with(SECRETS, f"REMQ_CONFIG={path}\n")
    for service in (services["gateway"], services["worker"]):
        sought = Path(service["working_dir"], service["environment"]["REMQ_CONFIG"]).resolve()
        [mount] = [m for m in service["volumes"] if Path(m["target"]).resolve() == sought]
        assert mount["read_only"] and Path(mount["source"]).name == "remq.yaml"


def test_llm_settings_can_come_from_the_shell():
    given = dict.fromkeys(setting_names(LLMSettings, "REMQ_LLM__"), "given")
    assert given.items() <= services_with(SECRETS | given)["worker"]["environment"].items()


def test_a_chosen_database_password_reaches_both_ends():
    services = services_with({**SECRETS, "POSTGRES_PASSWORD": "chosen"})
    assert services["postgres"]["environment"]["POSTGRES_PASSWORD"] == "chosen"
    assert ":chosen@" in services["worker"]["environment"]["REMQ_DATABASE_URL"]


def test_migrations_run_once_before_the_gateway_and_the_workers(services):
    assert services["migrate"]["restart"] == "no"
    assert services["migrate"]["depends_on"]["postgres"]["condition"] == "service_healthy"
    for name in ("gateway", "worker"):
        waits = {key: on["condition"] for key, on in services[name]["depends_on"].items()}
        assert waits.pop("migrate") == "service_completed_successfully"
        assert waits == dict.fromkeys(STORES, "service_healthy")


def test_workers_can_be_scaled(services):
    assert services["worker"]["deploy"]["replicas"] > 1
    assert not {"container_name", "hostname", "ports"} & set(services["worker"])
    assert all(volume["read_only"] for volume in services["worker"]["volumes"])


def test_only_the_gateway_and_flower_are_published_and_only_on_loopback(services):
    published = {
        (name, port["host_ip"], port["target"])
        for name, service in services.items()
        for port in service.get("ports", [])
    }
    assert published == {
        ("gateway", "127.0.0.1", Settings().port),
        ("flower", "127.0.0.1", Settings().flower.port),
    }


@pytest.mark.parametrize("name", ["gateway", "worker", "flower", *STORES])
def test_lasting_services_are_checked_restarted_and_stopped_gently(services, name):
    service = services[name]
    assert service["healthcheck"]["test"][0] in ("CMD", "CMD-SHELL")
    assert service["restart"] == "unless-stopped"
    assert service["init"] is True
    assert service["stop_grace_period"]


def test_stores_keep_their_data_in_volumes(services):
    for name in STORES:
        assert [volume["type"] for volume in services[name]["volumes"]] == ["volume"]
    assert "--appendonly yes" in " ".join(services["redis"]["command"])


def test_nothing_runs_as_root(services):
    images_user = re.findall(r"^USER (\S+)", (ROOT / "Dockerfile").read_text(), re.M)[-1]
    for name, service in services.items():
        user = service.get("user", images_user if name in OURS else "root")
        assert user.partition(":")[0] not in ("root", "0"), name


def test_images_are_pinned_and_ci_tests_the_same_qdrant(services):
    base = re.search(r"^FROM (\S+)", (ROOT / "Dockerfile").read_text(), re.M)[1]
    for image in [base, *(services[name]["image"] for name in STORES)]:
        assert EXACT_TAG.fullmatch(image)
    job = yaml.safe_load((ROOT / ".github/workflows/ci.yml").read_text())["jobs"]["test"]
    assert job["services"]["qdrant"]["image"] == services["qdrant"]["image"]
    assert job["env"]["REMQ_TEST_QDRANT_URL"]


def test_qdrant_may_open_enough_files(services):
    assert services["qdrant"]["ulimits"]["nofile"]["soft"] >= 10_000


@pytest.mark.parametrize("name", ["gateway", "worker"])
def test_a_model_on_the_host_has_a_name(services, name):
    assert services[name]["extra_hosts"] == ["host.docker.internal=host-gateway"]
