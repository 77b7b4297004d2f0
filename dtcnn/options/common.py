"""Single flags that several commands share, and the way to group others."""

import functools
import re
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from cnn_model.random_boards import RNGS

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
