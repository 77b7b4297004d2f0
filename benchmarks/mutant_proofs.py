"""For mutants.py: proves mutants equivalent at the ports, with the ABC inside Yosys."""

import re
from pathlib import Path
from typing import Any

from cnn_hdl.interface.encoding import NO_CODE
from cnn_hdl.interface.manifest import encodings_of
from cnn_hdl.tools import run_yosys
from cnn_sim.runner.monitor import VALID_OF

MUTANTS, SELECT, SELECT_BITS = "mutants.il", "mutant", 12
COUNTER = re.compile(r"-wire (\S+)_(?:plus|next) ")  # in a mutation, the counter that it upsets

_MITER = """
module miter(input [{select_bits}-1:0] {select}, {inputs}, output differs);
reg started = 0;
always @(posedge clk) started <= 1;
{body}
endmodule
"""
_TO_GATES = f"""
read_rtlil {MUTANTS}
read_verilog miter.v
hierarchy -top miter; proc; flatten; memory_map; opt_clean
setundef -zero -init; dffunmap; techmap
opt_expr -fine; opt_merge; opt_clean; aigmap; opt_clean -purge
write_blif miter.blif
"""
# Yosys starts ABC only to map some logic, so each script ends by handing this gate back.
_ABC = "read_verilog gate.v; techmap; abc -script proofs.abc"
_LATCH = re.compile(r"(?m)^\.latch (?P<next>\S+) (?P<copy>good|bad)\.(?P<name>\S+) .*")
_PROOF = "read_blif {0}.blif; strash; dprove -r -j -T 5; write_status {0}.status"


def proved_equivalent(
    manifest: dict[str, Any], mutations: dict[int, str], folder: Path
) -> set[int]:
    """Those that no inputs can tell from the design, after a reset from all-zero registers."""
    (folder / "miter.v").write_text(_miter(manifest))
    run_yosys(_TO_GATES, folder)
    miter = (folder / "miter.blif").read_text()
    proved = _never_differ({number: _selected(miter, number) for number in mutations}, folder)
    renumbered = {
        number: _sharing_all_but(counter[1], _selected(miter, number))
        for number, text in mutations.items()
        if number not in proved and (counter := COUNTER.search(text))
    }
    return proved | _never_differ(renumbered, folder)


def _never_differ(miters: dict[int, str], folder: Path) -> set[int]:
    for number, miter in miters.items():
        (folder / f"{number}.blif").write_text(miter)
    (folder / "gate.v").write_text("module gate(input a, b, output y); assign y = a & b; endmodule")
    proofs = [_PROOF.format(number) for number in miters]
    script = ["write_blif gate.blif", *proofs, "read_blif gate.blif; strash; map"]
    (folder / "proofs.abc").write_text("\n".join(script) + "\n")
    run_yosys(_ABC, folder)
    return {n for n in miters if (folder / f"{n}.status").read_text().startswith("snl_UNSAT")}


def _sharing_all_but(register: str, miter: str) -> str:
    """A counter may count through other values to the same end, which ABC cannot see past a FIFO.

    So the two copies share their other registers. That is sound, because the miter then also
    fires if they would ever put different values in one.
    """
    good = {latch["name"]: latch for latch in _LATCH.finditer(miter) if latch["copy"] == "good"}
    alarms = ["differs"]

    def share(latch: re.Match[str]) -> str:
        name = latch["name"]
        if latch["copy"] == "good" or name not in good or name.partition("[")[0] == register:
            return latch[0]
        alarms.append(f"splits.{name}")
        return (
            f".names good.{name} bad.{name}\n1 1\n"
            f".names {good[name]['next']} {latch['next']} {alarms[-1]}\n01 1\n10 1"
        )

    shared = _LATCH.sub(share, miter).replace(".outputs differs", ".outputs alarm")
    return shared.replace(
        "\n.end", f"\n.names {' '.join(alarms)} alarm\n{'0' * len(alarms)} 0\n.end"
    )


def _selected(miter: str, number: int) -> str:
    ties = "".join(
        f".names {SELECT}[{bit}]\n" + "1\n" * (number >> bit & 1) for bit in range(SELECT_BITS)
    )
    untied = re.sub(r"(?m)^\.inputs.*", lambda line: re.sub(rf" {SELECT}\S+", "", line[0]), miter)
    return untied.replace("\n.end", f"\n{ties}.end")


def _miter(manifest: dict[str, Any]) -> str:
    inputs, outputs = (
        {port["name"]: port["width"] for port in manifest["ports"] if port["direction"] == way}
        for way in ("input", "output")
    )
    pins, lines = {name: name for name in inputs} | {"rst": "rst || !started"}, []
    for copy, number in (("good", f"{SELECT_BITS}'d0"), ("bad", SELECT)):
        lines += [f"wire [{width - 1}:0] {copy}_{name};" for name, width in outputs.items()]
        own = pins | {SELECT: number} | {name: f"{copy}_{name}" for name in outputs}
        lines.append(
            f"{manifest['top']} {copy}({', '.join(f'.{p}({n})' for p, n in own.items())});"
        )
    if manifest["architecture"] == "array":
        differences = _differences_of_codes(manifest)
    else:
        matters = {name: f"good_{valid}" for name, valid in VALID_OF.items()}
        differences = [f"{matters.get(name, 1)} && good_{name} != bad_{name}" for name in outputs]
    lines.append(f"assign differs = started && ({' || '.join(differences)});")
    declared = ", ".join(f"input [{width - 1}:0] {name}" for name, width in inputs.items())
    return _MITER.format(
        select=SELECT, select_bits=SELECT_BITS, inputs=declared, body="\n".join(lines)
    )


def _differences_of_codes(manifest: dict[str, Any]) -> list[str]:
    """Several words may stand for one code."""
    encoding = encodings_of(manifest)["y"]
    bits, codes = encoding.bits, encoding.codes.tolist()
    codes += [NO_CODE] * ((1 << bits) - len(codes))

    def code(word: str) -> str:
        return "".join(f"{word} == {n} ? 16'd{c % (1 << 16)} : " for n, c in enumerate(codes)) + "0"

    words = (f"y_out[{col * bits} +: {bits}]" for col in range(manifest["width"]))
    return [f"({code('good_' + word)}) != ({code('bad_' + word)})" for word in words]
