"""Does rounding the weights change what a matrix does to a flat picture?

Each weight is off by at most half a code, but equal weights are off the same way. That matters
where the sum is delicate: near 1 in A, which every step applies again, and at 0 elsewhere.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from cnn_model.arithmetic.weights import weight_codes
from cnn_model.fixed import WEIGHT_FRACS, Format
from cnn_model.language.layers import Coupling, Layer
from cnn_model.language.template import Template, layers_of
from cnn_model.language.values import Matrix, parts_of


def changed_sums(template: Template, format: Format) -> Iterator[str]:
    """Describe each matrix that does something else at this format."""
    for layer in layers_of(template).values():
        for coupling in layer.couplings:
            if not (error := _rounding_error(coupling.matrix, format)):
                continue
            exact = sum(_weights(coupling.matrix), Fraction(0))
            if coupling.source == layer.name:
                effect = _effect_on_feedback(layer, coupling, exact, error)
            elif exact == 0 and template.input == "grey":
                effect = "it no longer ignores a flat picture"
            else:
                effect = None
            if effect:
                of_layer = f" in the layer {layer.name!r}" if template.layers else ""
                yield (
                    f"the weights of {coupling.key}{of_layer} add up to {float(exact):.4g}, but to "
                    f"{_apart(exact + error, exact)} at C = {format.weight_frac}, so {effect}"
                )


def keeps_sums(template: Template, format: Format) -> bool:
    return not any(changed_sums(template, format))


def mend_for_sums(template: Template, format: Format) -> str:
    """The flags that keep every sum. Balanced rounding at the largest C always does."""

    def least_bits(rounding: str) -> int | None:
        bits = WEIGHT_FRACS[format.weight_frac :]
        formats = (replace(format, weight_frac=c, weight_rounding=rounding) for c in bits)
        return next((each.weight_frac for each in formats if keeps_sums(template, each)), None)

    more, balanced = least_bits(format.weight_rounding), least_bits("balanced")
    mends = [] if more is None else [f"--weight-frac {more}"]
    if balanced == format.weight_frac:
        mends.insert(0, "--weight-rounding balanced")
    elif balanced != more:
        mends.insert(0, f"--weight-rounding balanced --weight-frac {balanced}")
    return ", or ".join(mends)


def _rounding_error(matrix: Matrix, format: Format) -> Fraction:
    """Of the sum. It counts as none if it moves no flat picture by half a signal code."""
    scale, weights = 1 << format.weight_frac, _weights(matrix)
    if not any(scale % weight.denominator for weight in weights):
        return Fraction(0)
    codes = (part for *_, part in parts_of(weight_codes(matrix, format)) if isinstance(part, int))
    error = Fraction(sum(codes), scale) - sum(weights)
    return error if 2 * abs(error) * format.one >= 1 else Fraction(0)


def _effect_on_feedback(
    layer: Layer, feedback: Coupling, exact: Fraction, error: Fraction
) -> str | None:
    """A flat picture fades at the rate 1 - sum, and grows if that is negative."""
    if layer.output != "saturate" or 2 * abs(error) < abs(1 - exact):
        return None
    if _bias_prevails(layer, feedback, abs(1 - exact) + abs(error)):
        return None
    meant, got = _course(exact), _course(exact + error)
    if meant == got:
        return f"a flat picture {got}s at another rate"
    return f"a flat picture {got}s where it should {meant}"


def _bias_prevails(layer: Layer, feedback: Coupling, rate: Fraction) -> bool:
    """Whether z drives a flat picture into saturation, whatever else the layer reads."""
    if any(isinstance(part, str) for each in layer.couplings for *_, part in parts_of(each.matrix)):
        return False
    others = (each.matrix for each in layer.couplings if each.key != feedback.key)
    pull = sum(abs(weight) for matrix in others for weight in _weights(matrix))
    return abs(layer.z) > rate + pull + abs(layer.bias_map)


def _course(gain: Fraction) -> str:
    return "fade" if gain < 1 else "grow" if gain > 1 else "stay"


def _weights(matrix: Matrix) -> list[Fraction]:
    return [part for *_, part in parts_of(matrix) if not isinstance(part, str)]


def _apart(value: Fraction, other: Fraction) -> str:
    """With enough digits to tell it from the other."""
    short = f"{float(value):.4g}"
    return short if short != f"{float(other):.4g}" else f"{float(value):.7g}"
