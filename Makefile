PYTHON ?= python3
BIN := .venv/bin
# uv installs in a few seconds what takes pip a minute.
INSTALL := $(BIN)/uv pip install --quiet --python .venv --constraint requirements.lock --editable

.PHONY: run test lint bench lock programs

run: .venv/runs
	$(BIN)/descent-lab serve $(ARGS)

test: .venv/tests node_modules programs
	$(BIN)/python -m app.experiments.warm
	$(BIN)/pytest $(ARGS)

lint: .venv/tests node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx biome ci .
	npx tsc

bench: .venv/tests programs
	$(BIN)/python -m tests.benchmarks $(ARGS)

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--extra dev pyproject.toml --output-file requirements.lock

programs: .venv/tests
	bash tests/install-programs.sh

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

.venv/runs: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) .
	touch $@

.venv/tests: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) '.[dev]' --compile-bytecode
	touch $@ .venv/runs

node_modules: package-lock.json
	command -v npm >/dev/null || bash tests/install-programs.sh npm
	npm ci --silent
	touch $@
