PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
DEMO = runs/demo

.PHONY: demo test lint install

# Trains for three minutes, then prints win rates.
demo: $(VENV)/.train
	$(BIN)/spin-env train --out $(DEMO) --minutes 3 --overwrite
	$(BIN)/spin-env match $(DEMO) random --games 2000
	$(BIN)/spin-env match $(DEMO) heuristic --games 2000

test: $(VENV)/.dev
	$(BIN)/pytest -q -n 2 --dist worksteal

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# Every extra.
install: $(VENV)/.dev

# Installs the extra that the target is named after, at the pinned versions.
$(VENV)/.train $(VENV)/.dev: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$(subst .,,$(@F))]'
	touch $@
