# Each target sets up what it needs. To choose the interpreter: make PYTHON=python3.12 demo

BIN := .venv/bin
PYTHON ?= $(if $(wildcard $(BIN)/pip),$(BIN)/python,python3)
REQUIRE = $(PYTHON) scripts/require.py
INSTALLED := .venv/.installed
PINS ?= -c constraints.txt
ICARUS ?= 13
# Everything else counts as facing the simulator, so a new test file is not missed.
WITHOUT_SIMULATOR := tests/model tests/setup/test_require.py tests/setup/test_streams.py \
	$(addprefix tests/hdl/test_,logic.py luts.py proof.py synthesis.py tools.py)
# YoWASP compiles a tool on its first start, and two workers that both did so could crash.
compile_once = for tool in $(1); do $(BIN)/yowasp-$$tool -V > /dev/null || exit; done

# The tests start Python hundreds of times, and each start would compile dtcnn again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help demo test test-heavy test-icarus verilator lint constraints clean simulator
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' Makefile

demo: simulator $(INSTALLED) ## Verify a glider gun in Verilog, and draw it in gun.gif
	$(BIN)/dtcnn verify life examples/gosper-gun.rle --size 64x48 --boundary wrap --generations 100 -o gun.gif

test: simulator $(INSTALLED) ## Run the tests
	@$(call compile_once,yosys)
	$(BIN)/pytest -n 2 -m "not heavy"

test-heavy: simulator verilator ## Run the slow tests, those that need Verilator or GHDL among them
	@$(REQUIRE) ghdl
	@$(call compile_once,yosys nextpnr-ice40 nextpnr-ecp5 nextpnr-himbaechel-gowin)
	PATH="$(CURDIR)/.tools/bin:$$PATH" VERILATOR=verilator $(BIN)/pytest -n 2 -m heavy

test-icarus: simulator $(INSTALLED) ## Run the simulator's tests on Icarus 13, from conda-forge
	@$(BIN)/python scripts/get_icarus.py $(ICARUS)
	PATH="$(CURDIR)/.tools/icarus$(ICARUS)/bin:$$PATH" $(BIN)/pytest -n 2 -m "not heavy" \
		--icarus=$(ICARUS) $(addprefix --ignore=,$(WITHOUT_SIMULATOR))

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

# Asks for all at once, so that someone without root gets one command to pass on, not two.
simulator:
	@$(REQUIRE) venv compiler headers icarus libpython

$(BIN)/pip:
	@$(REQUIRE) venv
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	@$(BIN)/python scripts/require.py $(if $(PINS),pins) compiler headers
	@echo "Installing dtcnn and its Python dependencies in .venv"
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --prefer-binary $(PINS) -e ".[dev]"
	@touch $@
