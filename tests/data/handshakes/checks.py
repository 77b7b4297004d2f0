import cocotb
import numpy as np
import pytest
from cocotb.clock import Clock

from cnn_model import InputError
from cnn_sim import PictureReader, PictureWriter


def ends(dut, valid):
    dut.in_valid.value = dut.out_ready.value = 0
    Clock(dut.clk, 10, "ns").start(start_high=False)
    return (
        PictureWriter(dut.clk, dut.in_data, bits=9, enable=dut.in_valid, ready=dut.in_ready),
        PictureReader(
            dut.clk, dut.out_data, bits=9, enable=dut.out_ready, valid=valid, timeout_clocks=50
        ),
    )


@cocotb.test()
async def signed_codes_pass_through_stalls(dut):
    writer, reader = ends(dut, dut.out_valid)
    for seed in range(2):
        codes = np.random.default_rng(seed).integers(-256, 256, (4, 6))
        cocotb.start_soon(writer.write(codes))
        assert (await reader.read((6, 4))).tolist() == codes.tolist()


@cocotb.test()
async def unknown_cells_are_masked(dut):
    _, reader = ends(dut, None)
    assert (await reader.read((2, 2))).mask.all()


@cocotb.test()
async def a_dead_handshake_fails(dut):
    _, reader = ends(dut, dut.out_valid)
    with pytest.raises(TimeoutError, match="out_valid"):
        await reader.read((2, 2))
    reader.valid = dut.floating
    with pytest.raises(AssertionError, match="floating is Z"):
        await reader.read((2, 2))


@cocotb.test()
async def pictures_that_do_not_fit_are_refused(dut):
    writer, _ = ends(dut, None)
    for codes, cause in ([[1, 2, 3]], "whole beats"), ([[0, 256]], "fit"), ([[0.5, 1]], "integer"):
        with pytest.raises(InputError, match=cause):
            await writer.write(codes)
