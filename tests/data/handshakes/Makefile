SIM = icarus
VERILOG_SOURCES = $(CURDIR)/queue.v
COCOTB_TOPLEVEL = queue
COCOTB_TEST_MODULES = checks

include $(shell cocotb-config --makefiles)/Makefile.sim
