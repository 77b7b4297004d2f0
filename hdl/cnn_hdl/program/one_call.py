"""A network as a program of one call, which is how the universal machine takes it."""

import keyword
from dataclasses import asdict

from cnn_hdl.interface.runs import Request
from cnn_hdl.logic.names import identifier
from cnn_model import Network, Program
from cnn_model.network import system_of
from cnn_model.running.start import Pictures

_KEYWORDS = {"second": "initial", "bias_map": "bias_map", "mask": "mask"}


def length_of_the_call(network: Network, steps: int | None) -> int | None:
    """With none given, it is the template's, or a rule's one generation, or None: it settles."""
    template = network.template
    if steps is not None:
        return steps
    return template.steps or (None if template.rule is None else template.steps_per_generation)


def as_program(network: Network, steps: int | None = None) -> Program:
    template, inputs = network.template, system_of(network).inputs
    if not template.steps:  # the call of one that has a length need not repeat it
        steps = length_of_the_call(network, steps)
    arguments = ["input", *(f"{_KEYWORDS[each.name]}={each.name}" for each in inputs[1:])]
    arguments += [] if steps is None else [f"steps={steps}"]
    name = identifier(template.name)
    if keyword.iskeyword(name) or name in ("input", "result", "range", *_KEYWORDS):
        name = "template"
    return Program(
        f"result = {name}({', '.join(arguments)})",
        inputs={each.name: "binary" if each.binary else "grey" for each in inputs},
        templates={name: template},
        name=template.name,
        **asdict(network.format),
    )


def as_program_request(request: Request) -> Request:
    """A network's further pictures, as that program's inputs. The length is left to the program."""
    boards = request.for_a_network().boards()
    return Request(Pictures(boards.pop("input", None)), boards, None, None)
