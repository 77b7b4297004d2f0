"""A program as a frame engine: a sequencer, picture memories, and the units between them."""

import hashlib
import textwrap
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from cnn_hdl.buses.registers import registers
from cnn_hdl.chain.layout import layout_for
from cnn_hdl.designs.program_design import ProgramDesign
from cnn_hdl.designs.video_ends import check_torus, store_port_lanes
from cnn_hdl.frame.sweeps import READ_CLOCKS
from cnn_hdl.interface.buses import axi_lite
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.interface.program_manifest import ProgramFrameManifest, Sequenced
from cnn_hdl.interface.registers import RegisterMap, program_registers, size_registers
from cnn_hdl.logic.clocked import clocked_circuit
from cnn_hdl.logic.module import Module
from cnn_hdl.program.instructions import Branch, Instruction
from cnn_hdl.program.machine import Machine
from cnn_hdl.program.sequencer import CLOCKS_BESIDE_A_PASS, CLOSING_CLOCKS, sequencer
from cnn_model import Program
from cnn_model.programs.files import program_toml
from cnn_model.programs.program import block_of
from cnn_model.programs.running import patience

_TIMING = """\
s_axis loads the inputs whenever the engine is idle, and m_axis sends the result on request.
Both are AXI4-Stream video. A run uses its inputs up, so each run needs a load of its own.
{video}
irq rises as a run ends, and stays high until it is acknowledged or the next run starts.
Latency: an instruction takes up to {clocks} clocks, and a run {closing} more than its instructions.
{sequencer} lists the {count} instruction(s). The pictures share these memories:
{memories}
s_axil is AXI4-Lite, with these registers.
{registers}"""


class ProgramFrame(ProgramDesign):
    architecture = "frame"
    stages = 1

    def __init__(self, network: Program, **options: Any) -> None:
        super().__init__(network, **options)
        port_lanes = store_port_lanes(self.lanes, self._format)
        layout = partial(layout_for, **self._size, gaps=False)
        self._machine = Machine(self._lowered, layout, self._prefix, port_lanes)
        if any(unit.layout.boundary == "wrap" for unit in self._machine.units):
            check_torus(self.width, self.lanes)
        self._make_ends(self._machine.loaded, port_lanes)

    @property
    def generations_per_clock(self) -> float:
        """Of one pass, since the picture decides how many there are."""
        return self.width * self.height / max(map(self._clocks, self._machine.instructions))

    def _clocks(self, instruction: Instruction) -> int:
        work = instruction.work
        return CLOCKS_BESIDE_A_PASS + (0 if work is None else self._machine.pass_clocks(work))

    @cached_property
    def _identity(self) -> int:
        """The same for designs that software cannot tell apart."""
        program = replace(self.network, name="", description="")
        what = program_toml(program), self.network.format, self._size, self._format
        return int.from_bytes(hashlib.sha256(repr(what).encode()).digest()[:4])

    @cached_property
    def _limit(self) -> int:
        return patience(block_of(self.network), self.network.format, self.width * self.height)

    @cached_property
    def _registers(self) -> RegisterMap:
        size = size_registers(self.width, self.height, False)
        return program_registers(size, self._limit, self._identity)

    @cached_property
    def _manifest(self) -> ProgramFrameManifest:
        machine = self._machine
        widest = max((unit.layout for unit in machine.units), key=lambda layout: layout.halo)
        instructions = [
            Sequenced(
                statement=each.statement.number,
                clocks=self._clocks(each),
                has_a_pass=each.work is not None,
                may_give_up=each.branch == Branch.AGAIN,
                begins=each.begins,
                shows=machine.memory_of[each.shows].number if each.shows else None,
            )
            for each in machine.instructions
        ]
        return ProgramFrameManifest(
            **self._common_fields(),
            stages=1,
            line_beats=widest.line_beats,
            halo=widest.halo,
            registers=self._registers.addresses,
            pass_clocks=max(each.clocks for each in instructions),
            identity=self._identity,
            limit=self._limit,
            closing_clocks=CLOSING_CLOCKS,
            memories=[memory.bits for memory in machine.memories],
            instructions=instructions,
        )

    def _build(self) -> tuple[Module, list[Tap]]:
        (circuit, clocked), machine, ends = clocked_circuit(), self._machine, self._ends
        circuit.section("The registers, and the sequencer that they command.")
        circuit.bundle(axi_lite(self._registers.address_bits))
        circuit.instance(registers(f"{self._prefix}_registers", self._registers), "registers")
        control = sequencer(f"{self._prefix}_sequencer", machine.instructions, machine.listing())
        circuit.instance(control, "sequencer", load_begins=circuit.net("received_restart", 1))
        circuit.assign(circuit.net("irq", 1, "a run has ended", "output"), circuit["done"])

        received = ends.receive(clocked, machine.slots, 0, may_begin=circuit["may_load"], room=1)
        pixels, taps = machine.build(circuit, received, ends.pack.latency)
        ends.send(clocked, pixels, circuit["sent_valid"], READ_CLOCKS + 1)
        circuit.tapped += circuit["run_starts"], circuit["branches"]
        taps.append(Tap("run_starts", "branches", {"picture": "instruction"}, 0))

        memories = (
            f"{memory.name}, {memory.bits} bit(s) a pixel: "
            + ", ".join(dict.fromkeys(picture.name for picture in memory.pictures))
            for memory in machine.memories
        )
        timing = _TIMING.format(
            video=ends.text(),
            clocks=max(map(self._clocks, machine.instructions)),
            closing=CLOSING_CLOCKS,
            sequencer=f"{control.name}.v",
            count=len(machine.instructions),
            memories=textwrap.indent("\n".join(memories), "  "),
            registers=textwrap.indent(self._registers.text(), "  "),
        )
        summary = f"a program on {self.width}x{self.height} pictures held on the chip."
        return circuit.finish(self.top, self._datasheet(summary, timing)), taps
