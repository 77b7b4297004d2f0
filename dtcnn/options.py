"""Flags that several commands share. Each group reaches a command as one object."""

import functools
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import click

from cnn_model import (
    Board,
    InputError,
    Network,
    Program,
    Template,
    check,
    load_template,
    random_board,
    read_board,
)
from cnn_model.errors import SettingWarning, warn
from cnn_model.files.reading import read_map
from cnn_model.fixed import ROUNDINGS, WEIGHT_ROUNDINGS
from cnn_model.language.changes import starting_from, taking
from cnn_model.language.values import OUTPUTS
from cnn_model.network import system_of
from cnn_model.programs.catalogue import changed
from cnn_model.programs.files import parse_program
from cnn_model.programs.program import network_of, template_calls
from cnn_model.random_boards import RNGS
from cnn_model.running.start import CALLED, MISSING, Pictures
from cnn_model.templates.places import place_of_map
from cnn_model.templates.toml_reader import IsProgram
from dtcnn.program_flags import named_values, refuse_template_flags

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]
Size = tuple[int, int]


class Pair(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """Two whole numbers, such as 64x48 or 3,5."""

    def __init__(self, name: str, separators: str, example: str) -> None:
        self.name, self._example = name, example
        self._pattern = re.compile(rf"\s*([0-9]{{1,18}})\s*[{separators}]\s*([0-9]{{1,18}})\s*")

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Size:
        if not (match := self._pattern.fullmatch(value)):
            self.fail(f"{value!r} is not {self.name}, such as {self._example}.", param, ctx)
        return int(match[1]), int(match[2])


SIZE = Pair("WxH", "xX\N{MULTIPLICATION SIGN}", "64x48")
json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
force_flag = click.option(
    "--force", is_flag=True, help="Go on at a format where the template breaks its own rule."
)
overwrite_flag = click.option(
    "--overwrite",
    is_flag=True,
    help="Replace files in DIR that are your own, edited, or part of another design.",
)
rng_flag = click.option(
    "--rng",
    type=click.Choice(RNGS),
    default="numpy",
    show_default=True,
    help="Whose random board: NumPy's default_rng, or R's set.seed and sample.",
)


def group(name: str, kind: type, *flags: Decorator) -> Decorator:
    """Add the flags to a command, and pass them to it as the dataclass `kind`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gather(**given: Any) -> Any:
            own = {
                field.name: given.pop(field.name) for field in fields(kind) if field.name in given
            }
            return command(**given, **{name: kind(**own)})

        decorated: Command = gather
        for flag in reversed(flags):
            decorated = flag(decorated)
        return decorated

    return decorate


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


@dataclass(frozen=True)
class PictureFlags:
    picture: str | None
    size: Size | None
    at: Size | None
    random: float | None
    seed: int
    rng: str

    @property
    def given(self) -> bool:
        return self.picture is not None or self.random is not None

    def board(self) -> Board:
        if not self.given or (self.picture is not None and self.random is not None):
            raise InputError("give either an INPUT file or --random DENSITY")
        if self.random is None:
            return read_board(str(self.picture), size=self.size, at=self.at)
        if self.size is None or self.at is not None:
            raise InputError("--random fills a whole board: give --size WxH, and no --at")
        return random_board(self.size, self.random, seed=self.seed, rng=self.rng)

    def beside(self, board: Board | None, flags: NetworkFlags, network: Network) -> Pictures:
        """The board, and the pictures that other flags name. A pattern is placed as INPUT is."""
        second, size = flags.initial, board.size if board else self.size
        maps = {
            key: None if path is None else read_map(path, size, self.at)
            for key, path in (("bias_map", flags.bias_map), ("mask", flags.mask))
        }
        for key, _ in system_of(network).inputs:
            if board is not None and key in maps:
                _check_map(key, maps[key], board, flags, network)
        initial = None if second is None else read_board(second, size=self.size, at=self.at)
        return Pictures(board, initial, **maps)

    def further_inputs(self, flags: NetworkFlags, board: Board | None) -> dict[str, Board]:
        """A program's pictures after the first. A pattern is placed as INPUT is."""
        size = board.size if board else self.size
        files = named_values(flags.inputs, "--input", "NAME=FILE")
        return {name: read_map(path, size, self.at) for name, path in files.items()}


def _check_map(
    key: str, given: Board | None, board: Board, flags: NetworkFlags, network: Network
) -> None:
    """The network would refuse it too, but it knows no files."""
    if given is None:
        fault = f"{network.template.name!r} {MISSING[key]}"
    elif given.size != board.size:
        own, wanted = ("{}x{}".format(*each.size) for each in (given, board))
        fault = f"the {CALLED[key]} {getattr(flags, key)} is {own}, but the input is {wanted}"
    else:
        return
    place = place_of_map(key, flags.template)
    raise InputError(f"{place}: {fault}" if place else fault)


picture_flags = group(
    "picture_flags",
    PictureFlags,
    click.argument("picture", metavar="[INPUT]", required=False),
    click.option("--size", type=SIZE, help="The board.  [default: from the input]"),
    click.option(
        "--at",
        type=Pair("COL,ROW", ",", "4,2"),
        help="The pattern's top left cell.  [default: centred]",
    ),
    click.option(
        "--random", metavar="DENSITY", type=float, help="A random board in place of INPUT."
    ),
    click.option("--seed", metavar="N", default=0, show_default=True, help="For --random."),
    rng_flag,
)


def length_flags(command: Command) -> Command:
    steps = click.option("--steps", metavar="N", type=int, help="Run for N steps.")
    generations = click.option(
        "--generations",
        metavar="N",
        type=int,
        help="Run for N generations.  [default: until settled]",
    )
    return steps(generations(command))


output_flag = click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Write the result as .rle, .cells, .npy, .csv or .png, or the whole run as .gif.  "
    "[default: draw it here]",
)
