import pytest

from memory_ops.models.errors import SettingsError
from remq._config import load_settings
from remq.reme._arguments import parse
from remq.reme._options import translate
from tests.support.reme_way import flow_variables, like_a_reme_user, write_dotenv  # noqa: F401

URL = "http://127.0.0.1:9/v1"
RETRIEVE = (
    "BuildQueryOp() >> RecallVectorStoreOp() >> RerankMemoryOp(enable_llm_rerank=True, top_k=5)"
    " >> RewriteMemoryOp(enable_llm_rewrite=False)"
)


def launch(*arguments, serving=False):
    return translate(parse(arguments), serving=serving)


@pytest.fixture
def variables(monkeypatch):
    for name, value in flow_variables(URL).items():
        monkeypatch.setenv(name, value)


def test_remes_usual_command_line_is_honoured_whole(variables, tmp_path):
    started = launch(
        "backend=http",
        "--http.port=8123",
        "http.host=localhost",
        "llm.default.model_name=3.10",
        'llm.default.params={"temperature": 0.2, "enable_thinking": false}',
        "llm.default.params.top_p=0.9",
        "embedding_model.default.model_name=E",
        'embedding_model.default.params={"dimensions": 256}',
        "vector_store.default.backend=local",
        "limits.top_k=7",
        serving=True,
    )

    settings = started.settings
    assert (started.service, started.notes) == ("http", [])
    assert (settings.host, settings.port, settings.limits.top_k) == ("localhost", 8123, 7)
    assert (settings.llm.model, settings.llm.base_url) == ("3.10", URL)
    assert settings.llm.temperature == 0.2
    assert settings.llm.extra_body == {"enable_thinking": False, "top_p": 0.9}
    assert settings.llm.api_key.get_secret_value() == "llm-key"
    assert settings.embedding.api_key.get_secret_value() == "embedding-key"
    assert (settings.embedding.model, settings.embedding.dimensions) == ("E", 256)
    assert settings.data_dir == tmp_path / "local_vector_store" / "remq_data"
    assert settings.mcp.tools == "reme"


def test_flow_variables_are_consent_only_when_started_remes_way(variables):
    theirs, ours = launch().settings, load_settings()

    assert theirs.llm.model == "qwen3-30b-a3b-instruct-2507"
    assert (theirs.embedding.model, theirs.embedding.dimensions) == ("text-embedding-v4", 1024)
    assert (ours.llm.model, ours.llm.base_url, ours.embedding.base_url) == (None, None, None)


def test_with_no_variables_no_text_leaves_the_machine(tmp_path):
    settings = launch().settings
    assert (settings.llm.model, settings.embedding.base_url) == (None, None)
    assert settings.data_dir == tmp_path / "remq_data"


def test_remes_defaults_yield_to_remqs_own_settings(variables, monkeypatch, tmp_path):
    monkeypatch.setenv("REMQ_LLM__MODEL", "mine")
    monkeypatch.setenv("REMQ_EMBEDDING__MODEL", "mine-too")
    monkeypatch.setenv("REMQ_DATA_DIR", "elsewhere")

    settings = launch().settings

    assert (settings.llm.model, settings.embedding.model) == ("mine", "mine-too")
    assert (settings.embedding.dimensions, settings.data_dir) == (None, tmp_path / "elsewhere")
    assert launch("llm.default.model_name=named").settings.llm.model == "named"


def test_a_parents_dotenv_outranks_the_environment_and_says_so(monkeypatch, tmp_path):
    write_dotenv(tmp_path, flow_variables(URL))
    (tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a" / "b")
    monkeypatch.setenv("FLOW_LLM_API_KEY", "stale")

    with pytest.warns(UserWarning, match="overrides the environment's FLOW_LLM_API_KEY$"):
        assert launch().settings.llm.api_key.get_secret_value() == "llm-key"


def test_the_service_stays_on_loopback_and_says_so():
    started = launch("backend=mcp", "mcp.port=9001", "http.port=9002", serving=True)
    assert (started.service, started.settings.port) == ("mcp/sse", 9001)
    assert started.settings.host == "127.0.0.1"
    assert "mcp.host=0.0.0.0" in started.notes[0]


@pytest.mark.parametrize(
    ("argument", "named"),
    [
        ("thread_pool_max_workers=8", "thread_pool_max_workers"),
        ("language=zh", "language"),
        ("http.limit_concurrency=9", "http.limit_concurrency"),
        ("llm.thinker.model_name=M", "llm.thinker"),
        ("llm.default.params.max_retries=1", "llm.default.params.max_retries"),
        ("http.prot=1", "http.prot: there is no such option. The nearest is http.port"),
        ("vector_store.default.params.shards=2", "vector_store.default.params.shards"),
        ("vector_store.default.backend=chroma", "not in Chroma"),
        ("embedding_model.default.model_name=E", "FLOW_EMBEDDING_BASE_URL is not set"),
    ],
)
def test_a_harmless_option_is_named_in_a_warning(argument, named):
    (note,) = launch(argument).notes
    assert named in note


@pytest.mark.parametrize(
    ("argument", "named"),
    [
        ("backend=cmd", "backend"),
        ("mcp.transport=pigeon", "mcp.transport"),
        ("sk-secret", "argument 1"),
        ("llm.default.model_name=M", "FLOW_LLM_BASE_URL"),
        ("llm.default.params.api_key=sk-secret", "FLOW_LLM_BASE_URL"),
        ("llm.default.backend=litellm", "llm.default.backend"),
        ("llm.default.params={'api_key': 'sk-secret'}", "llm.default.params must be a JSON"),
        ("llm.default.params.seed=soon", "seed"),
        ("vector_store.default.backend=pgvector", "vector_store.default.backend"),
        ("vector_store.default.embedding_model=other", "embedding_model"),
        ('disabled_flows=["vector_store"]', "disabled_flows"),
        ("disabled_flows=true", "disabled_flows"),
        ('enabled_flows=["retrieve_task_memory"]', "enabled_flows"),
        ("flow.mine.flow_content=MyOp()", "flow.mine.flow_content"),
        ("flow.vector_store.flow_content=MyOp()", "flow.vector_store.flow_content"),
        (f"flow.retrieve_task_memory.flow_content={RETRIEVE.replace('5', '9')}", "top_k"),
        ("limits.topk=1", "limits.top_k"),
        ("config=missing.yaml", "missing.yaml"),
    ],
)
def test_an_option_that_would_change_results_stops_the_start(argument, named):
    with pytest.raises(SettingsError, match=named) as raised:
        launch(argument)
    assert "sk-secret" not in str(raised.value)


def test_remes_files_import_each_other_and_arguments_outrank_them(variables, tmp_path):
    (tmp_path / "base.yaml").write_text(
        "llm: {default: {backend: openai_compatible, model_name: base, params: {temperature: 1}}}\n"
        "http: {host: 0.0.0.0}\n"
        f"flow: {{retrieve_task_memory: {{flow_content: '{RETRIEVE}', description: text}}}}\n"
    )
    (tmp_path / "mine.yaml").write_text(
        "import_config: default, base\nllm: {default: {model_name: mine}}\ndata_dir: kept\n"
    )

    started = launch("config=mine", "llm.default.params.temperature=0")

    settings, steps = started.settings, started.settings.flows.retrieval
    assert (settings.llm.model, settings.llm.temperature) == ("mine", 0)
    assert (steps.rerank.enabled, steps.rewrite.enabled) == (True, False)
    assert (settings.host, settings.data_dir) == ("127.0.0.1", tmp_path / "kept")
    assert [note.partition(":")[0] for note in started.notes] == ["no effect from flow"]


@pytest.mark.parametrize(
    ("text", "named"),
    [("import_config: mine", "imports itself"), ("a: [", "not valid YAML"), ("- a", "must hold")],
)
def test_a_broken_file_is_named(tmp_path, text, named):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(SettingsError, match=f"mine.yaml.* {named}"):
        launch("config=mine.yaml")


def test_remqs_own_files_and_profiles_serve_as_well(tmp_path):
    (tmp_path / "remq.yaml").write_text("retrieval: {top_k: 9}\nmcp: {tools: remq}\n")

    settings = launch("config=remq.yaml").settings

    assert (settings.retrieval.top_k, settings.mcp.tools) == (9, "remq")
    assert "multilingual" in launch("config=multilingual").settings.embedding.model


def test_servers_are_found_as_reme_finds_them(monkeypatch):
    monkeypatch.setenv("FLOW_QDRANT_HOST", "vectors")
    qdrant = launch("vector_store.default.backend=qdrant")
    elastic = launch(
        "vector_store.default.backend=elasticsearch",
        'vector_store.default.params={"hosts": ["https://es:9200"], "basic_auth": ["me", "p@s"]}',
    )

    assert (qdrant.settings.index.backend, qdrant.settings.index.url) == (
        "qdrant",
        "http://vectors:6333",
    )
    assert "doesn't read ReMe's collections" in qdrant.notes[0]
    assert elastic.settings.index.url == "https://me:p%40s@es:9200"
