PYTHON ?= python3
BIN := .venv/bin
# uv installs in a few seconds what takes pip a minute, and can fetch a Python that is new enough.
UV := $(or $(shell command -v uv),.uv/bin/uv)
IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
# A file's tests share a browser or a server, so each file goes to one worker.
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile
QUICK_PAGE_TESTS := $(patsubst %,tests/browser/test_%.py,first_screen playback links)
# The rest of the page, the hosts besides the server, installs, fuzzing, and restarts of servers.
SLOW_TESTS := tests/hosts $(filter-out $(QUICK_PAGE_TESTS),$(wildcard tests/browser/test_*.py)) \
	tests/test_install.py tests/test_machines.py $(wildcard tests/*/test_fuzz.py) \
	$(patsubst %,tests/rooms/test_%.py,replicas storage upgrade)
# Its cases, one for each route, share an id, so xdist would run only one of them.
API_FUZZ := tests/web/test_fuzz.py
FLOORS := .venv/floors
FLOOR_TESTS := tests/engine/test_golden.py tests/numbers/test_compare.py \
	$(addprefix tests/web/test_,runs.py stream.py) \
	$(addprefix tests/tables/test_,text_files.py other_formats.py more_formats.py) \
	tests/tables/test_uploads.py::test_upload_describe_run_and_delete \
	tests/rooms/test_questions.py tests/test_operations.py tests/test_notebook.py tests/exports/test_files.py \
	$(addprefix tests/api/test_,frames.py result.py)
PLATFORMS := $(foreach system,apple-darwin pc-windows-msvc manylinux_2_28,x86_64-$(system) aarch64-$(system))
TYPES := static/js/backend/api.d.ts
PRINT_TYPES := $(BIN)/python tests/js/openapi.py | node tests/js/api-types.js

.PHONY: run test test-slow test-floors test-platforms lint types docs bench lock programs

run: .venv/runs
	$(BIN)/descent-lab serve $(ARGS)

test: .venv/tests node_modules programs
	node --test tests/js/*.test.js
	$(BIN)/python -m descent_lab.engine.compiled
	$(PYTEST) $(or $(ARGS),$(addprefix --ignore=,$(SLOW_TESTS)))

test-slow: .venv/hosts node_modules programs
	$(BIN)/python -m descent_lab.engine.compiled
	$(PYTEST) $(or $(ARGS),$(filter-out $(API_FUZZ),$(SLOW_TESTS)))
	$(if $(ARGS),,$(BIN)/pytest $(API_FUZZ))

# The oldest libraries that pyproject.toml allows, under the tests that lean on each of them most.
test-floors: .venv/tests programs
	$(UV) venv --quiet --clear --python $(BIN)/python $(FLOORS)
	$(UV) pip install --quiet --python $(FLOORS) --resolution lowest-direct --editable .
	$(UV) pip freeze --quiet --python $(FLOORS) --exclude-editable >$(FLOORS)/versions
	$(UV) pip install --quiet --python $(FLOORS) --constraint $(FLOORS)/versions \
		httpx hypothesis openpyxl pandas polars pytest pytest-timeout
	$(FLOORS)/bin/pytest $(FLOOR_TESTS)

# Everything must have wheels, since most users have no compiler.
test-platforms: | $(UV)
	@for platform in $(PLATFORMS); do for python in 3.11 3.14; do \
		echo "$$platform, Python $$python"; \
		$(UV) pip compile --quiet --only-binary :all: --constraint requirements.lock \
			--python-platform $$platform --python-version $$python pyproject.toml >/dev/null || exit; \
	done; done

lint: .venv/tests node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx biome ci .
	node tests/js/lint.js
	node tests/js/old-browsers.js
	$(PRINT_TYPES) | diff $(TYPES) - || { echo 'The API has changed. Run "make types".'; exit 1; }
	npx tsc

# The page's types for the API, from its OpenAPI description.
types: .venv/tests node_modules
	$(PRINT_TYPES) >.venv/api.d.ts
	mv .venv/api.d.ts $(TYPES)

docs: .venv/tests
	$(BIN)/python -X utf8 -m tests.api.reference >docs/reference.md

bench: .venv/hosts programs
	$(BIN)/python -m tests.benchmarks $(ARGS)

lock: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--extra dev --extra test-notebooks pyproject.toml --output-file requirements.lock

programs: .venv/tests
	bash tests/install-programs.sh

# Any Python can install uv, even one that is too old for the lab.
.uv/bin/uv:
	$(PYTHON) -m venv --clear .uv && .uv/bin/pip install --quiet --disable-pip-version-check uv \
		|| { rm -rf .uv; exit 1; }

# A .venv that is broken or too old is made anew, and a new one is removed if the install fails.
define install
	@set -e; \
	if ! $(BIN)/python $(IS_RECENT); then \
		trap 'rm -rf .venv' EXIT; trap 'exit 1' INT TERM; rm -rf .venv; python='>=3.11'; \
		if $(PYTHON) $(IS_RECENT); then python=$$($(PYTHON) -c 'import sys; print(sys.executable)'); fi; \
		$(UV) venv --quiet --seed --python "$$python" .venv; \
	fi; \
	echo 'Installing into .venv'; \
	$(UV) pip install --quiet --python .venv --constraint requirements.lock --editable $(1); \
	trap - EXIT
endef

.venv/runs: pyproject.toml requirements.lock | $(UV)
	$(call install,.)
	touch $@

.venv/tests: pyproject.toml requirements.lock | $(UV)
	$(call install,'.[dev]' --compile-bytecode)
	touch $@ .venv/runs

.venv/hosts: .venv/tests
	$(call install,'.[test-notebooks]' --compile-bytecode)
	$(BIN)/pip install --quiet --disable-pip-version-check torch==2.13.0
	touch $@

node_modules: package-lock.json
	command -v npm >/dev/null || bash tests/install-programs.sh npm
	npm ci --silent
	touch $@
