PYTHON ?= python3
VENV ?= .venv
PORT ?= 8082
SCHEDULER_STATE ?= build/luigid
BIN = $(VENV)/bin
INSTALL = $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint bench scheduler soak

demo: $(VENV)/.base
	$(BIN)/luigi --module workflow RelatedArtists
	@awk -F '\t' '$$1 == $$2 { place = 0; shown = $$1 % 12 == 1; if (shown) print "\n" $$5; next } \
		shown && ++place <= 4 { print "    " $$3 "  " $$5 }' alsoliked-demo/related_artists.tsv

test: $(VENV)/.with-test $(VENV)/.with-test-clusters
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 -m "not cluster"
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder -m cluster

lint: $(VENV)/.with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.with-bench
	$(BIN)/python -m benchmarks $(SUITES)

scheduler: $(VENV)/.with-scheduler
	@mkdir -p $(SCHEDULER_STATE)
	@echo "Open http://127.0.0.1:$(PORT), and give runs --scheduler-url http://127.0.0.1:$(PORT)"
	STATE_DIRECTORY=$(SCHEDULER_STATE) LUIGI_CONFIG_PATH=deploy/systemd/luigid.cfg \
		exec $(BIN)/luigid --address 127.0.0.1 --port $(PORT)

soak: $(VENV)/.with-test $(VENV)/.with-test-clusters
	$(BIN)/python -m tests.operations.soak
	ALSOLIKED_OUTAGE_STRIDE=1 $(BIN)/pytest tests/operations/test_faults.py -k s3_outage

$(VENV)/.base: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) .
	@touch $@

$(VENV)/.with-%: $(VENV)/.base
	$(INSTALL) ".[$*]"
	@touch $@
