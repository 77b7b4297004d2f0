"""The flags that give a run its pictures."""

from dataclasses import dataclass
from typing import Any

import click

from cnn_model import (
    Board,
    InputError,
    Network,
    Program,
    random_board,
    read_board,
)
from cnn_model.files.reading import read_map
from cnn_model.network import run_length, system_of
from cnn_model.running.start import CALLED, MISSING, Pictures
from cnn_model.templates.places import place_of_map
from dtcnn.options.common import SIZE, Pair, Size, group, rng_flag
from dtcnn.options.network import NetworkFlags
from dtcnn.options.programs import named_values, refuse_template_flags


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

    def for_a_run(
        self,
        subject: Network | Program,
        board: Board | None,
        flags: NetworkFlags,
        **lengths: int | None,
    ) -> tuple[Pictures, dict[str, Any], int | None]:
        """The pictures, those after the first as `verify` takes them, and the length in steps."""
        if isinstance(subject, Program):
            refuse_template_flags(subject.name, lengths)
            return Pictures(board), {"inputs": self.further_inputs(flags, board)}, None
        pictures = self.beside(board, flags, subject)
        return pictures, pictures.keywords, run_length(subject.template, **lengths)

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
