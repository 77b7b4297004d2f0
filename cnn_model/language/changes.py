"""A template with some of its settings replaced, as flags and a network's options do it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from cnn_model.errors import InputError
from cnn_model.language.layers import unknown_layer
from cnn_model.language.template import Template, layers_of, result_layer
from cnn_model.language.values import Matrix


def in_every_layer(template: Template, **settings: Any) -> Template:
    """And at the top, which holds the layers' defaults."""
    layers = {name: replace(layer, **settings) for name, layer in template.layers.items()}
    return replace(template, **settings, layers=layers)


def in_layer(template: Template, name: str, **settings: Any) -> Template:
    layers = layers_of(template)
    if name not in layers:
        raise InputError(unknown_layer(name, list(layers)))
    if not template.layers:
        return replace(template, **settings)
    return replace(template, layers=layers | {name: replace(layers[name], **settings)})


def in_result_layer(template: Template, **settings: Any) -> Template:
    return in_layer(template, result_layer(template).name, **settings)


def starting_from(template: Template, starts: Any) -> Template:
    """`starts` is one start for every layer, or a dict by the layer's name."""
    if not isinstance(starts, Mapping):
        return in_every_layer(template, initial=starts)
    for name, start in starts.items():
        template = in_layer(template, str(name), initial=start)
    return template


def showing(template: Template, name: Any) -> Template:
    """With another layer as the result. A rule is a claim about the old one, and so it goes."""
    if not template.layers:
        raise InputError(f"{template.name!r} has only one layer, so there is no {name!r} to choose")
    changed = replace(template, result=name)
    is_another = changed.result != result_layer(template).name
    return replace(changed, rule=None) if is_another else template


def with_second_picture(template: Template) -> Template:
    """If no layer starts from it yet, those that start from the input do, or else the result."""
    starts = {name: layer.initial for name, layer in layers_of(template).items()}
    if "second" in starts.values():
        return template
    names = [name for name, start in starts.items() if start == "input"]
    return starting_from(template, dict.fromkeys(names or [result_layer(template).name], "second"))


def with_bias_map(template: Template) -> Template:
    """If no layer has a weight for the map yet, the result's is 1."""
    if any(layer.bias_map for layer in layers_of(template).values()):
        return template
    return in_result_layer(template, bias_map=1)


def turned(template: Template, turns: int) -> Template:
    """With every matrix turned clockwise, by so many quarters."""

    def turn(matrix: Matrix) -> Matrix:
        for _ in range(turns % 4):
            matrix = tuple(zip(*reversed(matrix), strict=True))
        return matrix

    for name, layer in layers_of(template).items() if turns % 4 else ():
        matrices: dict[str, Any] = {"A": turn(layer.A), "B": turn(layer.B)}
        if layer.sources:
            matrices["sources"] = {source: turn(each) for source, each in layer.sources.items()}
        template = in_layer(template, name, **matrices)
    return template


def without_maps(template: Template) -> Template:
    """With neither a bias map nor a mask."""
    return replace(in_every_layer(template, bias_map=0), mask=False)


def taking(template: Template, *, second: bool, bias_map: bool, mask: bool) -> Template:
    """The template, changed no more than it must be to take these pictures."""
    if second:
        template = with_second_picture(template)
    if bias_map:
        template = with_bias_map(template)
    return replace(template, mask=True) if mask and not template.mask else template
