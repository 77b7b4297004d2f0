"""Which of the library's templates `dtcnn prove` finishes in a minute."""

import sys
import time

from measure import print_machine

from cnn_hdl import Array
from cnn_hdl.proof import ProofTimeoutError, prove, telling_size
from cnn_hdl.tools import tool_version
from cnn_model import Network, load_template
from cnn_model.templates.catalogue import template_names

LIMIT = 60


def outcome_of(name: str, fuse: bool) -> str:
    network = Network(load_template(name))
    width, height = telling_size(network, fuse=fuse)
    began = time.perf_counter()
    try:
        proof = prove(Array(network, width=width, height=height, fuse=fuse), timeout=LIMIT)
        outcome = "proved" if proof.proved else "REFUTED"
    except ProofTimeoutError:
        outcome = "unfinished"
    label = name + " --fuse" * fuse
    print(f"{label:22} {outcome:10} {time.perf_counter() - began:5.1f} s", flush=True)
    return outcome


if __name__ == "__main__":
    print_machine()
    print(f"Yosys {tool_version('yosys')}")
    outcomes = [outcome_of(name, fuse=False) for name in template_names()]
    print(f"{outcomes.count('proved')} of {len(outcomes)} templates proved")
    sys.exit("REFUTED" in [*outcomes, outcome_of("life", fuse=True)])
