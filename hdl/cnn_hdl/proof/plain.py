"""The formula in plain signed Verilog. It uses nothing from the analysis or from the datapath."""

from collections.abc import Sequence

import numpy as np

from cnn_hdl.interface.encoding import NO_CODE, Encoding
from cnn_model.arithmetic.quantised import Quantised, Tap
from cnn_model.fixed import Codes

CODE_BITS = 16
CODE = f"signed [{CODE_BITS - 1}:0]"


def step_module(q: Quantised) -> str:
    """`plain_step`, whose ports are y', y, u, and then the neighbour of each tap in turn."""
    frac, weight_frac = q.format.signal_frac, q.format.weight_frac
    # Room for each term at its largest, and for any code or difference of codes.
    largest = sum(int(np.abs(q.contribution(tap, _arguments(q, tap))).max()) for tap in q.taps)
    largest += abs(q.bias) + (4 << frac + q.surplus_bits)
    bits = max(largest.bit_length(), CODE_BITS) + 1
    wire = f"wire signed [{bits - 1}:0]"
    ports = ", ".join(["y", "u", *(f"neighbour_{n}" for n in range(len(q.taps)))])
    lines = [f"module plain_step(output {CODE} next_y, input {CODE} {ports});"]
    for n, tap in enumerate(q.taps):
        argument = f"{tap.plane} - neighbour_{n}" if tap.of_difference else f"neighbour_{n}"
        lines.append(f"{wire} argument_{n} = {argument};")
        lines.append(f"{wire} term_{n} = {_term(q, tap, f'argument_{n}', bits)};")
    terms = [f"term_{n}" for n in range(len(q.taps))]
    lines += [
        f"{wire} s = {' + '.join([*terms, number(q.bias, bits)])};",
        f"{wire} centre = y <<< {weight_frac};",
        f"{wire} x = (centre <<< {q.time_shift}) + s - centre;",
        f"{wire} rounded = {_rounded(q, bits)};",
        *_output(q, bits),
        "endmodule",
    ]
    return "\n".join(lines)


def decoder_module(name: str, encoding: Encoding, allowed: Codes) -> str:
    """From a stored word to its code, and to whether that is one of those allowed."""
    codes = encoding.decode(np.arange(1 << encoding.bits))
    if encoding.stride:
        line = f"{number(int(codes[0]))} + {number(encoding.stride)} * $signed({{1'b0, word}})"
        code = f"word > {encoding.top} ? {number(NO_CODE)} : {line}"
    else:
        code = _table("word", [number(code) for code in codes.tolist()])
    members = ["1'b1" if member else "1'b0" for member in np.isin(codes, allowed)]
    return (
        f"module {name}(input [{encoding.bits - 1}:0] word, output {CODE} code, output allowed);\n"
        f"assign code = {code};\nassign allowed = {_table('word', members)};\nendmodule"
    )


def number(value: int, bits: int = CODE_BITS) -> str:
    return f"{bits}'sh{value % (1 << bits):x}"


def _arguments(q: Quantised, tap: Tap) -> Codes:
    most = q.format.one * (2 if tap.of_difference else 1)
    return np.arange(-most, most + 1)


def _term(q: Quantised, tap: Tap, argument: str, bits: int) -> str:
    if tap.function is None:
        return f"{argument} * {number(tap.weight, bits)}"
    arguments = _arguments(q, tap)
    return _function(argument, arguments, q.contribution(tap, arguments), bits)


def _rounded(q: Quantised, bits: int) -> str:
    dropped = q.surplus_bits
    if dropped == 0 or q.format.rounding == "floor":
        return f"x >>> {dropped}"
    rest, half = f"x[{dropped - 1}:0]", f"{dropped}'d{1 << dropped - 1}"
    tie_goes_up = "1'b1" if q.format.rounding == "half-up" else f"x[{dropped}]"
    up = f"{rest} > {half} || {rest} == {half} && {tie_goes_up}"
    return f"(x >>> {dropped}) + ({up} ? {number(1, bits)} : {number(0, bits)})"


def _output(q: Quantised, bits: int) -> list[str]:
    one, frac = q.format.one, q.format.signal_frac
    if q.template.output == "sign":
        return [f"assign next_y = x >= 0 ? {number(one)} : {number(-one)};"]
    if q.template.output == "saturate":
        return [f"assign next_y = {_clipped('rounded', -one, one, bits)};"]
    # The function is constant beyond its breakpoints, and x never gets beyond `limit`.
    function, limit = q.template.functions[q.template.output], 1 << bits - 1 - q.surplus_bits
    ends = [int(end * one) for end in function.breakpoints] or [0]
    low, high = (min(max(end, -limit), limit - 1) for end in (ends[0] - 2, ends[-1] + 2))
    arguments = np.arange(low, high + 1)
    values = np.clip(function.codes(arguments, frac, frac), -one, one)
    return [
        f"wire signed [{bits - 1}:0] held = {_clipped('rounded', low, high, bits)};",
        f"assign next_y = {_function('held', arguments, values, CODE_BITS)};",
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
