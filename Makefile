# Needs only make and Python 3.11 or newer. Everything else is installed into .venv.

PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
INSTALLED_DEV := .venv/.installed-dev
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: help demo demo-lowest quick test agents bench chaos lint install constraints client-types

help:
	@echo "make demo         learn from example runs, and show what is retrieved"
	@echo "make demo-lowest  run the demo on the lowest versions that pyproject.toml allows"
	@echo "make quick        run the unit tests, which need no server"
	@echo "make test         run all the tests; ARGS='tests/integration/api -x' goes to pytest"
	@echo "make agents       try the hooks on the real Claude Code, Codex and Gemini CLI, from npm"
	@echo "make bench        time Remq beside its peers; ARGS='--help' lists the options"
	@echo "make chaos        run 2,000 jobs under faults; ARGS='--help' lists the options"
	@echo "make lint         check format, lint rules, types and imports"
	@echo "make install      install Remq and its development tools into .venv"
	@echo "make constraints  pin new dependencies; ARGS=--upgrade moves every pin"
	@echo "make client-types generate the TypeScript client's types from the OpenAPI document"

demo: $(INSTALLED)
	$(BIN)/remq demo

# With a redis-server on PATH, it tries the Redis client too.
demo-lowest: | $(BIN)/pip
	$(PIP_INSTALL) uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --editable .
	.venv/lowest/bin/remq demo

quick: $(INSTALLED_DEV)
	$(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 tests/unit $(ARGS)

# Each test process starts servers and loads the embedder, so more than four gain little.
test: $(INSTALLED_DEV)
	$(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile \
		--no-loadscope-reorder $(ARGS)

# Needs Linux and Node.js 20. A scripted model drives them, in a network with only loopback.
AGENTS := @anthropic-ai/claude-code@2.1 @openai/codex@0.177 @google/gemini-cli@0.72
agents: $(INSTALLED_DEV)
	npm install --prefix .venv/agents --ignore-scripts --no-audit --no-fund --no-save $(AGENTS)
	REMQ_TEST_AGENTS="$(CURDIR)/.venv/agents" $(BIN)/python -m tests.real_agents $(ARGS)

bench: $(INSTALLED_DEV)
	$(BIN)/python -m benchmarks.speed $(ARGS)

chaos: $(INSTALLED_DEV)
	$(BIN)/python -m benchmarks.chaos $(ARGS)

lint: $(INSTALLED_DEV)
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

install: $(INSTALLED_DEV)

client-types: $(INSTALLED_DEV)
	$(BIN)/python -m tests.support.node

constraints: | $(BIN)/pip
	$(PIP_INSTALL) uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --quiet \
		--no-annotate --custom-compile-command "make constraints" -o constraints.txt $(ARGS)

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Remq into .venv"
	$(PIP_INSTALL) --constraint constraints.txt --editable .
	@touch $@

$(INSTALLED_DEV): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Remq and its development tools into .venv"
	$(PIP_INSTALL) --constraint constraints.txt --editable '.[dev]'
	@touch $@ $(INSTALLED)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "Remq needs Python 3.11 or newer, and $(PYTHON) is $$($(PYTHON) -V 2>&1 | grep '^Python' || echo missing)."; \
		echo "Name another one, for example: make $(MAKECMDGOALS) PYTHON=python3.13"; \
		exit 1; } >&2
	$(PYTHON) -m venv .venv
