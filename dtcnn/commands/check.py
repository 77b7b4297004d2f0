from dataclasses import asdict
from typing import Any

import click

import cnn_model
from cnn_model import InputError, Network, Program, Verdict
from cnn_model.checks import TOLERANCE
from cnn_model.checks.calls import ProgramVerdict
from cnn_model.checks.continuous import ContinuousCheck
from cnn_model.checks.format_map import cheapest, map_text, plot_map
from cnn_model.fixed import SIGNAL_FRACS, WEIGHT_FRACS
from dtcnn import options
from dtcnn.console import print_json, progress_bar, verdict_word
from dtcnn.options.programs import refuse_template_flags


@click.command()
@options.network_flags
@options.picture_flags
@options.length_flags
@click.option(
    "--tolerance",
    metavar="ERROR",
    default=TOLERANCE,
    show_default=True,
    help="The mean absolute error at which a grey template still passes.",
)
@click.option(
    "--continuous", is_flag=True, help="Compare with the Chua-Yang equation, in continuous time."
)
@click.option(
    "--search",
    is_flag=True,
    help="Name the cheapest (F, C) that works, and with --continuous the time step too.",
)
@click.option(
    "-o", "--output", "--plot", metavar="FILE", help="Plot the search, as .png, .svg or .pdf."
)
@options.json_flag
def check(
    network_flags: options.NetworkFlags,
    picture_flags: options.PictureFlags,
    steps: int | None,
    generations: int | None,
    tolerance: float,
    continuous: bool,
    search: bool,
    output: str | None,
    as_json: bool,
) -> int:
    """Say whether TEMPLATE survives quantisation.

    A template with a rule is proved to compute it. Another binary one is compared with exact
    arithmetic in every reachable case. A grey one is compared on the picture INPUT. A program
    passes if each template does, as it is called.

    \b
    dtcnn check life --search -o formats.png
    dtcnn check smooth --continuous --search
    """
    if output is not None:
        from cnn_model.support.plots import plot_format

        if continuous:
            raise InputError("-o plots a search of every format, which --continuous does not make")
        if not search:
            raise InputError("-o plots a search: add --search")
        plot_format(output)
    board = picture_flags.board() if picture_flags.given else None
    network = network_flags.subject(board, force=True)
    lengths = {"steps": steps, "generations": generations}
    settings: dict[str, Any] = {"tolerance": tolerance}
    if isinstance(network, Program):
        refuse_template_flags(network.name, lengths)
        if continuous and search:
            raise InputError("--continuous --search takes one template; search each by itself")
        settings["inputs"] = picture_flags.further_inputs(network_flags, board)
    else:
        pictures = picture_flags.beside(board, network_flags, network)
        if continuous and search:
            against = ContinuousCheck(network, pictures, steps, generations, tolerance)
            return _search_continuous(network, against, as_json)
        settings |= lengths | pictures.keywords
    verdict = cnn_model.check(network, board, **settings, continuous=continuous)
    if search:
        verdicts = []
        with progress_bar("Formats") as progress:
            for each in cnn_model.check_formats(network, board, **settings):
                verdicts.append(each)
                if progress:
                    progress(len(verdicts), len(SIGNAL_FRACS) * len(WEIGHT_FRACS))
        if output is not None:
            plot_map(verdicts, _name_of(network), output)
        return _report_search(network, verdict, verdicts, as_json)
    if as_json:
        print_json(**asdict(verdict))
    else:
        click.echo(f"{verdict_word(verdict.ok)} {_sentence(network, verdict)}")
        if isinstance(verdict, ProgramVerdict):
            _report_calls(verdict)
        elif verdict.counter_example:
            click.echo(verdict.counter_example)
    return 0 if verdict.ok else 1


def _report_calls(verdict: ProgramVerdict) -> None:
    for call in verdict.calls:
        click.echo(f"{verdict_word(call.ok)} Line {call.line}: {call.template} {call.summary}.")
        if call.counter_example:
            click.echo(call.counter_example)


def _report_search(
    network: Network | Program, own: Verdict, verdicts: list[Verdict], as_json: bool
) -> int:
    """A search succeeds if any format works."""
    best = cheapest(verdicts)
    if as_json:
        keys = ("signal_frac", "weight_frac", "ok", "computes", "method", "mean_error")
        print_json(
            **asdict(own) | {"ok": best is not None},
            formats=[{key: getattr(each, key) for key in keys} for each in verdicts],
            cheapest={key: getattr(best, key) for key in keys} if best else None,
        )
    else:
        click.echo(map_text(verdicts))
        click.echo(_sentence(network, own))
        click.echo(f"Cheapest: {_sentence(network, best)}" if best else "No format works.")
        if best and isinstance(network, Program):
            click.echo("Each call was checked alone, so run the whole program at that format too.")
    return 0 if best else 1


def _search_continuous(network: Network, against: ContinuousCheck, as_json: bool) -> int:
    """A search succeeds if any settings work."""
    own, verdicts = against.check(), []
    with progress_bar("Runs") as progress:
        for each in against.search():
            verdicts.append(each)
            if progress:
                progress(len(verdicts), None)
    best = next((each for each in verdicts if each.ok), None)
    if as_json:
        keys = ("time_step", "signal_frac", "weight_frac", "flags", "ok", "method", "mean_error")
        print_json(
            **asdict(own) | {"ok": best is not None},
            formats=[{key: getattr(each, key) for key in keys} for each in verdicts],
            cheapest={key: getattr(best, key) for key in keys} if best else None,
        )
        return 0 if best else 1
    click.echo(_sentence(network, own))
    if best:
        click.echo(f"{_sentence(network, best)}\nCheapest: {best.flags}")
    elif verdicts:
        nearest = min(verdicts, key=lambda each: each.mean_error or 0)
        click.echo(
            f"No settings work. The nearest, with a mean error of {nearest.mean_error:.2g}: "
            f"{nearest.flags}"
        )
    return 0 if best else 1


def _name_of(network: Network | Program) -> str:
    return network.name if isinstance(network, Program) else network.template.name


def _sentence(network: Network | Program, verdict: Verdict) -> str:
    at = f"F = {verdict.signal_frac}, C = {verdict.weight_frac}"
    if verdict.time_step is not None:
        at = f"h = {verdict.time_step:g}, {at}"
    text = f"At {at}, {_name_of(network)} {verdict.summary}."
    if verdict.computes and isinstance(network, Network) and network.template.rule is None:
        text += f" It computes {verdict.computes}."
    return text
