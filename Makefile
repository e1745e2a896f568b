# Needs only make and the Python of .python-version; `make setup` also needs a C++ compiler. All goes into .venv.
VERSION := $(shell cat .python-version)
PYTHON ?= $(shell command -v python$(VERSION))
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
	python3 tests/compose_check.py

bench: setup
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraints constraints.txt -r pyproject.toml --extra bench
	$(BIN)/python -m benchmarks.pipeline $(FLAGS)

constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version $(VERSION) --no-header --no-annotate \
		--extra train --extra dev --extra bench pyproject.toml --output-file constraints.txt

.venv/serving: $(BIN)/uv pyproject.toml constraints.txt $(FOLDERS)
	@echo "Installing reviewpulse into .venv" >&2
	@$(INSTALL) .
	@touch $@

.venv/everything: $(BIN)/uv pyproject.toml constraints.txt $(FOLDERS)
	@echo "Installing reviewpulse with its training and development tools into .venv" >&2
	@$(INSTALL) '.[train,dev]'
	@$(BIN)/python -m reviewpulse.infra.gensim_build
	@touch $@ .venv/serving

$(BIN)/uv:
	@$(or $(PYTHON),$(error reviewpulse needs python$(VERSION) on PATH)) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv
