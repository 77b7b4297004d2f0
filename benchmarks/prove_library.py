"""How long `dtcnn prove` takes for the library's templates and programs, and for dense weights.

With no argument it proves arrays. With `steps`, it proves the steps of frame engines.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from measure import print_machine
from prove_stream import cpu_seconds

from cnn_hdl import Array, Frame
from cnn_hdl.designs.design import Design
from cnn_hdl.proof import ProofTimeoutError, prove, telling_size
from cnn_hdl.tools import tool_version
from cnn_model import Network, load_program, load_template
from cnn_model.templates.catalogue import program_names, template_names

TARGET = 30  # seconds of CPU for each
LIMIT = 120  # by the clock, which a busy machine needs
DENSE = Path(__file__).parent / "weights" / "dense-5x5.toml"


def networks() -> Iterator[tuple[str, Network, bool]]:
    for name in template_names():
        yield name, Network(load_template(name)), False
    yield "life --fuse", Network(load_template("life")), True
    yield DENSE.stem, Network(load_template(DENSE)), False


def arrays() -> Iterator[tuple[str, Design]]:
    for label, network, fuse in networks():
        width, height = telling_size(network, fuse=fuse)
        yield label, Array(network, width=width, height=height, fuse=fuse)


def frames() -> Iterator[tuple[str, Design]]:
    for label, network, fuse in networks():
        yield label, Frame(network, width=640, height=480, fuse=fuse)
    for name in program_names():
        yield name, Frame(load_program(name), width=640, height=480)


def meets_the_target(label: str, design: Design) -> bool:
    began = cpu_seconds()
    try:
        outcome = "proved" if prove(design, timeout=LIMIT).proved else "REFUTED"
    except ProofTimeoutError:
        outcome = "unfinished"
    taken = cpu_seconds() - began
    print(f"{label:22} {outcome:10} {taken:5.1f} s of CPU", flush=True)
    return outcome == "proved" and taken <= TARGET


if __name__ == "__main__":
    if sys.argv[1:] not in ([], ["steps"]):
        sys.exit(__doc__)
    print_machine()
    print(f"Yosys {tool_version('yosys')}")
    results = [meets_the_target(*each) for each in (frames() if sys.argv[1:] else arrays())]
    print(f"{sum(results)} of {len(results)} proved within {TARGET} s")
    sys.exit(not all(results))
