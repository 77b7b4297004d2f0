"""A program as a frame engine: a sequencer, picture memories, and the units between them."""

import textwrap
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from cnn_hdl.chain.chain import Link
from cnn_hdl.chain.kind import StageKind
from cnn_hdl.designs.lanes import store_port_lanes
from cnn_hdl.designs.sequenced import SequencedFrame
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.interface.program_manifest import Sequenced
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import Word
from cnn_hdl.program.instructions import Instruction
from cnn_hdl.program.listing import listing, sequenced
from cnn_hdl.program.machine import Machine
from cnn_hdl.program.sequencer import (
    CLOCKS_BESIDE_A_PASS,
    CLOSING_CLOCKS,
    most_rounds,
    sequencer,
    tabled_fields,
)
from cnn_model import Program
from cnn_model.programs.files import program_toml


class ProgramFrame(SequencedFrame):
    _closing_clocks = CLOSING_CLOCKS

    def __init__(self, network: Program, **options: Any) -> None:
        super().__init__(network, **options)
        port_lanes = store_port_lanes(self.lanes, self._format)
        self._machine = Machine(self._lowered, self._layout_for, self._prefix, port_lanes)
        self._layouts = [unit.layout for unit in self._machine.units]
        self._make_settable(self._layouts)
        self._make_ends(self._machine.loaded, port_lanes)

    @cached_property
    def _sequence(self) -> list[Sequenced]:
        return list(map(self._sequenced, self._machine.instructions))

    def _sequenced(self, instruction: Instruction) -> Sequenced:
        machine, work = self._machine, instruction.work
        clocks, growth = (machine.pass_clocks(work), machine.growth(work)) if work else (0, (0, 0))
        return sequenced(instruction, machine.memory_of, CLOCKS_BESIDE_A_PASS + clocks, growth)

    @property
    def _stage_kinds(self) -> list[StageKind]:
        return [unit.chain.kind(unit.modes) for unit in self._machine.units]

    def _own_fields(self) -> dict[str, Any]:
        widest = max(self._layouts, key=lambda layout: layout.halo)
        return {
            "line_beats": widest.line_beats,
            "halo": widest.halo,
            "memories": [memory.bits for memory in self._machine.memories],
            "settings": self._settable.described(self._subject.toml, self._registers, (0, 0)),
        }

    def _as_software_sees_it(self) -> object:
        return program_toml(replace(self._program, name="", description="")), self._run_time

    def _sequencer(self) -> Module:
        instructions = self._machine.instructions
        table = textwrap.indent(listing(instructions, self._machine.memory_of), "  ")
        return sequencer(
            f"{self._prefix}_sequencer",
            f"loads, works through these instructions, and sends.\n{table}",
            len(instructions),
            partial(tabled_fields, instructions=instructions),
            most_rounds(instructions),
        )

    def _place_machine(self, circuit: Circuit, received: Link) -> tuple[Word, list[Tap]]:
        return self._machine.build(circuit, received, self._ends.pack.latency)

    def _about(self) -> tuple[str, str]:
        lines = [
            f"{self._prefix}_sequencer.v lists the {len(self._sequence)} instruction(s). "
            "The pictures share these memories:"
        ]
        for memory in self._machine.memories:
            held = ", ".join(dict.fromkeys(picture.name for picture in memory.pictures))
            lines.append(f"  {memory.name}, {memory.bits} bit(s) a pixel: {held}")
        return "a program", "\n".join(lines)
