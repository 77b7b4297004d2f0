"""`run_on_board`: let a board compute a picture. The model takes no part."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from cnn_hdl import Design
from cnn_hdl.interface.manifest import FrameManifest
from cnn_hdl.interface.registers import GAVE_UP, SETTLED, STATEMENT_BITS, UNTIL_SETTLED
from cnn_hdl.interface.runs import Request, loadable_start, program_start
from cnn_hdl.loading import Loading
from cnn_hdl.program.one_call import length_of_the_call
from cnn_hdl.program.operations import Lowered
from cnn_model import Board, InputError, Network, Program, ToolError
from cnn_model.arguments import check_callback
from cnn_model.board import as_board
from cnn_model.errors import warn
from cnn_model.fixed import Codes
from cnn_model.network import asked_length, result_board, run_length, system_of
from cnn_model.programs.program import block_of, fault_at
from cnn_model.programs.statements import Block, Call, Statement
from cnn_model.running.history import Progress
from cnn_model.running.start import Picture, Pictures
from cnn_model.support.atomic import PathLike
from cnn_sim.devboard.engine import MOST_STEPS, RemoteEngine
from cnn_sim.devboard.link import Link
from cnn_sim.devboard.remote import RemoteArray
from cnn_sim.devboard.target import reach
from cnn_sim.verification import loading_for


@dataclass(frozen=True, eq=False, kw_only=True)
class BoardRun(Board):
    """The picture that came back, from the design `top`. What that does not tell is None.

    `settled` is known for a run that was given no length. `clocks` is how long a frame engine ran.
    """

    top: str
    steps: int | None = None
    settled: bool | None = None
    clocks: int | None = None


def run_on_board(
    design: Design | Network | Program,
    board: Picture,
    port: str,
    *,
    steps: int | None = None,
    generations: int | None = None,
    initial: Picture | None = None,
    bias_map: Picture | None = None,
    mask: Picture | None = None,
    inputs: Mapping[str, Picture] | None = None,
    rtl: PathLike | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> BoardRun:
    """As `Network.run` or `Program.run`, but on the FPGA at the serial `port`.

    Nothing is compared with the model. The other arguments and the errors are as for
    `verify_on_board`, and `progress` counts the bytes that cross the link.
    """
    check_callback(progress, "progress")
    request = Request(Pictures(board, initial, bias_map, mask), inputs, steps, generations)
    with reach(port, design, as_board(board).size, rtl, timeout) as (link, manifest, wanted, size):
        link.progress = progress
        loading, as_loaded = loading_for(wanted, size, manifest, request)
        if isinstance(loading.subject, Network):
            return _run_network(link, loading, as_loaded)
        result = _run_program(link, loading, as_loaded)
    if isinstance(wanted, Program):
        return result
    length = length_of_the_call(wanted, asked_length(wanted.template, steps, generations))
    drawn = result_board(wanted, result.levels)
    return replace(result, **vars(drawn), steps=length, settled=True if length is None else None)


def _run_program(link: Link, loading: Loading, request: Request) -> BoardRun:
    words, manifest, program = loading
    assert isinstance(manifest, FrameManifest) and isinstance(program, Program)
    ports = Lowered(program).ports
    start = program_start(program, ports, manifest, request)
    engine = RemoteEngine(link, manifest, words)
    engine.load(ports.pictures_in(start))
    status, clocks = engine.run()
    if status & GAVE_UP:
        statement = _statements(block_of(program))[status >> STATEMENT_BITS]
        reason = f"the board gave up, as this was not over after {engine.read('LIMIT'):,} rounds"
        raise fault_at(program, statement, reason)
    engine.check_ending(status)
    result = Board(_checked(engine.result(), program.format.one), program.format.one)
    return BoardRun(**vars(result), top=manifest.top, clocks=clocks)


def _run_network(link: Link, loading: Loading, request: Request) -> BoardRun:
    words, manifest, network = loading
    assert isinstance(network, Network)
    system, unit = system_of(network), manifest.steps_per_clock
    length = run_length(network.template, request.steps, request.generations)
    start = loadable_start(network, manifest, request.for_a_network())
    generations = network._patience(manifest.height, manifest.width)
    most = manifest.possible_length(length)
    most = generations * system.steps_per_generation if most is None else most
    clocks = None
    if isinstance(manifest, FrameManifest):
        if most // unit > MOST_STEPS:
            raise InputError(f"this engine takes at most {MOST_STEPS * unit:,} steps in a run")
        engine = RemoteEngine(link, manifest, words)
        engine.load(system.pictures_in(start))
        status, clocks = engine.step(most // unit, UNTIL_SETTLED if length is None else 0)
        steps, settled, codes = engine.read("DONE") * unit, bool(status & SETTLED), engine.result()
    else:
        array, burst = RemoteArray(link, manifest), length or system.steps_per_generation
        array.load(start)
        steps, settled, codes = 0, False, array.run(0)[system.result]
        while steps < most and not settled:
            before, codes = codes, array.run(burst // unit)[system.result]
            steps, settled = steps + burst, np.array_equal(before, codes)
    if length is None and not settled:
        warn(f"still changing after {generations} generations; give a length to run for longer")
    return BoardRun(
        **vars(result_board(network, _checked(codes, system.format.one))),
        top=manifest.top,
        steps=steps,
        settled=settled if length is None else None,
        clocks=clocks,
    )


def _checked(codes: Codes, one: int) -> Codes:
    if ((codes < -one) | (codes > one)).any():
        raise ToolError("the board sent a pixel that stands for no value; try `verify --port`")
    return codes


def _statements(block: Block) -> dict[int, Statement]:
    found = {item.statement.number: item.statement for item in block}
    for loop in (item for item in block if not isinstance(item, Call)):
        found |= _statements(loop.body)
    return found
