# Each target sets up what it needs. To choose the interpreter: make PYTHON=python3.12 demo

BIN := .venv/bin
PYTHON ?= $(if $(wildcard $(BIN)/pip),$(BIN)/python,python3)
REQUIRE = $(PYTHON) scripts/require.py
INSTALLED := .venv/.installed

.PHONY: help demo test test-heavy verilator lint constraints clean simulator
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' Makefile

demo: simulator $(INSTALLED) ## Verify a glider gun in Verilog, and draw it in gun.gif
	$(BIN)/dtcnn verify life examples/gosper-gun.rle --size 64x48 --boundary wrap --generations 100 -o gun.gif

test: simulator $(INSTALLED) ## Run the tests
	$(BIN)/pytest -n 2 -m "not heavy"

test-heavy: simulator verilator ## Run the slow tests, those that need Verilator among them
	PATH="$(CURDIR)/.tools/bin:$$PATH" VERILATOR=verilator $(BIN)/pytest -n 2 -m heavy

verilator: $(INSTALLED) ## Link .tools/bin/verilator to a new enough one, from conda-forge if need be
	@$(BIN)/python scripts/get_verilator.py

lint: $(INSTALLED) ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

constraints: ## Pin the newest dependencies in constraints.txt (use the oldest supported Python)
	@$(REQUIRE) venv
	sh scripts/pin.sh $(PYTHON)

clean: ## Remove outputs and caches, but keep .venv
	rm -rf build dist gun.gif .hypothesis .*_cache
	find . -name .venv -prune -o -name __pycache__ -prune -exec rm -rf {} +

# Asks for venv too, so that someone without root gets one command to pass on, not two.
simulator:
	@$(REQUIRE) venv icarus libpython

$(BIN)/pip:
	@$(REQUIRE) venv
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing dtcnn and its Python dependencies in .venv"
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e ".[dev]"
	@touch $@
