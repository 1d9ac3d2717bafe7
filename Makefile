# Each target does its own set-up. Only Python 3.11+ and make are needed.
PYTHON ?= python3
TOOLS_UV := .tools/bin/uv
UV := $(if $(shell command -v uv),uv,$(TOOLS_UV))
BOOTSTRAP := $(filter $(TOOLS_UV),$(UV))
RUN := $(UV) run --locked --all-extras

.PHONY: demo test lint

demo: $(BOOTSTRAP)
	$(RUN) moot demo

test: $(BOOTSTRAP)
	$(RUN) pytest

lint: $(BOOTSTRAP)
	$(RUN) ruff check .
	$(RUN) ruff format --check --extend-exclude '*.md' .
	$(RUN) mypy

$(TOOLS_UV):
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv
