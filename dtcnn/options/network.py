"""The flags that choose a template or a program, and change its settings."""

import warnings
from dataclasses import dataclass

import click

from cnn_model import (
    Board,
    InputError,
    Network,
    Program,
    Template,
    check,
    load_template,
)
from cnn_model.errors import SettingWarning, warn
from cnn_model.fixed import ROUNDINGS, WEIGHT_ROUNDINGS
from cnn_model.language.changes import starting_from, taking
from cnn_model.language.values import OUTPUTS
from cnn_model.programs.catalogue import changed
from cnn_model.programs.files import parse_program
from cnn_model.programs.program import network_of, template_calls
from cnn_model.templates.toml_reader import IsProgram
from dtcnn.options.common import group
from dtcnn.options.programs import named_values, refuse_template_flags


@dataclass(frozen=True)
class NetworkFlags:
    template: str
    signal_frac: int | None
    weight_frac: int | None
    rounding: str
    weight_rounding: str
    time_step: str | None
    steps_per_generation: int | None
    bias: str | None
    output_function: str | None
    start: tuple[str, ...]
    layer: str | None
    boundary: str | None = None
    initial: str | None = None
    bias_map: str | None = None
    mask: str | None = None
    parameters: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()

    def subject(self, board: Board | None = None, *, force: bool = True) -> Network | Program:
        """A flag overrides the pattern file, which overrides the template or the program."""
        try:
            return self._network(board, force)
        except IsProgram as found:
            text, path = found.text, found.path
        return self._program(parse_program(text, path), board, force)

    def network(self, board: Board | None = None, *, force: bool = True) -> Network:
        """For a command that cannot take a program."""
        try:
            return self._network(board, force)
        except IsProgram:
            raise InputError(
                f"{self.template} is a program, and this command works on one template; give it "
                f"one of those that `dtcnn show {self.template}` names"
            ) from None

    def _program(self, program: Program, board: Board | None, force: bool) -> Program:
        refuse_template_flags(program.name, vars(self))
        from_file = board.boundary if board else None
        program = changed(
            program,
            parameters=named_values(self.parameters, "--set", "NAME=VALUE"),
            boundary=from_file if self.boundary is None else self.boundary,
            signal_frac=self.signal_frac,
            weight_frac=self.weight_frac,
            rounding=self.rounding,
            weight_rounding=self.weight_rounding,
        )
        for call in template_calls(program):
            if not force and call.template.rule is not None:
                _require_rule(network_of(program, call))
        return program

    def _network(self, board: Board | None, force: bool) -> Network:
        from_file = board.boundary if board else None
        template = self._template(board)
        for flag, given, mend in (
            ("--set", self.parameters, "change its z with --bias"),
            ("--input", self.inputs, "give it pictures with --initial, --bias-map and --mask"),
        ):
            if given:
                raise InputError(
                    f"{flag} suits only a program, and {template.name!r} is a template; {mend}"
                )
        for start in self.start:
            layer, _, value = start.rpartition("=")
            template = starting_from(template, {layer: value} if layer else value)
        second, bias_map, mask = (f is not None for f in (self.initial, self.bias_map, self.mask))
        network = Network(
            taking(template, second=second, bias_map=bias_map, mask=mask),
            boundary=from_file if self.boundary is None else self.boundary,
            signal_frac=self.signal_frac,
            weight_frac=self.weight_frac,
            rounding=self.rounding,
            weight_rounding=self.weight_rounding,
            time_step=self.time_step,
            steps_per_generation=self.steps_per_generation,
            bias=self.bias,
            output_function=self.output_function,
            layer=self.layer,
        )
        if not force and network.template.rule is not None:
            _require_rule(network)
        return network

    def _template(self, board: Board | None) -> Template:
        if self.template == "auto":
            if board is None:
                raise InputError(
                    "auto takes the rule from an INPUT file; here, give the rule itself"
                )
            if board.rule is None:
                warn("the input names no rule, so auto takes Life, B3/S23")
            return load_template(board.rule or "life")
        with warnings.catch_warnings(record=True) as caught:
            template = load_template(self.template)
        chosen = self._chosen_options()
        for message in (each.message for each in caught):
            mends = message.option.split() if isinstance(message, SettingWarning) else []
            if chosen.isdisjoint(mends):  # a flag for the setting silences its warning
                warnings.warn(message, stacklevel=1)
        return template

    def _chosen_options(self) -> set[str]:
        chosen = {name for name, value in vars(self).items() if value not in (None, (), "nearest")}
        if self.start:
            chosen.add("initial")
        # The length is no flag of this group. A command that takes none has none to miss.
        context = click.get_current_context(silent=True)
        flags = context.params if context else {}
        lengths = [flags.get(name) for name in ("steps", "generations", "stages")]
        if "steps" not in flags or any(length is not None for length in lengths):
            chosen.add("steps")
        return chosen


def _require_rule(network: Network) -> None:
    verdict = check(network)
    if verdict.counter_example is not None:
        raise InputError(
            f"at {network.format}, {network.template.name} {verdict.summary}. See "
            "`dtcnn check --search` for formats that work, or add --force"
        )


_arithmetic_flags = (
    click.option(
        "--signal-frac",
        metavar="F",
        type=int,
        help="Fraction bits of u and y.  [default: the template's, else 7]",
    ),
    click.option(
        "--weight-frac",
        metavar="C",
        type=int,
        help="Fraction bits of constants.  [default: the template's, else 8]",
    ),
    click.option(
        "--rounding",
        type=click.Choice(ROUNDINGS),
        default="nearest",
        show_default=True,
        help="How x is rounded to F bits.",
    ),
    click.option(
        "--weight-rounding",
        type=click.Choice(WEIGHT_ROUNDINGS),
        default="nearest",
        show_default=True,
        help="How weights are rounded to C bits. balanced keeps each matrix's sum.",
    ),
    click.option("--time-step", metavar="H", help="1, 0.5, 0.25, ..., in place of the template's."),
    click.option(
        "--steps-per-generation", metavar="N", type=int, help="In place of the template's."
    ),
    click.option("--bias", metavar="Z", help="In place of the template's z."),
    click.option(
        "--output-function", type=click.Choice(OUTPUTS), help="In place of the template's output."
    ),
    click.option(
        "--start",
        metavar="[LAYER=]input|second|NUMBER",
        multiple=True,
        help="Where y starts, in one layer or in all. Repeat it for more layers.",
    ),
    click.option("--layer", metavar="NAME", help="The layer that is the result."),
)
network_flags = group(
    "network_flags",
    NetworkFlags,
    click.argument("template"),
    click.option(
        "--boundary",
        metavar="dead|wrap|zero-flux|NUMBER",
        help="What lies beyond the edges.  [default: the pattern's, else the template's]",
    ),
    *_arithmetic_flags,
    click.option("--initial", metavar="FILE", help="Start y from this second picture."),
    click.option("--bias-map", metavar="FILE", help="Add this picture to each cell's sum."),
    click.option("--mask", metavar="FILE", help="Change only the cells that are black in this."),
    click.option(
        "--set",
        "parameters",
        metavar="NAME=VALUE",
        multiple=True,
        help="Change a parameter of a program. Repeat it for more.",
    ),
    click.option(
        "--input",
        "inputs",
        metavar="NAME=FILE",
        multiple=True,
        help="A further picture that a program takes. Repeat it for more.",
    ),
)
# For a command that sets the boundary and the pictures itself.
template_flags = group(
    "network_flags", NetworkFlags, click.argument("template"), *_arithmetic_flags
)
