PYTHON ?= python3
BIN := .venv/bin
# One process a core, up to four, for PostgreSQL's default of 100 connections. A file's tests stay together,
# so that its server and browser start once.
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo check test kernels lint web client bench

demo: .venv/installed
	$(BIN)/keytrack demo

check: lint kernels
	$(PYTEST) --fast -q $(ARGS)

test: .venv/models kernels
	$(PYTEST) $(ARGS)

# Compiles the tracker once, or every test process would do so at the same time.
kernels: .venv/installed
	$(BIN)/python -m tests.support.kernels

lint: .venv/models
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The one target that needs Node: checks, tests and rebuilds the committed front end.
web: .venv/installed web/node_modules
	$(BIN)/keytrack openapi > web/node_modules/openapi.json
	cd web && npm run types && npm run check && npm test && npm run build

# Rewrites the Python client's generated half.
client: .venv/installed
	$(BIN)/keytrack openapi | $(BIN)/python src/keytrack/client/generate.py

bench: .venv/installed $(if $(filter proposals,$(NAME)),.venv/models)
	@test -d "benchmarks/$(NAME)" -a -n "$(NAME)" || \
		{ echo "Pick one with NAME=:" $(notdir $(patsubst %/__main__.py,%,$(wildcard benchmarks/*/__main__.py))); exit 2; }
	$(BIN)/python -m benchmarks.$(NAME) $(ARGS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[dev]"
	touch $@

# PyTorch is large, so the demo does without it.
.venv/models: .venv/installed
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[dev,models]"
	touch $@

web/node_modules: web/package-lock.json
	cd web && npm ci --no-audit --no-fund
	touch $@
