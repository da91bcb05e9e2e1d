import traceback
from pathlib import Path

import pytest
import yaml

from memory_ops.models.errors import SettingsError
from memory_ops.settings import JobSettings, Settings
from remq._config import load_settings

CONFIGS = Path(__file__).parents[3] / "configs"
SECRET = "hunter" + "2x"


@pytest.fixture(autouse=True)
def _nothing_set(_no_outside_settings, monkeypatch):
    monkeypatch.delenv("REMQ_DATA_DIR")


def write(text, name="remq.yaml", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def refusal(*args, **overrides):
    with pytest.raises(SettingsError) as caught:
        load_settings(*args, **overrides)
    assert SECRET not in "".join(traceback.format_exception(caught.value, limit=0))
    return str(caught.value)


def keys(values):
    return {key: keys(v) if isinstance(v, dict) else None for key, v in values.items()}


def test_default_yaml_lists_every_setting_at_its_default():
    listed = yaml.safe_load((CONFIGS / "default.yaml").read_text(encoding="utf-8"))
    assert keys(listed) == keys(Settings().model_dump())
    assert Settings.model_validate(listed).model_dump() == Settings().model_dump()
    assert load_settings("default").model_dump() == Settings().model_dump()


def test_each_source_wins_over_the_one_before_key_by_key(monkeypatch):
    write("limits: {items: 1, messages: 1, top_k: 1, query_chars: 1}")
    write("REMQ_LIMITS__MESSAGES=2\nREMQ_LIMITS__TOP_K=2\nREMQ_LIMITS__QUERY_CHARS=2", ".env")
    monkeypatch.setenv("REMQ_LIMITS__TOP_K", "3")
    monkeypatch.setenv("REMQ_LIMITS__QUERY_CHARS", "3")
    limits = load_settings("remq.yaml", limits={"query_chars": 4, "top_k": None}).limits
    assert (limits.items, limits.messages, limits.top_k, limits.query_chars) == (1, 2, 3, 4)


def test_the_file_is_named_by_the_argument_then_the_environment_then_dotenv(monkeypatch):
    for port in (1, 2, 3):
        write(f"port: {port}", f"{port}.yaml")
    write("REMQ_CONFIG=1.yaml", ".env")
    assert load_settings().port == 1
    monkeypatch.setenv("REMQ_CONFIG", "2.yaml")
    assert load_settings().port == 2
    assert load_settings(Path("3.yaml")).port == 3


def test_a_bare_name_is_a_shipped_profile():
    assert load_settings("ollama", llm={"model": "m"}).llm.context_tokens == 4096
    assert "multilingual, ollama" in refusal("olama")
    assert "cannot read missing.yaml" in refusal("missing.yaml")


def test_only_what_was_given_counts_as_set(monkeypatch):
    monkeypatch.setenv("REMQ_BROKER_URL", "")
    monkeypatch.setenv("REMQ_WORKER__LLM_THREADS", " ")
    settings = load_settings(
        write("port: 8002\nllm:\nindex: {}\nurl: null"),
        host=None,
        flower={"port": None},
        jobs=JobSettings(max_attempts=2),
    )
    assert settings.model_fields_set == {"port", "jobs"}
    assert settings.jobs.model_fields_set == {"max_attempts"}


def test_an_unknown_key_names_its_place_and_the_nearest_setting(monkeypatch):
    assert refusal(write("port: 1\nllm:\n  modle: m")) == (
        "llm.modle (remq.yaml:3) is not a setting. The nearest is llm.model."
    )
    assert "nearest is jobs.lease_seconds" in refusal(write("lease_seconds: 3"))
    assert "prot (the arguments)" in refusal(prot=None)
    monkeypatch.setenv("REMQ_LLM__APIKEY", SECRET)
    assert refusal() == (
        "REMQ_LLM__APIKEY (in the environment) is not a setting. The nearest is REMQ_LLM__API_KEY."
    )
    write("REMQ_LLM_MODEL=m", ".env")
    assert refusal() == "REMQ_LLM_MODEL (in .env) is not a setting. The nearest is REMQ_LLM__MODEL."


def test_other_programs_variables_are_left_alone(monkeypatch):
    write("PORT=1\nOPENAI_API_KEY=x\nNAME=Zoë\nnot an assignment\n", ".env", "latin-1")
    for name, value in {
        "TEST_ANYTHING": "1",
        "SERVICE_HOST": "10.0.0.1",
        "SERVICE_PORT_HTTP": "80",
        "PORT": "tcp://10.0.0.1:80",
        "PORT_80_TCP_ADDR": "10.0.0.1",
        "REDIS_SERVICE_PORT": "6379",
        "REDIS_PORT": "tcp://10.0.0.2:6379",
    }.items():
        monkeypatch.setenv(f"REMQ_{name}", value)
    assert load_settings().model_fields_set == set()


@pytest.mark.parametrize("text", ["3.10", "0123", "1e5", "true"])
def test_text_that_looks_like_a_number_stays_text(monkeypatch, text):
    from_file = load_settings(write(f"llm:\n  model: {text}\n  api_key: {text}"))
    monkeypatch.setenv("REMQ_LLM__MODEL", text)
    monkeypatch.setenv("REMQ_LLM__API_KEY", text)
    for llm in (from_file.llm, load_settings().llm):
        assert (llm.model, llm.api_key.get_secret_value()) == (text, text)


def test_a_mapping_keeps_its_types_and_merges_across_sources(monkeypatch):
    monkeypatch.setenv("REMQ_LLM__EXTRA_BODY", '{"topK": 5}')
    settings = load_settings(write("llm:\n  extra_body: {think: false}"))
    assert settings.llm.extra_body == {"think": False, "topK": 5}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"port: {SECRET}", "port (remq.yaml:1): Input should be a valid integer"),
        (f"llm:\n  api_key: [{SECRET}]", "llm.api_key (remq.yaml:2)"),
        (f"llm:\n  api_key:{SECRET}", "llm (remq.yaml:1) must hold `key: value` pairs"),
        (f"llm: {{api_key:{SECRET}}}", "llm.api_key… (remq.yaml:1) is not a setting"),
        (f"llm:\n  api_key: *{SECRET}", "remq.yaml:2 is not valid YAML"),
        (f"llm:\n\tapi_key: {SECRET}", "remq.yaml:2 is not valid YAML"),
        (f"- {SECRET}", "the file (remq.yaml:1) must hold"),
        ("port: 1\nport: 2", "port (remq.yaml:2) is given twice"),
    ],
)
def test_a_bad_file_is_explained_without_its_values(text, expected):
    assert expected in refusal(write(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"REMQ_PORT={SECRET}", "port (REMQ_PORT in .env)"),
        (f"REMQ_LLM={SECRET}", "REMQ_LLM in .env must be JSON"),
        (f"REMQ_LLM__EXTRA_BODY={SECRET}", "REMQ_LLM__EXTRA_BODY in .env must be JSON"),
        (f"A=1\n\nREMQ_LLM__API_KEY: {SECRET}", ".env:3 must be NAME=value"),
        (f'REMQ_LLM__API_KEY="{SECRET}', ".env:1 must be NAME=value"),
    ],
)
def test_a_bad_variable_is_explained_without_its_value(text, expected):
    write(text, ".env")
    assert expected in refusal()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_read_the_same_however_they_were_saved(encoding, newline):
    write(f"REMQ_PORT=9{newline}export REMQ_LOG_LEVEL=DEBUG{newline}", ".env", encoding)
    settings = load_settings(write(f"embedding:{newline}  model: 记忆{newline}", encoding=encoding))
    assert (settings.port, settings.log_level, settings.embedding.model) == (9, "debug", "记忆")


@pytest.mark.parametrize("text", ["", "# nothing\n", "---\n"])
def test_an_empty_file_sets_nothing(text):
    Path(".env").mkdir()  # a common name for a virtual environment
    assert load_settings(write(text)).model_fields_set == set()
