# `make` builds a universal machine from `edge`, has host.c load `skeleton` into it, and compares
# the result with the model's. It needs dtcnn, Verilator 5 and compilers for C and C++.

PICTURE = shapes.cells
SIZE = 27x13
VERILATOR ?= verilator
CFLAGS = -std=c99 -Wall -Wextra -Werror -pedantic
SOFTWARE = build/machine/software

.PHONY: compare
compare: build/thin
	build/thin < $(PICTURE) > build/machine.cells
	cat build/machine.cells
	dtcnn run skeleton $(PICTURE) --size $(SIZE) -o build/model.cells
	grep -v '^!' build/model.cells | diff - build/machine.cells
	@echo "PASS the machine's picture is the model's"

$(SOFTWARE)/machine_frame.c:
	dtcnn generate edge --size 32x24 --arch frame --programmable --pixels grey8 --name machine \
		-o build/machine

build/skeleton.h: $(SOFTWARE)/machine_frame.c
	dtcnn words skeleton --rtl build/machine -o $@

build/driver.o: $(SOFTWARE)/machine_frame.c
	$(CC) $(CFLAGS) -c $< -o $@

build/host.o: host.c host.h build/skeleton.h
	$(CC) $(CFLAGS) -Ibuild -I$(SOFTWARE) -c $< -o $@

build/thin: platform.cpp build/host.o build/driver.o
	rm -f $@
	$(VERILATOR) --cc --exe --build --top-module machine_frame --Mdir build/verilated -o ../thin \
		-MAKEFLAGS 'CXX=$(CXX) LINK=$(CXX) AR=$(AR)' \
		-CFLAGS -I../../$(SOFTWARE) build/machine/*.v $(abspath $^)
