"""Every design is an ordinary MyHDL block: it simulates, nests and converts."""

import sys
from functools import partial

import numpy as np
import pytest
from myhdl import ResetSignal, Signal, block, intbv

from clock_by_clock import in_ghdl, in_myhdl
from cnn_hdl import Array, Frame, Stream
from cnn_model import InputError, Network, Program, load_template
from support import ROOT, count_neighbours, life, random_cells, run_tool

ONE = 128
RESET = [{"rst": 1}, {"rst": 0}]


def library(name, **options):
    return Network(load_template(name), **options)


def program(text):
    return Program(text, inputs={"p": "binary"})


def picture_for(design):
    if isinstance(design.network, Program) or design.network.template.input == "binary":
        return random_cells(design.width, design.height, density=0.5)
    return np.random.default_rng(0).integers(-ONE, ONE + 1, (design.height, design.width)) / ONE


def codes(design, picture, steps):
    length = {} if isinstance(design.network, Program) else {"steps": steps}
    return design.network.run(picture, **length).codes(7).astype(int)


def outputs_of(design):
    return [port["name"] for port in design.manifest["ports"] if port["direction"] == "output"]


def inside_a_users_block(design):
    @block
    def users(**ports):
        return design.block(**ports)

    return users


def joined(words, bits):
    return sum(int(word) % (1 << bits) << n * bits for n, word in enumerate(words))


def parted(vector, bits, count):
    return [vector >> n * bits & (1 << bits) - 1 for n in range(count)]


def run_array(design, picture, steps, simulate):
    tables = {
        plane: each.get("codes") or list(range(each["offset"], ONE + 1, each["stride"]))
        for plane, each in design.manifest["encodings"].items()
    }
    bits = {plane: each["bits"] for plane, each in design.manifest["encodings"].items()}
    start = {"y": codes(design, picture, 0), "u": np.where(picture > 0, ONE, -ONE)}
    shifts = dict.fromkeys(["shift", "u_shift"][: len(tables)], 1)
    clocks = RESET + [
        shifts | {f"{p}_in": joined(map(tables[p].index, start[p][row]), bits[p]) for p in tables}
        for row in range(design.height)
    ]
    clocks += [dict.fromkeys(shifts, 0) | {"step": 1}] * (
        steps // design.manifest["steps_per_clock"]
    )
    clocks += [{"step": 0, "shift": 1}] * design.height
    rows = simulate(design.signals(), outputs_of(design), clocks)[-design.height :]
    return [[tables["y"][w] for w in parted(r["y_out"], bits["y"], design.width)] for r in rows]


def run_video(design, picture, steps, simulate):
    lanes = design.manifest["video"]["lanes"]
    pixels = np.where(picture, ONE, -ONE) if picture.dtype == bool else picture * ONE
    clocks = RESET + [
        {
            "s_axis_tvalid": 1,
            "s_axis_tdata": joined(line[col : col + lanes], 16),
            "s_axis_tuser": int(row == col == 0),
            "s_axis_tlast": int(col + lanes >= design.width),
        }
        for row, line in enumerate(pixels)
        for col in range(0, design.width, lanes)
    ]
    clocks.append({"s_axis_tvalid": 0})
    if design.architecture == "frame":
        clocks[-1]["s_axil_bready"] = 1
        count = steps // design.manifest["steps_per_clock"]
        length = {} if isinstance(design.network, Program) else {"STEPS": count}
        for register, value in (length | {"CONTROL": 0b101}).items():  # run, and send
            write = {"s_axil_awaddr": design.manifest["registers"][register], "s_axil_wdata": value}
            offered = {"s_axil_awvalid": 1, "s_axil_wvalid": 1, "s_axil_wstrb": 15}
            clocks += [write | offered, {}, dict.fromkeys(offered, 0), {}]
        clocks += [{}] * (count * design.manifest["pass_clocks"])
    clocks += [{"m_axis_tready": n % 3 > 0} for n in range(3 * pixels.size + 80)]
    seen = simulate(design.signals(), outputs_of(design), clocks)
    beats = [
        outputs["m_axis_tdata"]
        for inputs, outputs in zip(clocks, seen, strict=True)
        if inputs.get("m_axis_tready") and outputs["m_axis_tvalid"]
    ]
    received = np.array([parted(beat, 16, lanes) for beat in beats], np.uint16).view(np.int16)
    return received.reshape(design.height, -1)[:, : design.width].tolist()


DESIGNS = {
    "fused array": (lambda: Array(life(), width=5, height=4, fuse=True), 4),
    "two-step torus": (lambda: Array(life(boundary="wrap"), width=4, height=3), 4),
    "one cell": (lambda: Array(life(), width=1, height=1, fuse=True), 2),
    "grey array": (lambda: Array(library("diffuse"), width=3, height=2), 2),
    "array with u": (lambda: Array(library("edge"), width=3, height=3), 1),
    "grey stream": (lambda: Stream(library("diffuse"), width=6, height=4, stages=2), 2),
    "stream with lanes": (lambda: Stream(life(), width=5, height=2, stages=2, lanes=3), 2),
    "frame": (lambda: Frame(life(boundary="wrap"), width=6, height=4, stages=2, lanes=2), 3),
    "grey frame": (lambda: Frame(library("diffuse"), width=2, height=2), 2),
    "program stream": (lambda: Stream(program("result = erode(~p) | p"), width=6, height=3), 0),
    "program frame": (lambda: Frame(program("result = shadow(~p)"), width=4, height=3), 7),
}


def check(name, simulator, wrap=inside_a_users_block):
    make, steps = DESIGNS[name]
    design = make()
    picture, run = picture_for(design), run_array if isinstance(design, Array) else run_video
    got = run(design, picture, steps, partial(simulator, wrap(design)))
    assert got == codes(design, picture, steps).tolist()


@pytest.mark.parametrize("name", DESIGNS)
def test_inside_a_users_block_it_matches_the_model(name):
    check(name, in_myhdl)


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore:Signal is driven but not read")
@pytest.mark.parametrize("name", DESIGNS)
def test_myhdls_own_vhdl_matches_the_model_in_ghdl(name, tmp_path):
    check(name, partial(in_ghdl, folder=tmp_path), wrap=lambda design: design.block)


@pytest.mark.filterwarnings("ignore:Signal is driven but not read")
@pytest.mark.filterwarnings("ignore:Port is not used")
@pytest.mark.parametrize("hdl", ["MyHDL", pytest.param("VHDL", marks=pytest.mark.heavy)])
def test_axis_own_clock_and_reset(hdl, tmp_path):
    design = Frame(life(), width=4, height=3, ports="axi")
    simulator = in_myhdl if hdl == "MyHDL" else partial(in_ghdl, folder=tmp_path)

    def simulate(signals, outputs, clocks):
        resets = [{"aresetn": 0}, {"aresetn": 1}]
        clocks = resets + clocks[len(RESET) :]
        return simulator(design.block, signals, outputs, clocks, clock="aclk")

    picture = picture_for(design)
    assert run_video(design, picture, 2, simulate) == codes(design, picture, 2).tolist()


def test_a_fused_array_counts_neighbours():
    design, cells = Array(life(), width=5, height=4, fuse=True), random_cells(5, 4, seed=3)
    got = run_array(design, cells, 2, partial(in_myhdl, design.block))
    assert np.array_equal(np.array(got) > 0, count_neighbours(cells))


@pytest.mark.filterwarnings("ignore:Signal is driven but not read")
def test_myhdls_own_verilog_passes_our_bench(tmp_path):
    design = Stream(library("diffuse"), width=6, height=4)
    bench = design.write_vectors(tmp_path, picture_for(design), steps=1)[-3]
    (tmp_path / "own").mkdir()
    design.block(**design.signals()).convert(path=str(tmp_path / "own"), testbench=False)
    run_tool("iverilog", bench, f"own/{design.top}.v", cwd=tmp_path)
    assert run_tool("vvp", "a.out", cwd=tmp_path).startswith("PASS")


def test_signals_are_new_each_time_and_as_wide_as_the_ports():
    design = Frame(life(), width=4, height=4)
    first, second = design.signals(), design.signals()
    widths = [(port["name"], port["width"]) for port in design.manifest["ports"]]
    assert [(name, len(signal)) for name, signal in first.items()] == widths
    assert not any(first[name] is second[name] for name in first)


def test_the_users_own_kinds_of_signal_will_do():
    design = Array(life(), width=3, height=3, fuse=True)
    own = {name: Signal(intbv(0)[len(signal) :]) for name, signal in design.signals().items()}
    own |= {"clk": Signal(False), "rst": ResetSignal(0, active=1, isasync=False)}
    blinker = np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]], bool)
    got = run_array(design, blinker, 2, lambda _, *run: in_myhdl(design.block, own, *run))
    assert np.array_equal(np.array(got) > 0, blinker.T)


@pytest.mark.parametrize(
    ("signal", "cause"),
    [
        (Signal(intbv(0)[4:]), "y_in has 4 bit"),
        (Signal(intbv(0, min=-4, max=4)), "y_in is signed"),
        (Signal(0), "y_in is not a MyHDL signal of bits"),
        (5, "y_in is not a MyHDL signal of bits"),
    ],
)
def test_a_signal_that_does_not_fit_is_refused(signal, cause):
    design = Array(life(), width=3, height=3, fuse=True)
    with pytest.raises(InputError, match=cause):
        design.block(**design.signals() | {"y_in": signal})


def test_the_example_passes():
    assert run_tool(sys.executable, ROOT / "examples" / "myhdl_bench.py").startswith("PASS: 8 ")
