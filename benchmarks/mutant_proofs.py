"""For mutants.py: proves mutants equivalent at the ports.

Two whole copies of a design are too much for a prover. So the design and the mutant share every
register in which they seem to agree, and a proof shows that no alarm of their `Miter` ever rises.
A wrong guess about what to share can only make a proof fail.

A frame engine's pass is too long for ABC. It takes a fixed number of clocks, so it is unrolled for
a SAT solver, and ABC is left with the time between passes.
"""

from pathlib import Path

from mutant_circuit import LOW, Circuit
from mutant_guesses import guess_pass_start, guess_unshared
from mutant_miter import UNMUTATED, Miter, read_netlist
from mutant_provers import ask_abc, never_high

from cnn_hdl.interface.manifest import FrameManifest, Manifest

_ATTEMPTS = 6  # each shares one register fewer
_NEAR_CONTROL = 4  # registers beyond the sequencer's. Facts that rest on more are slow to prove.


class Prover:
    def __init__(self, manifest: Manifest, folder: Path) -> None:
        self._folder, self._netlist = folder, read_netlist(manifest, folder)
        self._pass_clocks = manifest.pass_clocks if isinstance(manifest, FrameManifest) else 0
        self._pass_start = self._proved_pass_start() if self._pass_clocks else {}

    def is_plainly_equivalent(self, number: int) -> bool:
        """Whether it has the design's outputs and next state, in any state. That is quick."""
        miter = Miter(self._netlist, number, ())
        return never_high(miter.circuit, miter.alarms)

    def is_equivalent(self, number: int) -> bool:
        """Whether it is proved that no inputs tell it from the design.

        Both start with a reset from all-zero registers.
        """
        unshared = guess_unshared(self._netlist, number)
        return unshared is not None and self.proves(number, unshared)

    def proves(self, number: int, unshared: set[int]) -> bool:
        for _ in range(_ATTEMPTS):
            miter = Miter(self._netlist, number, unshared)
            alarms = miter.alarms
            if self._is_quiet_in_a_pass(miter):
                alarms = [miter.circuit.both(alarm, miter.in_pass ^ 1) for alarm in alarms]
            proved, raised = ask_abc(miter.circuit, alarms, self._folder)
            if raised in (None, 0):  # the first alarm is for the outputs
                return proved
            unshared = unshared | {list(miter.splits)[raised - 1]}
        return False

    def _proved_pass_start(self) -> dict[int, int]:
        """The values of the design's control registers whenever a pass starts, if ABC agrees."""
        miter = Miter(self._netlist, UNMUTATED, ())
        control = miter.circuit.behind([miter.in_pass]).registers.keys()
        start = {
            now: bit
            for now, bit in guess_pass_start(miter).items()
            if len(miter.circuit.behind([now]).registers.keys() - control) <= _NEAR_CONTROL
        }
        alarms = [miter.circuit.both(miter.pass_starts, now ^ bit) for now, bit in start.items()]
        proved, _ = ask_abc(miter.circuit, alarms, self._folder)
        return start if proved else {}

    def _is_quiet_in_a_pass(self, miter: Miter) -> bool:
        """Whatever the inputs, and whatever the registers other than the control's hold."""
        if not self._pass_start:
            return False
        circuit = miter.circuit.behind([*miter.alarms, miter.in_pass])
        no_reset = {signal: LOW for signal, port in circuit.inputs.items() if port == "rst"}
        unrolled, alarms = Circuit({}), []
        state = {now: unrolled.new_signal() for now in circuit.registers} | self._pass_start
        for _ in range(self._pass_clocks):
            sources = state | {signal: unrolled.new_signal() for signal in circuit.inputs}
            signals = unrolled.copy(circuit, sources)
            if signals[miter.in_pass] == LOW:
                return never_high(unrolled, alarms)
            alarms += [signals[alarm] for alarm in miter.alarms]
            signals = unrolled.copy(circuit, sources | no_reset)  # a reset would end the pass
            state = {now: signals[then] for now, then in circuit.registers.items()}
        return False
