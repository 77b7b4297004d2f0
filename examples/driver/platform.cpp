// Stands in for a board: the Verilated machine, an AXI4-Lite master and a video DMA.
// It reads a picture of . and O from stdin, has host.c thin it, and prints the result.

#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "Vmachine_frame.h"
#include "host.h"

namespace {

constexpr uint8_t BLACK = 0, WHITE = 255;
constexpr int PATIENCE = 10000;  // clocks, for one handshake

Vmachine_frame *machine;
uint8_t *sink, *sink_end;

[[noreturn]] void fail(const std::string &reason) {
    std::cerr << "error: " << reason << "\n";
    std::exit(1);
}

void tick() {
    machine->eval();
    if (machine->m_axis_tvalid) {
        if (sink == sink_end) fail("m_axis sent more than a picture");
        *sink++ = machine->m_axis_tdata;
    }
    for (int level : {1, 0}) {
        machine->clk = level;
        machine->eval();
    }
}

// Stops just before the rising edge that finds `signal` high.
void await(const CData &signal) {
    machine->eval();
    for (int clocks = 0; !signal; clocks++) {
        if (clocks == PATIENCE) fail("a bus hangs");
        tick();
    }
}

void transfer(CData &valid, const CData &ready) {
    valid = 1;
    await(ready);
    tick();
    valid = 0;
}

uint32_t bus_read(void *, uint32_t address) {
    machine->s_axil_araddr = address;
    transfer(machine->s_axil_arvalid, machine->s_axil_arready);
    await(machine->s_axil_rvalid);
    const uint32_t value = machine->s_axil_rdata;
    tick();
    return value;
}

void bus_write(void *, uint32_t address, uint32_t value) {
    machine->s_axil_awaddr = address;
    machine->s_axil_wdata = value;
    machine->s_axil_wvalid = 1;  // the core takes the address and the data in one clock
    transfer(machine->s_axil_awvalid, machine->s_axil_awready);
    machine->s_axil_wvalid = 0;
    await(machine->s_axil_bvalid);
    tick();
}

void reset() {
    machine->s_axil_wstrb = 0xf;
    machine->s_axil_bready = machine->s_axil_rready = machine->m_axis_tready = 1;
    for (int level : {1, 0}) {
        machine->rst = level;
        tick();
    }
}

picture read_picture(std::vector<uint8_t> &pixels) {
    uint32_t width = 0, height = 0;
    for (std::string row; std::getline(std::cin, row);) {
        if (row.empty() || row[0] == '!') continue;
        if (height++ > 0 && row.size() != width) fail("the rows must be of one length");
        width = row.size();
        for (char cell : row) pixels.push_back(cell == '.' ? WHITE : BLACK);
    }
    return {width, height, pixels.data()};
}

void print(const picture &picture) {
    for (uint32_t at = 0; at < picture.width * picture.height; at++) {
        std::cout << (picture.pixels[at] < 128 ? 'O' : '.');
        if ((at + 1) % picture.width == 0) std::cout << '\n';
    }
}

}  // namespace

void video_to_core(const picture *picture) {
    for (uint32_t at = 0; at < picture->width * picture->height; at++) {
        machine->s_axis_tdata = picture->pixels[at];
        machine->s_axis_tuser = at == 0;
        machine->s_axis_tlast = (at + 1) % picture->width == 0;
        transfer(machine->s_axis_tvalid, machine->s_axis_tready);
    }
}

void video_from_core(picture *picture) {
    sink = picture->pixels;
    sink_end = sink + picture->width * picture->height;
}

int main() {
    Vmachine_frame verilated;
    machine = &verilated;
    reset();

    std::vector<uint8_t> pixels;
    picture picture = read_picture(pixels);
    const machine_frame_core core = machine_frame_through(bus_read, bus_write, nullptr);
    if (machine_frame_error error = thin(&core, &picture)) fail(machine_frame_error_text(error));
    if (sink != sink_end) fail("m_axis sent less than a picture");
    print(picture);
}
