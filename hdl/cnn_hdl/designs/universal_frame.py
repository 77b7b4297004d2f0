"""The universal machine as a design. It runs the generated program until it is given another."""

import textwrap
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from cnn_hdl.chain.chain import Link
from cnn_hdl.designs.lanes import store_port_lanes
from cnn_hdl.designs.sequenced import SequencedFrame
from cnn_hdl.designs.settable import Settable, sizes_for
from cnn_hdl.export.plain_bench.vectors import Vectors
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.interface.program_manifest import Sequenced
from cnn_hdl.interface.programmable import (
    Programmable,
    cannot_be_programmable,
    check_options,
    radius_for,
)
from cnn_hdl.interface.runs import Request
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import Word
from cnn_hdl.program.one_call import as_program_request
from cnn_hdl.program.sequencer import MOST_ROUNDS, sequencer
from cnn_hdl.program.timing import OPERAND_CLOCKS
from cnn_hdl.universal.assembly import Assembly
from cnn_hdl.universal.machine import UniversalMachine
from cnn_hdl.universal.record import LEVELS, PICTURES, SHIFT_BITS, Record
from cnn_hdl.universal.store import fetched_fields, instruction_store
from cnn_model import InputError, Network, Program
from cnn_model.arithmetic.system import Input, Plane
from cnn_model.programs.program import MAX_INPUTS
from cnn_model.programs.statements import RESULT

_ABOUT = """\
A frame holds INPUTS pictures, one below another, with tuser on the first beat of the first.
They go to the first of the {memories} memories. To load a program, set new_program, and write each
of its words to PROGRAM. {store}.v gives their format, and `dtcnn words` makes them."""


class UniversalFrame(SequencedFrame):
    _selector_clocks = OPERAND_CLOCKS

    def __init__(self, network: Network | Program, **options: Any) -> None:
        check_options(bool(options.get("fuse")), options.get("pixels", ""))
        if options.pop("stages", None) not in (None, 1):
            raise InputError("the universal machine has one stage, so it takes no --stages")
        super().__init__(network, **options)
        format, run_time, inputs = network.format, self._run_time, len(self._program.inputs)
        shape = Programmable(
            radius=radius_for(call.template for call in self._lowered.calls),
            weight_bits=run_time.bits_of_a_weight,
            weight_frac=format.weight_frac,
            signal_frac=format.signal_frac,
            pictures=PICTURES,
            shift_bits=SHIFT_BITS,
        )
        self._record = Record(shape, run_time.memory_count, run_time.instruction_count)
        with cannot_be_programmable(self._subject.name):
            self._assembly = Assembly(self._lowered, self._record)
        port_lanes = store_port_lanes(self.lanes, self._format)
        self._machine = UniversalMachine(
            self._record, format, self._layout_for, self._prefix, port_lanes
        )
        self._most_pictures = min(self._record.memories, MAX_INPUTS)
        sizes = sizes_for(
            [self._machine.layout], **self._size, most_pictures=self._most_pictures, pictures=inputs
        )
        self._settable = Settable(size=(self.width, self.height), sizes=sizes, programmable=shape)
        picture = Input("picture", binary=False)
        self._ends = self._ends_for(
            system=replace(
                self._lowered.ports, planes=(Plane("picture", picture),), inputs=(picture,)
            ),
            loaded={"picture": self._machine.encoding},
            result=self._machine.encoding,
            called={"picture": "a picture"},
            lanes=port_lanes,
        )

    @property
    def _encodings(self) -> dict[str, Encoding]:
        return dict.fromkeys([*self._lowered.inputs, RESULT], self._machine.encoding)

    @cached_property
    def _sequence(self) -> list[Sequenced]:
        return self._assembly.sequence(self._machine.pace)

    @property
    def _closing_clocks(self) -> int:
        return self._machine.pace.store.idle_clocks - 1

    def _own_fields(self) -> dict[str, Any]:
        layout, pace = self._machine.layout, self._machine.pace
        settings = self._settable.described(
            self._subject.toml, self._registers, pace.growth, pace.store
        )
        return {
            "picture_names": list(self._program.inputs),
            "line_beats": layout.line_beats,
            "halo": layout.halo,
            "memories": [self._machine.encoding.bits] * self._record.memories,
            "settings": settings,
        }

    def _as_software_sees_it(self) -> object:
        return self._record

    def _vectors(self, request: Request) -> Vectors:
        if isinstance(self.network, Program):
            return super()._vectors(request)
        if request.steps is not None or request.generations is not None:
            raise InputError("this bench runs the built-in program, so give the template its steps")
        return super()._vectors(as_program_request(request))

    def _sequencer(self) -> Module:
        return sequencer(
            f"{self._prefix}_sequencer",
            "loads, works through the store's instructions, and sends.",
            self._record.instructions,
            partial(fetched_fields, record=self._record),
            dict.fromkeys(range(LEVELS), MOST_ROUNDS),
        )

    def _place_machine(self, circuit: Circuit, received: Link) -> tuple[Word, list[Tap]]:
        circuit.section("The instruction store, and the fields of the instruction.")
        record = self._record
        store = instruction_store(f"{self._prefix}_program", record, self._assembly.words)
        circuit.instance(store, "program_store")
        for name, (bits, _) in record.fields.items():
            net = circuit[name] if name in circuit.nets else circuit.vector(name, bits)
            circuit.assign(net, record.field(circuit["record"], name))
        return self._machine.build(circuit, received, self._ends.pack.latency, self._most_pictures)

    def _about(self) -> tuple[str, str]:
        about = _ABOUT.format(memories=self._record.memories, store=f"{self._prefix}_program")
        return "any program of linear templates,", about

    def _computation(self) -> tuple[str, str]:
        instructions = textwrap.indent(self._assembly.listing(), "  ")
        return "Built-in program", f"{super()._computation()[1]}\nIts instructions:\n{instructions}"
