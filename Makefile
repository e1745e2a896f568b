# Needs only make and Python 3.11 to 3.13. Everything is installed into .venv.
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' 2>/dev/null \
	&& echo $$python && break; done)
BIN := .venv/bin
FOLDERS := $(shell find cli core dashboard infra models producers workers -type d ! -name __pycache__)
# A strict editable install links each file into one package tree, which mypy can follow. It is redone when files come or go.
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraints constraints.txt \
	--reinstall-package reviewpulse --config-settings-package reviewpulse:editable_mode=strict --editable

.PHONY: run setup test lint fault-test compose-test bench constraints

run: .venv/serving  ## make run [FILE=reviews.csv] [FLAGS="--rate 50"]
	@exec $(BIN)/reviewpulse run $(if $(FILE),"$$FILE") $(FLAGS)

setup: .venv/everything

test: lint
	$(BIN)/pytest --numprocesses 3 --dist loadfile $(FLAGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

fault-test: setup
	$(BIN)/python -m tests.faults $(FLAGS)

compose-test:
	$(PYTHON) tests/compose_check.py

bench: setup
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraints constraints.txt -r pyproject.toml --extra bench
	$(BIN)/python -m benchmarks.pipeline $(FLAGS)

constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--extra train --extra dev --extra bench pyproject.toml --output-file constraints.txt

.venv/serving: $(BIN)/uv pyproject.toml constraints.txt $(FOLDERS)
	@echo "Installing reviewpulse into .venv" >&2
	@$(INSTALL) .
	@touch $@

.venv/everything: $(BIN)/uv pyproject.toml constraints.txt $(FOLDERS)
	@echo "Installing reviewpulse with its training and development tools into .venv" >&2
	@$(INSTALL) '.[train,dev]'
	@touch $@ .venv/serving

$(BIN)/uv:
	@$(or $(PYTHON),$(error reviewpulse needs Python 3.11, 3.12 or 3.13 on PATH)) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv
