PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint generate golden lock oracle chaos fuzz bench

demo: $(VENV)/.runtime ## Serve the sample cluster on http://127.0.0.1:10180
	$(BIN)/python -m exporter serve --demo --shape small:cpu=500m,memory=1Gi --shape large:cpu=2,memory=4Gi $(ARGS)

test: $(VENV)/.dev ## Run the tests, three at a time: most of them wait on a server
	$(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: $(VENV)/.dev ## Run Ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generate: $(VENV)/.dev ## Rewrite every generated file
	$(BIN)/python -m grpc_tools.protoc -I. --python_out=. --pyi_out=. exporter/api/schema.proto
	$(BIN)/python -m testbed.generated

golden: $(VENV)/.dev ## Rewrite the golden output; read the diff before you commit it
	$(BIN)/pytest tests/cli/test_golden.py --update-golden

lock: $(VENV)/.dev ## Lock dependencies again; ARGS=--upgrade takes newer ones
	$(BIN)/uv pip compile $(LOCK) $(ARGS) -o requirements.txt
	$(BIN)/uv pip compile $(LOCK) $(ARGS) --extra dev -c requirements.txt -o requirements-dev.txt

LOCK := pyproject.toml --quiet --universal --python-version 3.11 --generate-hashes --no-annotate \
	--custom-compile-command "make lock"

oracle: $(VENV)/.dev ## Placement against the real scheduler: 500 drains, 200 manifests; SEED=n picks the run
	ORACLE=long $(BIN)/pytest -s tests/placement/test_against_the_scheduler.py tests/cluster/test_devices.py

chaos: $(VENV)/.dev ## Ten minutes of random faults under churn; SEED=n repeats a run
	CHAOS_SECONDS=600 $(BIN)/pytest -s tests/cluster/test_chaos.py

fuzz: $(VENV)/.dev ## 200,000 mutated inputs for the wire decoder; SEED=n repeats a run
	FUZZ_ROUNDS=200000 $(BIN)/pytest tests/unit/test_wire.py -k mutated

bench: $(VENV)/.dev ## Measure beside the peers; ARGS=--help lists the options
	$(BIN)/python -m compileall -q exporter
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: requirements.txt | $(BIN)/python
	$(PIP) --require-hashes -r requirements.txt
	@touch $@

$(VENV)/.dev: requirements-dev.txt pyproject.toml | $(BIN)/python
	$(PIP) --require-hashes -r requirements-dev.txt
	$(PIP) --no-deps --no-build-isolation -e .
	@touch $@
