"""The instruction store. It fetches a record a word at a time, and checks it."""

import textwrap
from collections.abc import Sequence
from functools import reduce

import numpy as np
from myhdl import always, always_comb, block

from cnn_hdl.interface.buses import DATA_BITS
from cnn_hdl.logic import gates
from cnn_hdl.logic.arithmetic import weighted_sum
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, Counter, clocked_circuit, memory
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.lookup import table
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import LOW, Word
from cnn_hdl.program.instructions import Branch
from cnn_hdl.program.sequencer import Fields
from cnn_hdl.universal.record import LEVELS, OPERANDS, Opcode, Record

_READ_CLOCKS = 3  # from the count of a word to the instruction register
_SETTLING_CLOCKS = 3  # for the check, and for the lengths that follow from the fields

_ABOUT = """{name}: room for {count} instructions of {words} words, lowest word first.
After a reset it gives the built-in program, and after new_program the words written since.
The fields of an instruction:
{fields}"""


def fetch_clocks(record: Record) -> int:
    return record.words + _READ_CLOCKS + _SETTLING_CLOCKS


@block
def _loading(m: Pins) -> Process:
    @always_comb
    def events() -> None:
        m.empties.next = m.rst or m.new_program
        m.may_append.next = m.is_loaded and not m.is_full and not m.in_run
        m.appends.next = m.program_written and m.may_append

    @always(m.clk.posedge)
    def logic() -> None:
        if m.rst:
            m.is_loaded.next = 0
            m.bad_program.next = 0
        elif m.new_program:
            m.is_loaded.next = 1
            m.bad_program.next = m.in_run
        elif (m.program_written and not m.may_append) or m.met_a_fault:
            m.bad_program.next = 1

    return events, logic


def instruction_store(name: str, record: Record, built_in: Sequence[int]) -> Module:
    circuit, clocked = clocked_circuit()
    circuit.flags("input", new_program="", program_written="", fetching="", in_run="")
    circuit.vector("program_register", DATA_BITS, port="input")
    instruction = circuit.input("instruction", record.instructions)
    circuit.flags("output", bad_program="")
    circuit.flags(empties="", may_append="", appends="", met_a_fault="")
    is_loaded = circuit.net("is_loaded", 1, "the built-in program has been replaced")

    circuit.section("Each write of PROGRAM adds a word.")
    depth, appending = (
        record.instructions * record.words,
        Clocked(circuit, circuit["appends"], circuit["empties"]),
    )
    write_at = Counter(appending, "write_at", depth).value
    ends = circuit.and_(
        "completes", appending.enable, Counter(appending, "part", record.words).last
    )
    stored = Counter(appending.when(ends), "stored", record.instructions + 1, "whole instructions")
    circuit.place(_loading, is_full=stored.last)

    circuit.section(
        "A fetch reads each word of the instruction. Past the program's end they are 0."
    )
    waiting = circuit.not_("not_fetching", circuit["fetching"])
    step = Counter(Clocked(circuit, reset=waiting), "step", fetch_clocks(record))
    circuit.output("fetched_all", circuit.assign(circuit.net("fetch_ends", 1), step.last))
    has_read = circuit.at_least("has_read", step.value, record.words)
    reads = circuit.not_("reads", circuit.or_("rests", waiting, has_read))
    length = circuit.select(
        "length", is_loaded, stored.value, Word.constant(len(built_in) // record.words)
    )
    exists = circuit.not_("exists", _at_least(circuit, "is_past_the_end", instruction, length))
    address = weighted_sum(circuit, "address", [(instruction, record.words), (step.value, 1)])
    plain = Clocked(circuit)
    read_at = plain.register("read_at", address.at_most(depth - 1))
    read = plain.register("read", circuit.and_("reads_a_word", reads, exists))
    writes = {"write": appending.enable, "write_at": write_at, "data": circuit["program_register"]}
    from_ram = circuit.vector("from_ram", DATA_BITS)
    circuit.instance(memory(f"{name}_ram", depth, DATA_BITS), "ram", out=from_ram, **writes)

    circuit.section("The built-in program.")
    index, keys = read_at.at_most(len(built_in) - 1), np.arange(len(built_in))
    from_rom = plain.register(
        "from_rom", table(circuit, "built_in", index, keys, np.array(built_in))
    )

    circuit.section("The words shift into the instruction register.")
    either = circuit.select("either", is_loaded, from_ram, from_rom)
    word = plain.register(
        "word", circuit.select("found", plain.register("was_read", read), either, LOW)
    )
    whole = circuit.vector("record", record.words * DATA_BITS, "the instruction", "output")
    shifts = clocked.delay("shifts", reads, _READ_CLOCKS)
    clocked.when(shifts).drive(whole, Word.join(word.resized(DATA_BITS), whole) >> DATA_BITS)

    circuit.section("An illegal instruction ends the run.")
    illegal = plain.register("was_illegal", _is_illegal(circuit, record, whole, instruction))
    circuit.place(gates.and_, out=circuit["met_a_fault"], a=illegal, b=step.last)
    fields = textwrap.indent(record.text(), "  ")
    about = _ABOUT.format(name=name, count=record.instructions, words=record.words, fields=fields)
    return circuit.finish(name, about)


def _is_illegal(circuit: Circuit, record: Record, whole: Word, instruction: Word) -> Word:
    def field(name: str) -> Word:
        return record.field(whole, name)

    two = 2 << record.shape.signal_frac
    most = {"level": LEVELS - 1, "target": record.memories, "border": two}
    for plane in OPERANDS:
        most |= {f"{plane}_source": record.memories, f"{plane}_constant": two}
    faults = [circuit.at_least(f"bad_{name}", field(name), top + 1) for name, top in most.items()]
    goes_back = _at_least(circuit, "goes_back", instruction, field("to"))
    skips = circuit.equals("skips", field("branch"), Branch.SKIP)
    loops = circuit.at_least("loops", field("branch"), Branch.REPEAT)
    faults += [
        circuit.equals("bad_opcode", field("opcode"), 0),
        circuit.and_("skips_back", skips, goes_back),
        circuit.and_("loops_forward", loops, circuit.not_("goes_forward", goes_back)),
    ]
    return reduce(lambda a, b: circuit.or_("illegal", a, b), faults)


def _at_least(circuit: Circuit, name: str, a: Word, b: Word) -> Word:
    width = max(a.width, b.width)
    return circuit.wire(name, 1, "", gates.at_least, a=a.resized(width), b=b.resized(width))


def fetched_fields(circuit: Circuit, record: Record) -> Fields:
    """The sequencer's side of the store. Its inputs have the names of the record's fields."""

    def field(name: str) -> Word:
        return circuit.vector(name, record.fields[name][0], port="input")

    fetch = circuit.symbols["FETCH"].value
    circuit.output("fetching", circuit.equals("is_fetching", circuit["state"], fetch))
    circuit.output("in_run", circuit["in_run"])
    opcode = field("opcode")
    ends = circuit.equals("is_the_end", opcode, Opcode.END)
    return Fields(
        ready=circuit.input("fetched_all"),
        at_the_end=circuit.or_("at_the_end", ends, circuit.input("bad_program")),
        has_a_pass=circuit.equals("has_a_pass", opcode, Opcode.PASS),
        statement=field("number"),
        branch=field("branch"),
        to=field("to"),
        level=field("level"),
        rounds=field("count"),
    )
