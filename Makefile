PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
DEVELOPING := .venv/developing
WITH_SPARK := .venv/with-spark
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
	$(BIN)/pip install --quiet -c requirements.txt -e '.[bench]'
	$(BIN)/python -m benchmarks $(ARGS)

wheel: $(DEVELOPING)
	rm -rf dist
	$(BIN)/python -m build --wheel

smoke: wheel
	tests/smoke.sh dist/*.whl

requirements: $(DEVELOPING)
	$(BIN)/uv pip compile pyproject.toml --extra test --python-version 3.11 --no-header --no-annotate -q -o requirements.txt

messages: $(DEVELOPING)
	$(CHECK_HOME) $(BIN)/python manage.py makemessages

$(INSTALLED): pyproject.toml requirements.txt package.json package-lock.json $(wildcard workbench/locale/*/*/*/*.po)
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	@touch $@

$(DEVELOPING): $(INSTALLED)
	$(BIN)/pip install --quiet -c requirements.txt -e '.[test,dev]'
	@touch $@

# uv builds and unpacks pyspark's 450 MB in a fraction of pip's time.
$(WITH_SPARK): $(DEVELOPING)
	$(BIN)/uv pip install --quiet --python $(BIN)/python -c requirements.txt -r pyproject.toml --extra spark
	@touch $@
