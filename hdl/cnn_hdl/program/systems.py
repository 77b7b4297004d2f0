"""The system for one call, made as small as what is known of its pictures allows."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from cnn_hdl.interface.registers import Register
from cnn_model.analysis.settling import ends_binary, settling
from cnn_model.arithmetic.system import Input, Parameter, Plane, Read, System, Term, Update
from cnn_model.fixed import Format, quantise
from cnn_model.programs import operations
from cnn_model.programs.running import system_for
from cnn_model.programs.statements import RESULT, Call


class Specialised(NamedTuple):
    system: System
    steps: int | None  # no more than are needed, or None until it settles
    binary: bool  # whether its result is


def specialise(
    call: Call, turns: int, format: Format, binary: Mapping[str, bool], setting: Register | None
) -> Specialised:
    """`binary` says which of the pictures that it reads are. `setting` holds its parameter."""

    def narrowed(taken: Input) -> Input:
        operand = call.arguments[taken.name]
        return Input(taken.name, taken.binary or (isinstance(operand, str) and binary[operand]))

    def start_of(start: Input | int) -> Input | int:
        if isinstance(start, int):
            return start
        if isinstance(operand := call.arguments[start.name], str):
            return narrowed(start)
        code = quantise(operand, format.signal_frac)
        return (format.one if code > 0 else -format.one) if start.binary else code

    system = _linear_if_possible(call, turns, format)
    if setting is not None:
        system = _with_parameter(system, call, setting)
    system = replace(
        system,
        name="",  # so that equal systems share their hardware
        planes=tuple(Plane(name, start_of(start)) for name, start in system.planes),
        inputs=tuple(map(narrowed, system.inputs)),
        boundary=system.boundary if system.radius else "zero-flux",  # which costs no logic
    )
    return _shortened(system, call.steps)


def _linear_if_possible(call: Call, turns: int, format: Format) -> System:
    """An operator needs no function, so that a programmable datapath can take it too."""
    if call.comparison is not None:
        way = 1 if call.comparison.above else -1
        level = quantise(call.comparison.level, format.weight_frac) << format.signal_frac
        return _pointwise(format, -format.one, False, "sign", bias=-way * level - 1, weight=way)
    if call.template is not operations.XOR:
        return system_for(call, turns, format)
    first, second = Input("input", True), Input("second", True)
    inverted = Term(Read("y"), -1 << format.weight_frac)
    return replace(
        copying(format, True),
        planes=(Plane("y", first), Plane("mask", second)),
        updates=(Update("y", 0, (inverted,), 0, "sign", format, where="mask"),),
        inputs=(first, second),
    )


def _with_parameter(system: System, call: Call, setting: Register) -> System:
    """The register takes the place of z, or of the level of a comparison, which is strict."""
    weight, bias = system.format.one, 0
    if call.comparison is not None:
        weight, bias = -weight if call.comparison.above else weight, -1
    parameter = Parameter(setting.name.lower(), setting.bits, weight)
    updates = (
        replace(each, bias=bias, parameter=parameter) if each.plane == system.result else each
        for each in system.updates
    )
    return replace(system, updates=tuple(updates))


def copying(format: Format, binary: bool) -> System:
    """y becomes u, so a step changes y just if the two differed."""
    return _pointwise(format, Input("second", binary), binary, "saturate", bias=0)


def looking_for_any(format: Format) -> System:
    """y starts at -1, so a step changes it just if some cell of u is above 0."""
    return _pointwise(format, -format.one, True, "sign", bias=-1)


def _pointwise(
    format: Format, start: Input | int, binary: bool, output: str, bias: int, weight: int = 1
) -> System:
    u, weight = Input("input", binary), weight << format.weight_frac
    return System(
        name="",
        planes=(Plane("y", start), Plane("u", u)),
        updates=(Update("y", bias, (Term(Read("u"), weight),), 0, output, format),),
        result="y",
        inputs=(u,),
        boundary="zero-flux",
        format=format,
        steps_per_generation=1,
    )


@lru_cache(maxsize=1024)
def _shortened(system: System, steps: int | None) -> Specialised:
    known = settling(system)
    if known is not None:
        steps = known.steps if steps is None else min(steps, known.steps)
    if steps == 0 or (steps == 1 and not system.updates[0].where):
        system, steps = _feed_forward(system, steps), 1
    return Specialised(system, steps, ends_binary(system, steps))


def _feed_forward(system: System, steps: int) -> System:
    """For no step or one. The layers are then only read, and a constant start needs no storage."""
    format = system.format
    update = system.updates[system.updated.index(system.result)]
    if steps == 0:
        start = Term(Read(system.result), 1 << format.weight_frac)
        update = Update(RESULT, 0, (start,), 0, "saturate", format)
    forward = replace(
        system,
        planes=(Plane(RESULT, -format.one), *system.planes),
        updates=(replace(update, plane=RESULT, layer=None),),
        result=RESULT,
        steps_per_generation=1,
    )
    return forward if forward.radius else replace(forward, boundary="zero-flux")
