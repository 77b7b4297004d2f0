"""What reads what in a template, from which follow the settings that a `.tem` file leaves out."""

from cnn_model.language.template import Template, layers_of, result_layer
from cnn_model.language.values import parts_of

INPUT = None  # in place of a layer's name, as in a Coupling


def likely_result(template: Template) -> str:
    """The last layer that no other reads, else the last that reads the input, else the last.

    Simply the last would often be a helper, such as a layer that delays another.
    """
    read = _planes_read(template)
    inner = {plane for layer, planes in read.items() for plane in planes - {layer}}
    ends = [layer for layer in read if layer not in inner]
    return (ends or [layer for layer in read if INPUT in read[layer]] or list(read))[-1]


def input_reaches_result(template: Template) -> bool:
    """Through some B, and whichever layers lie between."""
    read = _planes_read(template)
    reached: set[str | None] = {result_layer(template).name}
    for _ in read:
        reached = reached.union(*(planes for layer, planes in read.items() if layer in reached))
    return INPUT in reached


def reads_input(template: Template) -> bool:
    return any(INPUT in planes for planes in _planes_read(template).values())


def reads_state(template: Template) -> bool:
    return any(planes - {INPUT} for planes in _planes_read(template).values())


def reads_neighbours(template: Template) -> bool:
    return any(
        down or right
        for layer in layers_of(template).values()
        for coupling in layer.couplings
        for down, right, _ in parts_of(coupling.matrix)
    )


def _planes_read(template: Template) -> dict[str, set[str | None]]:
    read: dict[str, set[str | None]] = {}
    for name, layer in layers_of(template).items():
        planes = read[name] = set()
        for _, source, matrix in layer.couplings:
            for _, _, part in parts_of(matrix):
                planes.add(source)
                if isinstance(part, str) and template.functions[part].from_output:
                    planes.add(name)
    return read
