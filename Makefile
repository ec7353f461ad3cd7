PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
DEMO = runs/demo

.PHONY: demo test test-slow test-gpu lint install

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

# Every extra but cuda.
install: $(VENV)/.dev

# Installs the extra that the target is named after, at the pinned versions.
$(VENV)/.train $(VENV)/.dev $(VENV)/.test-slow: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$(subst .,,$(@F))]'
	touch $@
