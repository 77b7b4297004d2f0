"""A feed-forward pipeline as plain logic, once every path through it is shown to be in step."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from cnn_hdl.interface.arithmetic import Pipelined
from cnn_hdl.proof.cone import Ports, in_order, operands
from cnn_hdl.proof.flat import Bit, Gate, drivers
from cnn_model import InputError

CONTROLS = ("clk", "advance")

_REGISTER = "register"  # a gate of one bit, whose Y is its A a beat later

Path = tuple[str | None, int]  # from an input, or from something steady, through so many registers


class PipelineError(Exception):
    """The module's outputs are not a function of the inputs of one beat."""

    def __init__(self, module: str, cause: str) -> None:
        super().__init__(module, cause)
        self.module, self.cause = module, cause


class Unrolled:
    """`settings` hold still, so they may skip registers. If it `stalls`, `advance` enables all."""

    def __init__(
        self, module: dict[str, Any], stated: Pipelined, settings: Collection[str], stalls: bool
    ) -> None:
        self.name, self._latency = stated
        self.inputs, self.outputs = (
            {name: p["bits"] for name, p in module["ports"].items() if p["direction"] == direction}
            for direction in ("input", "output")
        )
        self._stalls, self._drivers = stalls or "advance" in self.inputs, drivers(module)
        self._nets = module["netnames"]
        gates = (
            self._register(gate) if "Q" in gate["connections"] else gate
            for gate in module["cells"].values()
        )
        self._gates = in_order(gates, [bit for bits in self.outputs.values() for bit in bits])
        self._check_paths(settings)

    def place(self, inputs: Ports, fresh: Iterator[int]) -> tuple[Ports, list[Gate]]:
        """The outputs and the gates of one more copy, with wires for its registers."""
        nets: dict[Bit, Bit] = defaultdict(lambda: next(fresh))
        nets.update({"0": "0", "1": "1"})
        for name, bits in inputs.items():
            nets.update(zip(self.inputs[name], bits, strict=True))
        gates = []
        for gate in self._gates:
            pins = gate["connections"]
            if gate["type"] == _REGISTER:
                nets[pins["Y"][0]] = nets[pins["A"][0]]
            else:
                wired = {pin: [nets[bit] for bit in bits] for pin, bits in pins.items()}
                gates.append(gate | {"connections": wired})
        return {name: [nets[bit] for bit in bits] for name, bits in self.outputs.items()}, gates

    def _register(self, gate: Gate) -> Gate:
        pins = gate["connections"]
        if gate["type"] != "$_DFF_P_" or pins["C"] != self.inputs.get("clk"):
            raise InputError(
                f"cannot prove {self.name}, whose registers do not all change at the rising edge "
                "of clk alone"
            )
        (held,), (taken,) = pins["Q"], pins["D"]
        value = self._enabled(held, taken) if self._stalls else taken
        return {"type": _REGISTER, "connections": {"A": [value], "Y": [held]}}

    def _enabled(self, held: Bit, taken: Bit) -> Bit:
        """The value in `advance ? value : held`."""
        if (gate := self._drivers.get(taken)) and gate["type"] == "$mux":
            pins = gate["connections"]
            place = pins["Y"].index(taken)
            if pins["S"] == self.inputs.get("advance") and pins["A"][place] == held:
                return pins["B"][place]
        raise PipelineError(self.name, f"{self._net_of(held)} is not enabled by advance alone")

    def _check_paths(self, settings: Collection[str]) -> None:
        paths: dict[Bit, set[Path]] = {"0": {(None, 0)}, "1": {(None, 0)}}
        for name, bits in self.inputs.items():
            paths |= {bit: {(None if name in settings else name, 0)} for bit in bits}
        for gate in self._gates:
            if looped := [bit for bit in operands(gate) if bit not in paths]:
                raise PipelineError(self.name, f"{self._net_of(looped[0])} depends on its own past")
            found = {path for bit in operands(gate) for path in paths[bit]}
            if gate["type"] == _REGISTER:
                found = {(start, registers + 1) for start, registers in found}
            paths |= dict.fromkeys(gate["connections"]["Y"], found)
        for name, bits in self.outputs.items():
            for start, registers in sorted({p for bit in bits for p in paths[bit]}, key=str):
                if start in CONTROLS:
                    raise PipelineError(self.name, f"{name} is worked out from {start}")
                if registers > self._latency or (start and registers < self._latency):
                    path = f"a path from {start or 'a constant or a setting'} to {name}"
                    cause = f"{path} has {registers} register(s), not {self._latency}"
                    raise PipelineError(self.name, cause)

    def _net_of(self, bit: Bit) -> str:
        """Only for a message."""
        nets: Mapping[str, Any] = self._nets
        named = (name for name, net in nets.items() if bit in net["bits"] and not net["hide_name"])
        return next(named, "a register")
