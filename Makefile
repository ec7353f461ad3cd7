VENV ?= .venv
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN = $(VENV)/Scripts
PIP = $(BIN)/pip.exe
else
PYTHON ?= python3
BIN = $(VENV)/bin
PIP = $(BIN)/pip
endif
DEMO = runs/demo

.PHONY: demo test test-slow test-gpu lint docs install pins

# Trains for three minutes, then prints win rates.
demo: $(VENV)/.train
	$(BIN)/spin-env train --out $(DEMO) --minutes 3 --overwrite
	$(BIN)/spin-env match $(DEMO) random --games 2000
	$(BIN)/spin-env match $(DEMO) heuristic --games 2000

test: $(VENV)/.dev
	$(BIN)/pytest -q -n 2 --dist worksteal -m 'not slow and not gpu'

# The examples, the browser, and both games compiled for a GPU. None needs one.
test-slow: $(VENV)/.test-slow
	$(BIN)/pytest -q -n 2 --dist worksteal -m 'slow and not gpu'

test-gpu: $(VENV)/.test-slow
	$(BIN)/pytest -q -m gpu

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# The manual as a searchable site, in site/.
docs: $(VENV)/.docs
	$(BIN)/mkdocs build --strict

# Every extra but cuda.
install: $(VENV)/.dev

# Pins what is new in pyproject.toml, for every system at once. A pin that still fits stays.
pins: | $(PIP)
	$(PIP) install uv
	$(BIN)/uv pip compile --quiet pyproject.toml --extra test-slow --universal --python-version 3.11 \
		--no-annotate --no-emit-package setuptools --custom-compile-command 'make pins' --output-file constraints.txt

# Installs the extra that the target is named after, at the pinned versions.
$(VENV)/.train $(VENV)/.docs $(VENV)/.dev $(VENV)/.test-slow: pyproject.toml constraints.txt | $(PIP)
	@$(BIN)/python .ci/check_python.py 'Delete $(VENV), which it made, and try again.'
	$(PIP) install --constraint constraints.txt --editable '.[$(subst .,,$(@F))]'
	touch $@

$(PIP):
	@$(PYTHON) .ci/check_python.py 'Name a newer one, as in: make $(MAKECMDGOALS) PYTHON=python3.12'
	$(PYTHON) -m venv $(VENV)
