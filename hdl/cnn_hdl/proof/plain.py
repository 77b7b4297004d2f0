"""The formula in plain signed Verilog. It uses nothing from the analysis or from the datapath."""

from collections.abc import Mapping, Sequence

import numpy as np

from cnn_hdl.interface.encoding import NO_CODE, Encoding
from cnn_model.arithmetic.system import OutputFunction, Read, Table, Term, Update
from cnn_model.fixed import Codes
from cnn_model.language.functions import function_codes

CODE_BITS = 16
CODE = f"signed [{CODE_BITS - 1}:0]"


def reads_of(update: Update) -> list[Read]:
    """The inputs of its step module, in order."""
    centres = (Read(plane) for plane in sorted(update.planes_read))
    return list(dict.fromkeys([*centres, *(term.read for term in update.terms)]))


def step_module(update: Update) -> str:
    """`step_PLANE`, whose ports are the next code, those of `reads_of`, and any parameter."""
    ports = {read: f"read_{n}" for n, read in enumerate(reads_of(update))}
    bits = sum_bits(update)
    wire = f"wire signed [{bits - 1}:0]"
    inputs = [f"input {CODE} {port}" for port in ports.values()]
    lines = []
    for n, term in enumerate(update.terms):
        argument = ports[term.read]
        if term.taken_from is not None:
            argument = f"{ports[Read(term.taken_from)]} - {argument}"
        lines.append(f"{wire} argument_{n} = {argument};")
        lines.append(f"{wire} term_{n} = {_term(update, term, f'argument_{n}', bits)};")
    terms = [f"term_{n}" for n in range(len(update.terms))]
    if (parameter := update.parameter) is not None:
        inputs.append(f"input signed [{parameter.bits - 1}:0] setting")
        terms.append(f"setting * {number(parameter.weight, bits)}")
    lines.append(f"{wire} x = {' + '.join([*terms, number(update.bias, bits)])};")
    return _ending_in_f(f"step_{update.plane}", inputs, lines, update, ports)


def mask_reads(update: Update) -> list[Read]:
    """All that it reads outside its sum."""
    return [] if update.where is None else [Read(update.where), Read(update.plane)]


def finish_module(update: Update) -> str:
    """`finish_PLANE`: a step once its sum is known. Its ports are next, x and `mask_reads`."""
    ports = {read: f"read_{n}" for n, read in enumerate(mask_reads(update))}
    inputs = [f"input signed [{sum_bits(update) - 1}:0] x"]
    inputs += [f"input {CODE} {port}" for port in ports.values()]
    return _ending_in_f(f"finish_{update.plane}", inputs, [], update, ports)


def sum_bits(update: Update) -> int:
    """Room for each term at its largest, and for any code or difference of codes."""
    largest = sum(int(np.abs(t.contribution(_arguments(update, t))).max()) for t in update.terms)
    largest += abs(update.bias) + (4 * update.format.one << update.surplus_bits)
    if update.parameter is not None:
        largest += abs(update.parameter.weight) << update.parameter.bits
    return max(largest.bit_length(), CODE_BITS) + 1


def decoder_module(name: str, encoding: Encoding, allowed: Codes) -> str:
    """From a stored word to its code, and to whether that is one of those allowed."""
    codes = encoding.decode(np.arange(1 << encoding.bits))
    if encoding.spacing:
        line = f"{number(int(codes[0]))} + {number(encoding.spacing)} * $signed({{1'b0, word}})"
        code = f"word > {encoding.top} ? {number(NO_CODE)} : {line}"
    else:
        code = _table("word", [number(code) for code in codes.tolist()])
    member = is_one_of("word", np.flatnonzero(np.isin(codes, allowed)).tolist(), encoding.bits)
    return (
        f"module {name}(input [{encoding.bits - 1}:0] word, output {CODE} code, output allowed);\n"
        f"assign code = {code};\nassign allowed = {member};\nendmodule"
    )


def number(value: int, bits: int = CODE_BITS) -> str:
    return f"{bits}'sh{value % (1 << bits):x}"


def is_one_of(wire: str, members: Sequence[int], bits: int) -> str:
    """Whether the wire's low bits hold one of these distinct numbers, as a tree of choices."""
    if len(members) in (0, 1 << bits):
        return "1'b1" if members else "1'b0"
    half = 1 << bits - 1
    low = is_one_of(wire, [each for each in members if each < half], bits - 1)
    high = is_one_of(wire, [each - half for each in members if each >= half], bits - 1)
    return low if low == high else f"({wire}[{bits - 1}] ? {high} : {low})"


def _ending_in_f(
    name: str, inputs: list[str], lines: list[str], update: Update, ports: Mapping[Read, str]
) -> str:
    """A module that goes on from these lines, which give x, to the next code."""
    bits, result = sum_bits(update), "f"
    if update.where is not None:
        result = f"{ports[Read(update.where)]} > 0 ? f : {ports[Read(update.plane)]}"
    return "\n".join(
        [
            f"module {name}({', '.join([f'output {CODE} next', *inputs])});",
            *lines,
            f"wire signed [{bits - 1}:0] rounded = {_rounded(update, bits)};",
            f"wire {CODE} f;",
            *_output(update, bits),
            f"assign next = {result};",
            "endmodule",
        ]
    )


def _arguments(update: Update, term: Term) -> Codes:
    most = update.format.one * (2 if term.taken_from else 1)
    return np.arange(-most, most + 1)


def _term(update: Update, term: Term, argument: str, bits: int) -> str:
    if not isinstance(term.gain, Table):
        return f"{argument} * {number(term.gain, bits)}"
    arguments = _arguments(update, term)
    return _function(argument, arguments, term.contribution(arguments), bits)


def _rounded(update: Update, bits: int) -> str:
    dropped = update.surplus_bits
    if dropped == 0 or update.format.rounding == "floor":
        return f"x >>> {dropped}"
    rest, half = f"x[{dropped - 1}:0]", f"{dropped}'d{1 << dropped - 1}"
    tie_goes_up = "1'b1" if update.format.rounding == "half-up" else f"x[{dropped}]"
    up = f"{rest} > {half} || {rest} == {half} && {tie_goes_up}"
    return f"(x >>> {dropped}) + ({up} ? {number(1, bits)} : {number(0, bits)})"


def _output(update: Update, bits: int) -> list[str]:
    one, frac = update.format.one, update.format.signal_frac
    if update.output == "sign":
        return [f"assign f = x >= 0 ? {number(one)} : {number(-one)};"]
    if not isinstance(update.output, OutputFunction):
        return [f"assign f = {_clipped('rounded', -one, one, bits)};"]
    # The function is constant beyond its breakpoints, and x never gets beyond `limit`.
    function, limit = update.output.function, 1 << bits - 1 - update.surplus_bits
    ends = [int(end * one) for end in function.breakpoints] or [0]
    low, high = (min(max(end, -limit), limit - 1) for end in (ends[0] - 2, ends[-1] + 2))
    arguments = np.arange(low, high + 1)
    values = np.clip(function_codes(function, arguments, frac, frac), -one, one)
    return [
        f"wire signed [{bits - 1}:0] held = {_clipped('rounded', low, high, bits)};",
        f"assign f = {_function('held', arguments, values, CODE_BITS)};",
    ]


def _clipped(wire: str, low: int, high: int, bits: int) -> str:
    least, most = number(low, bits), number(high, bits)
    return f"{wire} < {least} ? {least} : {wire} > {most} ? {most} : {wire}"


def _function(wire: str, arguments: Codes, values: Codes, bits: int) -> str:
    """Consecutive arguments differ in their low bits, so those alone index the table."""
    size = 1 << (len(arguments) - 1).bit_length()
    padded = np.pad(values, (0, size - len(values)), "edge")
    return _table(wire, [number(v, bits) for v in np.roll(padded, arguments[0]).tolist()])


def _table(wire: str, entries: Sequence[str]) -> str:
    """`entries[wire]` as a tree of choices, for a number of entries that is a power of two."""
    half = len(entries) // 2
    if half == 0:
        return entries[0]
    low, high = _table(wire, entries[:half]), _table(wire, entries[half:])
    return low if low == high else f"({wire}[{half.bit_length() - 1}] ? {high} : {low})"
