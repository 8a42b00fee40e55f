PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
DEVELOPING := .venv/developing
WITH_SPARK := .venv/with-spark
MANIFESTS := pyproject.toml requirements.txt package.json package-lock.json $(wildcard workbench/locale/*/*/*/*.po)
# uv takes a tenth of pip's time, partly by leaving the compiling to the first import.
UV_INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python -c requirements.txt
unexport PYTHONDONTWRITEBYTECODE
# The checks import the settings, and must not touch a real installation.
CHECK_HOME := TAGLOOM_HOME=.venv/check-home

.PHONY: run test test-production test-spark drill tour lint format bench wheel smoke requirements messages

run: $(INSTALLED)
	@exec $(BIN)/tagloom serve --demo $(if $(PORT),--port $(PORT))

test: $(DEVELOPING)
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

test-production: $(DEVELOPING)
	TEST_PRODUCTION=1 $(BIN)/pytest $(or $(ARGS),tests/production tests/keeping/test_backups.py)

drill: $(DEVELOPING)
	$(BIN)/python -m tests.drill $(ARGS)

test-spark: $(WITH_SPARK)
	$(BIN)/pytest tests/on_spark $(ARGS)

tour: $(DEVELOPING)
	npm ci --silent --ignore-scripts --no-audit --no-fund
	$(BIN)/python -m tests.tour $(ARGS)

lint: $(DEVELOPING)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(CHECK_HOME) $(BIN)/mypy
	$(BIN)/lint-imports
	$(CHECK_HOME) $(BIN)/python manage.py check --fail-level WARNING
	$(CHECK_HOME) $(BIN)/python manage.py makemigrations --check --dry-run

format: $(DEVELOPING)
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

bench: $(DEVELOPING)
	$(UV_INSTALL) -r pyproject.toml --extra bench
	$(BIN)/python -m benchmarks $(ARGS)

wheel: $(DEVELOPING)
	rm -rf dist
	$(BIN)/uv build --quiet --wheel --python $(BIN)/python

smoke: wheel
	tests/smoke.sh dist/*.whl

requirements: $(DEVELOPING)
	$(BIN)/uv pip compile pyproject.toml --extra test --python-version 3.11 --no-header --no-annotate -q -o requirements.txt

messages: $(DEVELOPING)
	$(CHECK_HOME) $(BIN)/python manage.py makemessages

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(INSTALLED): $(MANIFESTS) | $(BIN)/python
	$(BIN)/pip install --quiet -r requirements.txt -e .
	@touch $@

$(DEVELOPING): $(MANIFESTS) | $(BIN)/python
	$(BIN)/pip install --quiet uv
	$(UV_INSTALL) -e '.[test,dev]'
	@touch $(INSTALLED) $@

$(WITH_SPARK): $(DEVELOPING)
	$(UV_INSTALL) -r pyproject.toml --extra spark
	@touch $@
