# `make` passes, and `make BUG=1` shows the report for a bug.

SIM ?= icarus
TOPLEVEL_LANG = verilog
VERILOG_SOURCES = $(CURDIR)/sharpen.v
COCOTB_TOPLEVEL = sharpen
COCOTB_TEST_MODULES = test_sharpen

ifdef BUG
COMPILE_ARGS += -DBUG
SIM_BUILD = sim_build/bug
endif

include $(shell cocotb-config --makefiles)/Makefile.sim
