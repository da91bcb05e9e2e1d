# A model served by Ollama on this machine:
#
#   REMQ_LLM__MODEL=NAME remq serve --config ollama

llm:
  provider: ollama
  base_url: http://localhost:11434/v1  # from Docker Compose, host.docker.internal
  # Ollama cuts a long prompt without a word, and its window can be as small as this.
  # Raise this together with OLLAMA_CONTEXT_LENGTH.
  context_tokens: 4096
  timeout_seconds: 600

worker:
  llm_threads: 1  # more requests would only wait in Ollama's queue, using up their time
