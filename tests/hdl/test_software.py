"""The SystemRDL description and the C driver, against the manifest, the Verilog and the model."""

import json
import re
import shutil
from contextlib import ExitStack
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import yaml
from systemrdl import RDLCompiler, warnings

import cnn_hdl
from cnn_hdl import Frame, Stream
from cnn_hdl.export.software.driver import driver_header, driver_source
from cnn_hdl.export.software.rdl import system_rdl
from cnn_hdl.interface.registers import Register, size_registers, stream_registers
from cnn_model import Network, Program, load_program, load_template
from driven_core import STRICT, Driver, simulated
from support import count_neighbours, life, random_cells, run_tool

OK, ADDRESS, RANGE, WRONG_CORE, TIMEOUT, BUSY, BAD_SIZE, BAD_PROGRAM = range(0, -8, -1)
BAD_FRAME, STOPPED, GAVE_UP = -8, -9, -10
WIDTH, HEIGHT = 6, 5


def edge():
    return Network(load_template("edge"))


def threshold(name="level"):
    return Program(f"result = picture > {name}", parameters={name: -0.25})


KINDS = {
    "engine": (Frame, life, {}),
    "sequenced": (Frame, lambda: load_program("skeleton"), {}),
    "resizable_engine": (Frame, life, {"resizable": True}),
    "tuned_engine": (Frame, threshold, {}),
    "tuned_stream": (Stream, threshold, {}),
    "free_stream": (Stream, edge, {"programmable": True, "resizable": True}),
    "machine": (Frame, edge, {"programmable": True}),
}


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    @cache
    def generate(name):
        kind, subject, options = KINDS[name]
        design = kind(subject(), width=WIDTH, height=HEIGHT, pixels="grey8", name=name, **options)
        design.write_core(folder := tmp_path_factory.mktemp(name))
        return folder

    return generate


@pytest.fixture
def start(folder_of):
    """Gives a design's driver, its buses, and its registers' addresses."""
    with ExitStack() as stack:

        def started(name):
            buses = stack.enter_context(simulated(folder_of(name)))
            return Driver(folder_of(name), buses), buses, addresses_in(folder_of(name))

        yield started


def addresses_in(folder):
    return json.loads((folder / "manifest.json").read_text())["registers"]


def described(*paths):
    """The registers of the last file's map. A warning is an error."""
    compiler = RDLCompiler(error_flags=warnings.ALL)
    for path in paths:
        compiler.compile_file(str(path))
    return {each.inst_name: each for each in compiler.elaborate().top.registers()}


def grey(cells):
    return np.where(cells, 0, 255)


def cells_in(beats, width=WIDTH):
    return (np.array(beats) < 128).reshape(-1, width)


def mask_of(fields):
    return sum((1 << field.width) - 1 << field.low for field in fields)


@pytest.mark.parametrize("kind", KINDS)
def test_the_description_is_what_the_verilog_does(kind, folder_of):
    registers = described(*folder_of(kind).glob("software/*.rdl"))
    addresses = {name: each.absolute_address for name, each in registers.items()}
    assert addresses == addresses_in(folder_of(kind))
    with simulated(folder_of(kind)) as buses:
        for name, register in registers.items():
            at, fields = addresses[name], register.fields()
            reset = sum(each.get_property("reset") << each.low for each in fields)
            assert buses.read(at) == reset, name
            if not register.has_sw_readable:
                continue
            writable = mask_of(each for each in fields if each.is_sw_writable)
            sign = mask_of(each for each in fields if each.inst_name == "SIGN")
            for value in (0xFFFFFFFF, 0, 0x55555555, 0xAAAAAAAA, reset):
                buses.write(at, value)
                expected = value & writable | reset & ~(writable | sign)
                assert buses.read(at) == expected | (sign if expected & sign >> 1 else 0), name


@pytest.mark.parametrize("kind", KINDS)
def test_the_header_and_the_description_name_the_same_bits(kind, folder_of):
    (header,) = folder_of(kind).glob("software/*.h")
    defined = re.findall(rf"#define {header.stem.upper()}_(\w+) +0x(\w+)u", header.read_text())
    expected = {}
    for name, register in described(header.with_suffix(".rdl")).items():
        expected[f"REG_{name}"] = register.absolute_address
        for field in register.fields():
            if field.inst_name not in ("VALUE", "SIGN"):
                expected[f"{name}_{field.inst_name}"] = mask_of([field])
    found = {name: int(value, 16) for name, value in defined if name not in ("FINGERPRINT", "ID")}
    assert found == expected


@pytest.mark.parametrize("compiler", ["cc -std=c99 -xc", "c++ -std=c++11 -xc++"])
def test_all_the_drivers_link_into_one_program(compiler, folder_of, tmp_path):
    """The drivers are C, whatever the program is. Each writes to an array as if it were mapped."""
    sources = [next(folder_of(kind).glob("software/*.c")) for kind in KINDS]
    lines = [f'#include "{source.with_suffix(".h")}"' for source in sources]
    lines.append("int main(void) { uint32_t memory[64] = {0};")
    for number, top in enumerate((source.stem for source in sources), 1):
        lines += [
            f"{{ const {top}_core core = {top}_at(memory); {top}_write(&core, 4, {number});",
            f"  if (memory[1] != {number} || {top}_status(&core) != {number}) return 1; }}",
        ]
    (tmp_path / "main.c").write_text("\n".join([*lines, "return 0; }\n"]))
    more = "-Wconversion", "-Wshadow"
    run_tool("cc", "-std=c99", "-ffreestanding", *STRICT, *more, "-c", *sources, cwd=tmp_path)
    objects = sorted(tmp_path.glob("*.o"))
    run_tool(*compiler.split(), *STRICT, "main.c", "-xnone", *objects, cwd=tmp_path)
    run_tool(tmp_path / "a.out")
    run_tool(*compiler.split(), *STRICT, *more, "-fsyntax-only", *sources)


def test_all_the_descriptions_fit_in_one_system(folder_of, tmp_path):
    paths = [next(folder_of(kind).glob("software/*.rdl")) for kind in KINDS]
    cores = "".join(f"{path.stem} core{n} @ {n * 4096};" for n, path in enumerate(paths))
    compiler = RDLCompiler()
    (tmp_path / "system.rdl").write_text(f"addrmap system {{ {cores} }};")
    for path in (*paths, tmp_path / "system.rdl"):
        compiler.compile_file(str(path))
    assert len(compiler.elaborate().top.children()) == len(KINDS)


def test_the_driver_runs_life(start):
    driver, buses, at = start("engine")
    cells = random_cells(WIDTH, HEIGHT, seed=3)
    assert driver.probe() == OK
    buses.feed(grey(cells))
    driver.run(4)
    assert (driver.wait(0), driver.wait(1), driver.wait(1000)) == (TIMEOUT, TIMEOUT, OK)
    driver.send()
    assert (driver.wait(1000), driver.read(at["DONE"])) == (OK, 4)
    assert np.array_equal(cells_in(buses.beats), count_neighbours(cells, 2))

    buses.feed(grey(np.zeros_like(cells)))
    driver.settle(1000)
    assert (driver.wait(1000), driver.read(at["DONE"]) < 10) == (OK, True)


def test_the_driver_names_each_way_in_which_a_run_fails(start):
    driver, buses, at = start("sequenced")
    block = grey(np.ones((HEIGHT, WIDTH), bool))
    buses.feed(block[:2])
    assert driver.wait_idle(50) == TIMEOUT
    driver.stop()
    assert (driver.wait_idle(50), driver.check()) == (OK, BAD_FRAME)

    buses.feed(block)
    driver.run()
    driver.stop()
    assert driver.wait(1000) == STOPPED

    assert driver.set(at["LIMIT"], 1) == OK
    buses.feed(block)
    driver.run()
    assert (driver.wait(1000), driver.status() & 8) == (GAVE_UP, 8)
    driver.acknowledge()
    assert driver.status() & 8 == 0


def test_the_driver_knows_another_core(folder_of):
    with simulated(folder_of("tuned_engine")) as buses:
        assert Driver(folder_of("tuned_engine"), buses).probe() == OK
        assert Driver(folder_of("sequenced"), buses).probe() == WRONG_CORE


def test_what_is_refused_is_not_written(start):
    driver, buses, at = start("free_stream")
    for code in (-32768, 32767):
        assert (driver.set(at["A_NW"], code), driver.read(at["A_NW"])) == (OK, code)
    assert [driver.set(at["A_NW"], code) for code in (-32769, 32768, 1 << 32)] == [RANGE] * 3
    assert [driver.set(where, 0) for where in (at["STATUS"], at["A_NW"] + 1, 4096)] == [ADDRESS] * 3
    assert driver.load([(at["A_NW"], 1), (at["STATUS"], 0)]) == ADDRESS
    assert buses.read(at["A_NW"]) == 32767


@pytest.mark.parametrize("kind", ["resizable_engine", "free_stream", "machine"])
def test_an_illegal_size_leaves_the_old_one(kind, start):
    driver, buses, at = start(kind)
    assert driver.set_size(4, 3) == OK
    for size in ((WIDTH + 1, 3), (4, HEIGHT + 1), (0, 3), (4, 0), (1 << 16 | 4, 3)):
        assert driver.set_size(*size) == BAD_SIZE
        assert (driver.check(), buses.read(at["WIDTH"]), buses.read(at["HEIGHT"])) == (OK, 4, 3)
    assert driver.load([(at["WIDTH"], 0)]) == BAD_SIZE


def test_a_stream_takes_words_and_then_settings_that_were_held(start, folder_of):
    driver, buses, at = start("free_stream")

    def through_the_stream(cells):
        buses.beats.clear()
        buses.feed(grey(cells))
        buses.idle(200)
        return cells_in(buses.beats, cells.shape[1])

    dilate, cells = Network(load_template("dilate")), random_cells(5, 4, density=0.2)
    words = cnn_hdl.register_words(folder_of("free_stream"), dilate, width=5, height=4)
    assert driver.load(words) == OK
    dilated = dilate.run(cells).alive
    assert np.array_equal(through_the_stream(cells), dilated)

    driver.hold(True)
    assert (driver.set(at["Z"], -32768), driver.set_size(4, 2)) == (OK, OK)
    assert np.array_equal(through_the_stream(cells), dilated)
    driver.hold(False)
    assert through_the_stream(cells[:2, :4]).tolist() == [[False] * 4] * 2


def test_a_machine_refuses_words_while_busy_and_flags_too_many(start, folder_of):
    driver, buses, at = start("machine")
    words = cnn_hdl.register_words(folder_of("machine"))
    buses.feed([[0] * WIDTH])
    assert driver.load(words) == BUSY
    driver.stop()
    assert driver.wait_idle(100) == OK
    program = [word for word in words if word[0] == at["PROGRAM"]]
    assert driver.load(words + program * 130) == BAD_PROGRAM
    assert driver.load(words) == OK


HOSTILE = ['a */ b /* c\n#error "x" \\', "??/\n??) \\\n", '<% die %> `include "x" \\" größe {0} $x']


@pytest.mark.parametrize("text", HOSTILE)
def test_users_text_stays_text(text, tmp_path):
    def code(words):
        settings = [Register("PARAMETER_LEVEL", "both", words, bits=10, signed=True)]
        registers = stream_registers(size_registers(4, 4, False), settings)
        (tmp_path / "my.rdl").write_text(system_rdl("my", registers, words), "ascii")
        (tmp_path / "my.h").write_text(driver_header("my", registers, words, 0), "ascii")
        (tmp_path / "my.c").write_text(driver_source("my", registers, words), "ascii")
        return run_tool("cc", "-std=c99", *STRICT, "-E", "-P", "-dD", "my.c", cwd=tmp_path)

    assert code("plain") == code(text)
    meaning = described(tmp_path / "my.rdl")["PARAMETER_LEVEL"].fields()[0].get_property("desc")
    assert all(word in meaning for word in re.findall(r"\b[a-z]+\b|\\", text))


def test_any_names_of_parameters_make_a_driver(tmp_path):
    names = "level", "LEVEL", "größe", "_", "signed", "int"
    text = "result = " + " ^ ".join(f"(picture > {name})" for name in names)
    program = Program(text, parameters=dict.fromkeys(names, 0.5), name=HOSTILE[0])
    Stream(replace(program, description=HOSTILE[2]), width=4, height=3).write_core(tmp_path)
    run_tool("cc", "-std=c99", *STRICT, "-fsyntax-only", *tmp_path.glob("software/*.c"))
    registers = described(*tmp_path.glob("software/*.rdl"))
    assert sum(name.startswith("PARAMETER") for name in registers) == len(names)


def test_the_core_lists_the_files(folder_of):
    core = yaml.safe_load((folder_of("engine") / "engine_frame.core").read_text())
    files = core["filesets"]["rtl"]["files"]
    for extension in ("rdl", "h", "c"):
        assert {f"software/engine_frame.{extension}": {"file_type": "user"}} in files


def test_the_files_are_replaced_kept_and_removed_like_the_others(dtcnn, tmp_path):
    generate, header = (
        "generate life --arch frame -o d --size",
        tmp_path / "d/software/life_frame.h",
    )
    assert dtcnn(generate, "4x3").code == 0
    (tmp_path / "d/.dtcnn.json").unlink()
    assert dtcnn(generate, "5x3").code == 0
    assert re.search("LIFE_FRAME_WIDTH +5u", header.read_text())

    header.write_text("mine")
    result = dtcnn(generate, "6x3")
    assert (result.code, "life_frame.h has been edited" in result.err) == (2, True)
    assert header.read_text() == "mine"

    shutil.rmtree("d")
    assert dtcnn("generate edge --arch stream --resizable --size 4x3 -o d").code == 0
    assert header.parent.exists()
    assert dtcnn("generate edge --arch stream --size 4x3 -o d").code == 0
    assert not header.parent.exists()
