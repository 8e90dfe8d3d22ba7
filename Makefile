PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
# Modules are compiled as they are first used, which is minutes quicker than compiling them all.
unexport PYTHONDONTWRITEBYTECODE
# The parts that need no server or browser, and one pass through the whole loop.
QUICK := $(addprefix tests/,guard skills learning screen actions reasoning/test_rules.py release)

.PHONY: help demo check test services lint format constraints

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' Makefile

demo: .venv/product ## Set up, then explore, replay and heal on the virtual phone
	$(BIN)/dejatap demo

check: lint ## Lint, then the tests that take under two minutes
	$(BIN)/pytest -n 2 $(QUICK)

test: .venv/dev ## Set up, then run the tests
	$(BIN)/pytest -n 4

services: .tools/services/bin/temporal ## Install PostgreSQL and Temporal, for their tests

lint: .venv/dev ## Check style, types and layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/dev ## Format the code
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

constraints: .venv/dev ## Pin every dependency anew in constraints.txt
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt

.tools/services/bin/temporal:
	micromamba create --quiet --yes --prefix $(CURDIR)/.tools/services --override-channels \
		--channel conda-forge postgresql pgvector temporalio-cli

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade pip

.venv/product: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable .
	@touch $@

.venv/dev: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
	@touch $@ .venv/product
