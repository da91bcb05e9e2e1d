"""Turning ReMe's options into Remq's settings.

What Remq can't honour is named: in an error if results or safety depend on it, else in a warning.
"""

import difflib
import re
from dataclasses import dataclass

from memory_ops.models.errors import SettingsError
from memory_ops.settings import Settings
from remq._config import _printable, load_settings
from remq.reme import _arguments, _flows
from remq.reme._arguments import Options
from remq.reme._stores import take_store

_LLM, _EMBEDDING = "llm.default.", "embedding_model.default."
_RENAMED = {
    _LLM + "model_name": "llm.model",
    _LLM + "params.base_url": "llm.base_url",
    _LLM + "params.api_key": "llm.api_key",
    _LLM + "params.temperature": "llm.temperature",
    _EMBEDDING + "model_name": "embedding.model",
    _EMBEDDING + "params.base_url": "embedding.base_url",
    _EMBEDDING + "params.api_key": "embedding.api_key",
    _EMBEDDING + "params.dimensions": "embedding.dimensions",
}
_SENT_TO_THE_LLM = {"top_p": float, "presence_penalty": float, "seed": int, "enable_thinking": bool}
_VARIABLES = {
    "llm.base_url": "FLOW_LLM_BASE_URL",
    "llm.api_key": "FLOW_LLM_API_KEY",
    "embedding.base_url": "FLOW_EMBEDDING_BASE_URL",
    "embedding.api_key": "FLOW_EMBEDDING_API_KEY",
}
_DEFAULT_LLM = {"llm.model": "qwen3-30b-a3b-instruct-2507"}
_DEFAULT_EMBEDDING = {"embedding.model": "text-embedding-v4", "embedding.dimensions": 1024}
_LISTENERS = ("http.host", "http.port", "mcp.host", "mcp.port")
# The group is what the warning names.
_HARMLESS = {
    r"(thread_pool_max_workers|ray_max_workers)": "worker.llm_threads sets the concurrency",
    r"(http\.(?:limit_concurrency|timeout_keep_alive))": "see Remq's `limits`",
    r"(init_logger|enable_logo)": "log_level sets what is printed",
    r"(language)": "memories are written in the language of their source",
    r"(external_mcp|cmd)\..*": "Remq runs no ops",
    r"(flow)\..*": "Remq runs its own steps, and takes only the options in the migration guide",
    r"((?:llm|embedding_model|vector_store)\.(?!default\.)[^.]+)"
    r"\.(?:backend|model_name|embedding_model|params.*)": "only `default` entries are used",
    r"((?:llm|embedding_model)\.default\.params\.(?:max_retries|raise_exception|stream_options|"
    r"tool_choice|parallel_tool_calls|max_batch_size|encoding_format)).*": (
        "Remq makes and retries its calls in its own way"
    ),
}
_REMES_SECTIONS = re.compile(r"(?:llm\.default|mcp\.(?:transport|host|port))(?:\.|$)")
_COMMON = [*_RENAMED, *_LISTENERS, "backend", "mcp.transport", "vector_store.default.backend"]


@dataclass(frozen=True)
class Launch:
    settings: Settings
    service: str
    """`http`, or the transport of MCP as `mcp/sse`, `mcp/http` or `mcp/stdio`."""
    folder_is_default: bool
    notes: list[str]
    """Warnings for whoever starts it."""


def translate(given: Options, *, serving: bool) -> Launch:
    """A host and a port count only when `serving`."""
    options, config = _with_config(given)
    variables = _arguments.flow_variables()
    service = _take_service(options)
    listener = {key: options.pop(key) for key in _LISTENERS if key in options}
    store = take_store(options, variables)
    values = {name: variables[source] for name, source in _VARIABLES.items() if source in variables}
    values |= store.settings | _take_models(options) | _take_flows(options)
    if serving:
        section = service.partition("/")[0]
        values |= _arguments.flatten({k: listener.get(f"{section}.{k}") for k in ("host", "port")})
    values |= {key: options.pop(key) for key in list(options) if _is_remqs(key)}
    notes = _unused(options)

    settings = _load(config, values)
    defaults: Options = {} if "tools" in settings.mcp.model_fields_set else {"mcp.tools": "reme"}
    if folder_is_default := "data_dir" not in settings.model_fields_set:
        defaults["data_dir"] = store.data_dir
    if settings.embedding.base_url and "model" not in settings.embedding.model_fields_set:
        defaults |= _DEFAULT_EMBEDDING
    settings = _load(config, defaults | values)

    if _LLM + "params.api_key" in given or _VARIABLES["llm.api_key"] in variables:
        _require_llm_url(settings)
    if _EMBEDDING + "model_name" in given and not settings.embedding.base_url:
        notes.append("FLOW_EMBEDDING_BASE_URL is not set, so the embedding model must run locally")
    if settings.url:
        notes.append("`url` has no effect: started ReMe's way, Remq works on its data folder")
    if serving and service != "mcp/stdio" and "host" not in settings.model_fields_set:
        notes.append(
            f"listening on {settings.host} only, where ReMe listens on 0.0.0.0. For other "
            f"machines, give {section}.host=0.0.0.0 and a key (docs/access.md)"
        )
    return Launch(settings, service, folder_is_default, notes + store.notes(settings.data_dir))


def _with_config(given: Options) -> tuple[Options, str | None]:
    """The options over those of a file of ReMe's; or else, with a file or profile of Remq's."""
    options = dict(given)
    name = str(options.pop("config", options.pop("c", "default")))
    if _arguments.is_stock_config(name):
        return options, None
    if (path := _arguments.find_config(name)) is None:
        return options, name
    from_file = _arguments.read_config(path)
    if all(map(_is_remqs, from_file)):
        return options, str(path.absolute())
    from_file.pop("import_config", None)
    return from_file | options, None


def _is_remqs(key: str) -> bool:
    if _REMES_SECTIONS.match(key) or any(re.fullmatch(pattern, key) for pattern in _HARMLESS):
        return False
    return key.partition(".")[0] in Settings.model_fields


def _take_service(options: Options) -> str:
    backend, transport = options.pop("backend", "http"), options.pop("mcp.transport", "sse")
    if backend not in ("http", "mcp"):
        raise SettingsError("backend must be http or mcp. In place of cmd, call ReMeApp.execute")
    if transport not in ("sse", "http", "stdio"):
        raise SettingsError("mcp.transport must be sse, http or stdio")
    return f"mcp/{transport}" if backend == "mcp" else "http"


def _take_models(options: Options) -> Options:
    for entry in (_LLM, _EMBEDDING, "vector_store.default."):
        if entry + "params" in options:
            raise SettingsError(f'{entry}params must be a JSON object, such as {{"name": 1}}')
        if options.pop(entry + "backend", "openai_compatible") != "openai_compatible":
            raise SettingsError(f"{entry}backend must be openai_compatible")
    values = {name: options.pop(key) for key, name in _RENAMED.items() if key in options}
    for name, kind in _SENT_TO_THE_LLM.items():
        if (key := f"{_LLM}params.{name}") in options:
            try:
                values[f"llm.extra_body.{name}"] = kind(options.pop(key))
            except (TypeError, ValueError):
                raise SettingsError(f"{key} must be a number") from None
    return values


def _take_flows(options: Options) -> Options:
    disabled = options.pop("disabled_flows", [])
    only_demos = isinstance(disabled, list) and all(flow in _flows.DEMOS for flow in disabled)
    if options.pop("enabled_flows", None) or not only_demos:
        raise SettingsError(
            "enabled_flows and disabled_flows can't be honoured, as Remq serves every flow. "
            "Remove them, and limit what callers may do with keys (docs/access.md)"
        )
    values: Options = {}
    for key, expression in options.items():
        if found := re.fullmatch(r"flow\.([\w-]+)\.flow_content", key):
            values |= _flows.settings_for(found[1], str(expression))
    return values


def _unused(options: Options) -> list[str]:
    by_reason: dict[str, dict[str, None]] = {}
    for key in options:
        name, reason = _why_unused(key)
        by_reason.setdefault(reason, {})[_printable(name)] = None
    return [f"no effect from {', '.join(names)}: {why}" for why, names in by_reason.items()]


def _why_unused(key: str) -> tuple[str, str]:
    for pattern, reason in _HARMLESS.items():
        if found := re.fullmatch(pattern, key):
            return found[1], reason
    nearest = difflib.get_close_matches(key, _COMMON, 1, 0.75)
    return key, "there is no such option" + (f". The nearest is {nearest[0]}" if nearest else "")


def _load(config: str | None, values: Options) -> Settings:
    try:
        return _loaded(config, values)
    except SettingsError:
        if "llm.model" in values or not values.keys() & {"llm.base_url", "llm.api_key"}:
            raise
    # An endpoint with no model is refused, which shows that none of Remq's own settings names one.
    return _loaded(config, _DEFAULT_LLM | values)


def _loaded(config: str | None, values: Options) -> Settings:
    try:
        return load_settings(config, **_arguments.nest(values))
    except SettingsError as error:
        theirs = {name: key for key, name in _RENAMED.items()} | _VARIABLES
        hints = [f"{name} is {key}" for name, key in theirs.items() if _mentions(str(error), name)]
        if not hints:
            raise
        raise SettingsError(f"{error}. In ReMe's terms, {', '.join(hints)}") from None


def _mentions(message: str, name: str) -> bool:
    return re.search(rf"\b{re.escape(name)}\b", message) is not None


def _require_llm_url(settings: Settings) -> None:
    if not settings.llm.base_url:  # or another provider's key would be sent to OpenAI
        raise SettingsError("the LLM has a key but no address: set FLOW_LLM_BASE_URL")
