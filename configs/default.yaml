# Every setting, at its default. Copy what you want to change to a file of your own and pass it
# with --config, or set it as a variable: llm.model is REMQ_LLM__MODEL. `null` means unset.

data_dir: ~/.remq  # holds the SQLite ledger and the embedded index
url: null  # a running gateway for commands to talk to; unset, they work on data_dir
api_key: null  # the key that commands send to that gateway
host: 127.0.0.1  # where the gateway listens
port: 8002
admin_key: null  # an admin key for the gateway to take at start, in place of `remq keys create`
open_to_network: false  # true lets it listen beyond loopback with no key at all
database_url: null  # postgresql://user:password@host/name; unset is SQLite in data_dir
broker_url: null  # redis://host:6379/0, rediss:// or unix://; unset is a private Redis, or in-process
log_level: info  # debug, info, warning or error

llm:  # any OpenAI-compatible endpoint
  model: null  # unset, lessons are extracted by code and no text goes to an LLM
  base_url: null  # such as http://localhost:11434/v1; unset, with an api_key, is OpenAI
  api_key: null  # better kept in REMQ_LLM__API_KEY than in a file
  provider: null  # whose profile applies, such as ollama; unset goes by base_url
  context_tokens: 32000  # the model's window; long trajectories are fitted to it. Ollama: 4096
  max_output_tokens: null  # the longest reply; unset, Remq chooses
  timeout_seconds: 120  # for one call
  temperature: null  # unset leaves it to the provider, or to its profile
  requests_per_minute: null  # for all workers together
  tokens_per_minute: null  # the same; a call counts as its prompt and its longest reply
  extra_body: {}  # added to each request, for a provider's own options

embedding:
  model: Xenova/all-MiniLM-L6-v2-int8  # after a change, run `remq reindex`
  threads: 1  # for one text of a local model; more help only while as many cores are idle
  base_url: null  # an OpenAI-compatible endpoint; unset runs the model locally
  api_key: null
  dimensions: null  # the vector size to ask an endpoint for; unset is the model's own
  timeout_seconds: 30  # for one call to an endpoint

index:
  backend: edge  # edge (in this process) or a server: qdrant, chroma, elasticsearch
  url: null  # the server, such as http://localhost:6333
  api_key: null
  ca_file: null  # the CA of an https server that has its own, as Elasticsearch does
  collection: remq  # its name on that server
  previous:  # what serves until `remq reindex` has moved the index: see docs/stores.md
    backend: null  # the store that it is leaving
    url: null
    api_key: null
    ca_file: null
    collection: null  # if it differs from index.collection
    embedding:
      model: null  # the model that it is leaving
      base_url: null
      api_key: null
      dimensions: null

task:
  success_threshold: 1.0  # the lowest score that counts as a success

retrieval:
  top_k: 3  # how many memories of each kind come back, unless the request says
  max_tokens: 1500  # the size of the prompt block, unless the request says
  floor: 1.0  # the evidence of relevance that a memory needs; 0 always returns the nearest

# The steps of each flow, in their order: see docs/flows.md. `prompt` or `prompt_file` replaces a
# step's instructions. `llm` takes the keys of `llm` above, such as {model: another-model}.
flows:
  trajectories:
    redact: {enabled: true}  # always on
    record_calls: {enabled: true}  # count the runs' tool calls in tool memory
    extract: {enabled: true}  # playbooks, error lessons and environment facts, by code
    write_lessons:  # add what code can't see
      enabled: true
      prompt: null
      prompt_file: null
      llm: null
    edit_playbooks:  # in the call of write_lessons; off, its findings are lessons of their own
      enabled: true
      prompt: null
      prompt_file: null
    judge_outcomes:  # of runs with no score, in the call of write_lessons
      enabled: true
      prompt: null
      prompt_file: null
    ground: {enabled: true}  # always on: code checks what the LLM wrote
    judge_lessons:  # keep or reject each, and spot repeats
      enabled: true
      prompt: null
      prompt_file: null
      llm: null
  conversations:
    redact: {enabled: true}  # always on
    keep_statements: {enabled: true}  # store what the user said, word for word
    find_facts:  # draw facts from what the user said
      enabled: true
      prompt: null
      prompt_file: null
      llm: null
    ground: {enabled: true}  # always on: code checks what the LLM wrote
    compare_facts:  # find the stored facts that a new one repeats or contradicts
      enabled: true
      prompt: null
      prompt_file: null
      llm: null
    choose_forgotten:  # which memories "forget that" means; off, the nearest ones
      enabled: true
      prompt: null
      prompt_file: null
      llm: null
  profile:
    schedule:
      enabled: true  # always on
      enough_facts: 10  # a profile is updated once so many facts are new or changed
      quiet_seconds: 30  # or after this long with no further one
    edit_profile:  # off, a profile has only its standing things, which code picks
      enabled: true
      prompt: null
      prompt_file: null
      llm: null
    ground: {enabled: true}  # always on: code checks what the LLM wrote
  tool_guides:
    redact: {enabled: true}  # always on
    schedule:
      enabled: true  # false: only a request updates a guide
      quiet_seconds: 30  # a guide is updated this long after its tool's latest call
      enough_calls: 50  # so many new calls need no quiet spell
      llm_interval_seconds: 300  # between automatic updates of one guide, with judge_calls
    measure: {enabled: true}  # always on: what code finds in the calls
    judge_calls:  # say why calls worked or failed
      enabled: true
      prompt: null
      prompt_file: null
      llm: null
      max_calls: 40  # the most that it reads in one update
    edit_guide:  # write advice from the verdicts of judge_calls
      enabled: true
      prompt: null
      prompt_file: null
      llm: null
    ground: {enabled: true}  # always on: code checks what the LLM wrote
  retrieval:  # each step that you switch on needs an LLM, and puts a call on the read path
    redact: {enabled: true}  # always on
    build_query:  # write the query from the messages
      enabled: false
      prompt: null
      prompt_file: null
      llm: null
    search: {enabled: true}  # always on
    rerank:  # reorder what was found
      enabled: false
      prompt: null
      prompt_file: null
      llm: null
    rewrite:  # fit the lessons to the query
      enabled: false
      prompt: null
      prompt_file: null
      llm: null

outcomes:
  trials: true  # withhold a suspect lesson from some runs, and retire it if they go better

retention:  # in days; null keeps for ever (docs/undo-and-erasure.md)
  source_days: null  # then a trajectory or conversation loses its text, and what it taught stays
  job_days: null  # then a job that succeeded is deleted, and can't be reverted
  retrieval_days: null  # then a run's retrieval record is deleted, and its score stays counted

otlp:  # spans that wait for the rest of their trace (docs/opentelemetry.md)
  settle_seconds: 5  # a trace whose root span has come is learned when nothing follows for this long
  quiet_seconds: 60  # and one without its root, after this long
  keep_seconds: 3600  # a learned trace's spans are kept for this long, so that a late one can join

transfer:
  import_bytes: 1073741824  # the most that an import or an upload of traces may unpack to
  folders: null  # where ReMe's dump and load may go; unset, the start folder on loopback, else none

webhooks:  # docs/webhooks.md
  allowed_networks: []  # private ones that a webhook may lead to, such as [10.1.0.0/16, 127.0.0.1]
  timeout_seconds: 15  # for a receiver's answer
  backoff_seconds: 5  # the first delay before a retry; it doubles with each attempt
  retry_days: 3  # then an event that keeps failing is dropped

mcp:
  tools: remq  # or reme, for ReMe's server name and tools

reme:  # the routes that ReMe 0.2's callers use
  wait_seconds: 120  # how long a write waits for its job, which goes on after that
  single_user: false  # mark each workspace that these routes write to as one user's

jobs:
  max_attempts: 5  # for each part of a job
  lease_seconds: 30  # how long a dead worker keeps its part
  sweep_seconds: 2  # how often lost and delayed work is looked for
  backoff_seconds: 2  # the first delay before a retry; it doubles with each attempt
  outage_deadline_seconds: 3600  # how long a job waits out an outage before it fails

worker:  # 0 threads leaves that queue to other workers
  llm_threads: 8  # for work that needs the LLM
  direct_threads: 2  # for work that doesn't
  metrics_port: null  # where `remq worker` serves its Prometheus metrics, on `host`

limits:  # a request past one is refused, and nothing is stored
  body_bytes: 33554432  # 32 MB
  items: 1000  # in one request
  messages: 10000  # in one trajectory
  json_values: 2000000  # in one request; 32 MB of real traces hold fewer
  json_depth: 64
  top_k: 100
  query_chars: 32000
  waiting_parts: 100000  # in one workspace
  requests_per_second: 1000  # for each key at each gateway, unless the key has its own
  daily_tokens: null  # LLM tokens for each workspace; past it, LLM work waits for midnight UTC

flower:
  port: 5555
  basic_auth: null  # user:password
