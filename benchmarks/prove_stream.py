"""How long `dtcnn prove` takes for the step and the handshakes of a 1920x1080 stream."""

import sys

from measure import cpu_so_far, print_machine

from cnn_hdl import Stream
from cnn_hdl.proof import ProofTimeoutError, prove
from cnn_hdl.tools import tool_version
from cnn_model import Network, load_template


def outcome_of(stages: int) -> str:
    network = Network(load_template("diffuse"))
    stream = Stream(network, width=1920, height=1080, stages=stages, pixels="grey8")
    began = cpu_so_far()
    try:
        outcome = "proved" if prove(stream).proved else "REFUTED"
    except ProofTimeoutError:
        outcome = "unfinished"
    print(f"{stages:3} stages {outcome:10} {cpu_so_far() - began:5.1f} s of CPU", flush=True)
    return outcome


if __name__ == "__main__":
    print_machine()
    print(f"Yosys {tool_version('yosys')}")
    outcomes = [outcome_of(int(stages)) for stages in sys.argv[1:] or (1, 8, 16, 32)]
    sys.exit("REFUTED" in outcomes)
