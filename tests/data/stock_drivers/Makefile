SIM = icarus
VERILOG_SOURCES = $(wildcard $(CURDIR)/rtl/*.v)
COCOTB_TOPLEVEL = not_stream
COCOTB_TEST_MODULES = checks

include $(shell cocotb-config --makefiles)/Makefile.sim
