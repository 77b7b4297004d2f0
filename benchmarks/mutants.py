"""How many of Yosys's mutants does the bench catch with its built-in stimulus?

mutants.py [--seed N] [--mutants N] [DESIGN ...]
"""

import argparse
import re
import tempfile
from pathlib import Path

from cocotb_tools.runner import Runner, get_runner
from measure import print_machine
from mutant_miter import MUTANTS, SELECT, SELECT_BITS, UNMUTATED
from mutant_proofs import Prover

from cnn_hdl import Array, Design, Frame, Stream
from cnn_hdl.designs.design import manifest_of
from cnn_hdl.interface.runs import Request
from cnn_hdl.tools import run_yosys
from cnn_model import Network, load_template
from cnn_model.running.start import Pictures
from cnn_sim.other_settings import with_other_settings
from cnn_sim.runner import harness
from cnn_sim.runner.job import JOB, save
from cnn_sim.verification import job_for

LIFE = Network(load_template("life"), boundary="wrap")
DIFFUSE = Network(load_template("diffuse"))
DESIGNS = {
    "life": Array(LIFE, width=4, height=4),
    "life-fused": Array(LIFE, width=4, height=4, fuse=True),
    "diffuse": Stream(DIFFUSE, width=6, height=5),
    "life-frame": Frame(LIFE, width=8, height=6, stages=2, lanes=2, fuse=True),
    "programmable": Stream(DIFFUSE, width=6, height=5, programmable=True, resizable=True),
}

# Flat, so that a mutant is a fault in one cell. A memory's own ports cannot take a select input.
# A $pmux with two selects high means one thing to a simulator and another to a proof: none stays.
_LIST = """
read_verilog {files}
hierarchy -top {top}; proc -norom
setattr -mod -unset keep_hierarchy; setattr -unset keep_hierarchy
flatten -noscopeinfo; hierarchy -top {top}
memory_collect; opt -nodffe -nosdff; wreduce; setundef -zero; opt_clean
mutate -list {count} -seed {seed} -ctrl {select} {bits} 1 -o mutations.ys t:$mem* %n
script mutations.ys
pmuxtree
write_rtlil {mutants}
delete -input w:{select}
write_verilog -noattr mutants.v
"""
_EARLY_NS, _WHOLE_NS = {"array": 15_000, "stream": 75_000, "frame": 100_000}, 10**9
_CONTROLS = 6  # caught mutants that go through the proofs, and must fail them
_REGISTER = re.compile(r"(?m)^ *reg (?:\[\d+:\d+\] )?(\S+) *(?:\[(\d+):(\d+)\])?;")


def mutate(design: Design, count: int, seed: int, folder: Path) -> dict[int, str]:
    """Write one netlist with every mutant behind a select input, and describe each by number."""
    files = " ".join(path.name for path in design.write(folder))
    names = {"top": design.top, "select": SELECT, "bits": SELECT_BITS, "mutants": MUTANTS}
    run_yosys(_LIST.format(files=files, count=count, seed=seed, **names), folder)
    lines = (folder / "mutations.ys").read_text().splitlines()
    return {number: line[line.index("-mode ") :] for number, line in enumerate(lines, 1)}


def with_scrambling(netlist: str) -> str:
    """Choosing a mutant fills all state with noise, so that none inherits a good start."""
    words = [
        f"{name} {index}"
        for name, first, last in _REGISTER.findall(netlist)
        for index in ([f"[{n}]" for n in range(max(int(first), int(last)) + 1)] if first else [""])
    ]
    noise = "".join(f"{word} = {{$random, $random}};\n" for word in words)
    chooser = f"integer chosen;\nassign {SELECT} = chosen;\nalways @(chosen) begin\n{noise}end\n"
    return netlist.replace("endmodule", chooser + "endmodule")


def compile_bench(design: Design, folder: Path) -> Runner:
    manifest, netlist, top = manifest_of(design), folder / "scrambled.v", folder / "harness.v"
    netlist.write_text(with_scrambling((folder / "mutants.v").read_text()))
    top.write_text(harness.harnesses(manifest)[-1])
    built_in_pictures = Request(Pictures(None), None, None, None)
    job = job_for(design, manifest, built_in_pictures, keep_frames=False)
    save(with_other_settings(job, design.network), folder / JOB)
    runner = get_runner("icarus")
    runner.build(
        sources=[netlist, top], hdl_toplevel=harness.TOP, build_dir=folder, timescale=("1ns", "1ps")
    )
    return runner


def verdicts(runner: Runner, numbers: list[int], limit_ns: int, folder: Path) -> dict[int, str]:
    """Each is "caught", "passed", or "cut" at the limit. A crash is an error, and never a catch."""
    for old in folder.glob("verdict*"):
        old.unlink()
    save((numbers, limit_ns), folder / "to_run.pickle")
    log = folder / f"icarus{limit_ns}.log"
    runner.test("mutant_bench", harness.TOP, seed=0, build_dir=folder, log_file=log)
    return {number: (folder / f"verdict{number}").read_text() for number in numbers}


def measure(name: str, count: int, seed: int, folder: Path) -> None:
    """Most mutants fail early. The others get a quick proof, the whole bench, and a long proof."""
    design = DESIGNS[name]
    mutations = mutate(design, count, seed, folder)
    runner = compile_bench(design, folder)
    early = verdicts(runner, list(mutations), _EARLY_NS[design.architecture], folder)
    late = {number for number, verdict in early.items() if verdict != "caught"}
    # The proof knows only one clock, so it cannot speak for a mutant of the clock.
    provable = {number for number, text in mutations.items() if "-port CLK" not in text}
    prover = Prover(manifest_of(design), folder)
    for number in sorted(provable - late)[:_CONTROLS]:
        assert not prover.proves(number, set()), f"{number} was caught, and also proved equivalent"
    equivalent = set(filter(prover.is_plainly_equivalent, sorted(provable & late)))
    final = verdicts(runner, [*sorted(late - equivalent), UNMUTATED], _WHOLE_NS, folder)
    assert final.pop(UNMUTATED) == "passed", "the unmutated design did not pass"
    passed = {number for number, verdict in final.items() if verdict != "caught"}
    equivalent |= set(filter(prover.is_equivalent, sorted(provable & passed)))
    survivors = sorted(passed - equivalent)
    counted = len(mutations) - len(equivalent)
    caught = counted - len(survivors)
    print(
        f"{name} at {design.width}x{design.height}: {len(mutations)} mutants, {len(equivalent)} "
        f"proved equivalent, {caught} of {counted} caught ({caught / counted:.1%})"
    )
    for number in survivors:
        print(f"  survivor {number}: {mutations[number]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", default=list(DESIGNS), help=", ".join(DESIGNS))
    parser.add_argument("--mutants", type=int, default=250)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a new folder for the netlists and the logs")
    options = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.designs:
            folder = Path(options.keep or scratch, name).absolute()
            folder.mkdir(parents=True)
            measure(name, options.mutants, options.seed, folder)


if __name__ == "__main__":
    main()
