# Each target does its own set-up. Only Python 3.11+ and make are needed.
PYTHON ?= python3
TOOLS_UV := .tools/bin/uv
UV := $(if $(shell command -v uv),uv,$(TOOLS_UV))
BOOTSTRAP := $(filter $(TOOLS_UV),$(UV))
BIN := .venv/bin
READY := .venv/.installed
# The model server's own environment, which keeps torch out of moot's. Set it to use one that you have.
LIVE_ENV ?= .venv-live
PEERS := crowd-kit dspy uqlm
PEER_crowd-kit := crowd-kit==1.4.2
PEER_dspy := dspy==3.5.1
PEER_uqlm := uqlm==0.6.7 torch==2.13.0 'pyarrow<21'

.PHONY: demo test test-live test-wheel coverage lint lock docs benchmarks

demo: $(READY)
	$(BIN)/moot demo

test: $(READY)
	$(BIN)/pytest

coverage: $(READY)
	$(BIN)/coverage erase
	$(BIN)/coverage run -m pytest
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report

# Builds the manual in site/.
docs: | .venv-docs/.installed
	.venv-docs/bin/zensical build --clean --strict

test-live: $(READY) | $(LIVE_ENV)/bin/transformers
	LIVE_ENV=$(LIVE_ENV) $(BIN)/pytest -raP -o faulthandler_timeout=3600 tests_live

test-wheel: $(READY)
	UV=$(UV) $(BIN)/pytest tests_wheel

# Rewrites the tables in docs/measurements.md. PARTS names some of them; by default, all.
benchmarks: $(READY) | $(PEERS:%=.venv-peers/%/.installed)
	$(BIN)/python -m benchmarks "$(DATA)" $(PARTS) --peers .venv-peers --page docs/measurements.md

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Run after changing the dependencies in pyproject.toml.
lock: $(BOOTSTRAP)
	$(UV) pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-annotate --all-extras \
		--group dev --custom-compile-command "make lock" -o requirements.lock pyproject.toml

$(READY): requirements.lock pyproject.toml | $(BOOTSTRAP)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .venv
	$(UV) pip install --quiet --python .venv -r requirements.lock
	$(UV) pip install --quiet --python .venv --no-deps --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv-live/bin/transformers: | $(BOOTSTRAP)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .venv-live
	$(UV) pip install --quiet --python .venv-live torch==2.13.0 'transformers[serving]' requests

# Each peer has an environment of its own, as their requirements clash.
.venv-peers/%/.installed: | $(BOOTSTRAP)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) $(@D)
	$(UV) pip install --quiet --python $(@D) $(PEER_$*)
	touch $@

.venv-docs/.installed: | $(BOOTSTRAP)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .venv-docs
	$(UV) pip install --quiet --python .venv-docs zensical mkdocstrings-python
	touch $@

$(TOOLS_UV):
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv
