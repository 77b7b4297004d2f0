"""What a program's own frame engine and the universal machine have in common: a sequencer."""

import hashlib
import textwrap
from abc import abstractmethod
from functools import cached_property
from typing import Any

from cnn_hdl.buses.settings import place_registers
from cnn_hdl.chain.chain import Link
from cnn_hdl.designs.frame_shell import FrameShell
from cnn_hdl.designs.program_design import ProgramDesign
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.interface.program_manifest import ProgramFrameManifest, Sequenced
from cnn_hdl.interface.registers import RegisterMap, program_registers
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import clocked_circuit
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import Word
from cnn_model.programs.program import block_of
from cnn_model.programs.running import patience

_TIMING = """\
s_axis loads the inputs whenever the engine is idle, and m_axis sends the result on request.
Both are AXI4-Stream video. A run uses its inputs up, so each run needs a load of its own.
{video}
irq rises as a run ends, and stays high until it is acknowledged or the next run starts.
Latency: an instruction takes up to {clocks} clocks, and a run {closing} more than its instructions.
{program}
s_axil is AXI4-Lite, with these registers.
{registers}"""


class SequencedFrame(ProgramDesign):
    architecture = "frame"
    stages = 1
    _selector_clocks = 0  # between a memory and the sender

    @property
    def generations_per_clock(self) -> float:
        """Of one pass, since the picture decides how many there are."""
        return self.width * self.height / self._pass_clocks

    @property
    @abstractmethod
    def _sequence(self) -> list[Sequenced]: ...

    @property
    @abstractmethod
    def _closing_clocks(self) -> int: ...

    @abstractmethod
    def _own_fields(self) -> dict[str, Any]:
        """Of the manifest."""

    @abstractmethod
    def _as_software_sees_it(self) -> object:
        """Equal for designs of one size and format that software cannot tell apart."""

    @abstractmethod
    def _sequencer(self) -> Module: ...

    @abstractmethod
    def _place_machine(self, circuit: Circuit, received: Link) -> tuple[Word, list[Tap]]:
        """The pixels to send, and a tap on each memory's writes."""

    @abstractmethod
    def _about(self) -> tuple[str, str]:
        """For the header: what it runs, and where the instructions and the pictures are."""

    @property
    def _pass_clocks(self) -> int:
        return max(each.clocks for each in self._sequence)

    @cached_property
    def _identity(self) -> int:
        what = self._as_software_sees_it(), self._program.format, self._size, self._format
        return int.from_bytes(hashlib.sha256(repr(what).encode()).digest()[:4])

    @cached_property
    def _limit(self) -> int:
        return patience(block_of(self._program), self._program.format, self.width * self.height)

    @cached_property
    def _registers(self) -> RegisterMap:
        size, parameters = self._settable.size_registers, self._settable.other_registers
        loadable = self._run_time.programmable
        return program_registers(size, self._limit, self._identity, parameters, loadable)

    @cached_property
    def _manifest(self) -> ProgramFrameManifest:
        return ProgramFrameManifest(
            **self._common_fields() | self._own_fields(),
            stages=1,
            group=1,
            registers=self._registers.addresses,
            pass_clocks=self._pass_clocks,
            identity=self._identity,
            limit=self._limit,
            closing_clocks=self._closing_clocks,
            instructions=self._sequence,
        )

    def _build(self) -> tuple[Module, list[Tap]]:
        (circuit, clocked), shell = clocked_circuit(), FrameShell(self._ends, self._settable)
        circuit.section("The registers, and the sequencer that they command.")
        place_registers(circuit, self._prefix, self._registers)
        load_begins = circuit.net("received_restart", 1)
        circuit.instance(self._sequencer(), "sequencer", load_begins=load_begins)
        circuit.assign(circuit.net("irq", 1, "a run has ended", "output"), circuit["done"])

        pixels, taps = self._place_machine(circuit, shell.receive(clocked))
        shell.send(clocked, pixels, self._selector_clocks)
        circuit.tapped += circuit["run_starts"], circuit["branches"]
        taps.append(Tap("run_starts", "branches", {"picture": "instruction"}, 0))

        what, program = self._about()
        timing = _TIMING.format(
            video=self._ends.text(),
            clocks=self._pass_clocks,
            closing=self._closing_clocks,
            program=program,
            registers=textwrap.indent(self._registers.text(), "  ") + self._settable.text(),
        )
        summary = f"{what} on {self.width}x{self.height} pictures held on the chip."
        return circuit.finish(self.top, self._datasheet(summary, timing)), taps
