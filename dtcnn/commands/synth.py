import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from cnn_model import InputError, Network
from cnn_model.network import asked_length
from dtcnn import hardware, options
from dtcnn.console import counted, print_json, verdict_word

if TYPE_CHECKING:
    from cnn_hdl import Design
    from cnn_hdl.synthesis import Candidate, Search, Synthesis

_AREA_KEYS = ("lut4", "luts", "flip_flops", "logic_cells", "brams", "dsps")
_COLUMNS = ("lanes", "stages", "logic cells", "block RAMs", "DSPs", "needs MHz", "MHz", "frames/s")


@click.command(short_help="Find the area and speed on an FPGA.")
@options.network_flags
@click.option("--size", type=options.SIZE, required=True, help="Columns and rows of cells.")
@hardware.flags
@click.option(
    "--device",
    metavar="NAME",
    required=True,
    help="ice40-hx8k, ice40-up5k, ecp5-25k, ecp5-45k, ecp5-85k, gw2a-18, or xc7a35t (area only).",
)
@click.option(
    "--speed-grade", metavar="6|7|8", type=int, help="For ECP5.  [default: 6, the slowest]"
)
@click.option("--no-route", is_flag=True, help="Give the area alone, which is quicker.")
@click.option("--no-dsp", is_flag=True, help="Make multipliers of LUTs.")
@click.option("--fps", metavar="N", type=float, help="Fail below N frames a second.")
@click.option(
    "--search", is_flag=True, help="Try lanes and stages, for the smallest design that meets --fps."
)
@click.option(
    "--steps", metavar="N", type=int, help="Steps for each frame.  [default: the template's own]"
)
@click.option("--generations", metavar="N", type=int, help="Generations for each frame.")
@click.option(
    "--rounds",
    metavar="N",
    type=int,
    help="How often a program goes round each loop whose end the picture decides.",
)
@click.option(
    "--raster",
    type=options.SIZE,
    help="A stream's frame with its blanking.  [default: the standard's, as 2200x1125 for 1080p]",
)
@click.option("--seed", metavar="N", default=1, show_default=True, help="For the placer.")
@options.force_flag
@click.option("-o", "--output", metavar="DIR", help="Keep the netlist and the tools' logs here.")
@options.overwrite_flag
@options.json_flag
def synth(
    network_flags: options.NetworkFlags,
    size: options.Size,
    hardware_flags: hardware.Flags,
    no_route: bool,
    no_dsp: bool,
    search: bool,
    force: bool,
    as_json: bool,
    **how: Any,
) -> int:
    """Find the area and speed of TEMPLATE on an FPGA, with Yosys and nextpnr.

    \b
    dtcnn synth life --size 16x16 --boundary wrap --device ice40-hx8k
    dtcnn synth edge --size 1920x1080 --arch stream --device ice40-up5k --fps 60 --search
    """
    from cnn_hdl.synthesis import find_design, synthesise

    subject, length = network_flags.subject(force=force), None
    if isinstance(subject, Network):
        length = asked_length(subject.template, how["steps"], how["generations"])

    def make(**shape: Any) -> "Design":
        return replace(hardware_flags, **shape).design(subject, size, length)

    if not search:
        design = make()
        result = synthesise(design, route=not no_route, dsps=not no_dsp, **how)
        if as_json:
            print_json(**_keys(result))
        else:
            _print_result(design, result, how["output"])
        return 0 if result.ok else 1

    if no_route:
        raise InputError("--search needs a clock figure, so it cannot take --no-route")
    lanes, stages = hardware_flags.lanes, hardware_flags.stages
    found = find_design(
        make,
        lanes=None if lanes is None else [lanes],
        stages=None if stages is None or hardware_flags.arch != "frame" else [stages],
        dsps=not no_dsp,
        progress=lambda line: click.echo(line, err=True),
        **how,
    )
    if as_json:
        print_json(**_search_keys(found))
    else:
        _print_search(found, how["device"], how["fps"], how["output"])
    return 0 if found.best else 1


def _keys(result: "Synthesis") -> dict[str, object]:
    area = {key: getattr(result.area, key) if result.area else None for key in _AREA_KEYS}
    others = {key: value for key, value in vars(result).items() if key != "area"}
    verdicts = {"ok": result.ok, "fits": result.fits}
    return {**verdicts, **area, **others, "required_mhz": result.required_mhz}


def _search_keys(found: "Search") -> dict[str, object]:
    """The best design's keys stand at the top, as they would without a search."""

    def keys(each: "Candidate") -> dict[str, object]:
        return {"lanes": each.lanes, "stages": each.stages, **_keys(each.synthesis)}

    best = keys(found.best) if found.best else {"lanes": None, "stages": None, "ok": False}
    tried = [keys(each) for each in found.candidates]
    return {**best, "ceiling_mhz": found.ceiling_mhz, "candidates": tried}


def _unit_of_work(design: "Design") -> str:
    if isinstance(design.network, Network):
        return "cell-generations"
    return "pixels" if design.architecture == "stream" else "pixels through a pass"


def _rate(frames_per_second: float) -> str:
    """Rounded down, so that a near miss does not look like a hit."""
    places = max(2 - math.floor(math.log10(frames_per_second)), 1)
    return f"{math.floor(frames_per_second * 10**places) / 10**places:,.{places}f}"


def _print_result(design: "Design", result: "Synthesis", output: str | None) -> None:
    _print_verdict(design, result)
    if area := result.area:
        figures = {
            "LUT6" if area.lut4 is None else "LUT4": area.luts,
            "flip-flops": area.flip_flops,
            "logic cells": area.logic_cells,
        }
        for name, count in figures.items():
            each = count / (design.width * design.height)
            share = f"  {each:.2f} a cell" if design.architecture == "array" else ""
            click.echo(f"  {name:12}{count:8,}{share}")
        click.echo(f"  {'block RAMs':12}{area.brams:8,}\n  {'DSPs':12}{area.dsps:8,}")
    tools = [f"{tool} {version}" for tool, version in result.tools.items()]
    if result.fmax_mhz is not None:
        rate = f"{result.cell_generations_per_second:.3g} {_unit_of_work(design)} a second"
        click.echo(f"  {'MHz':12}{result.fmax_mhz:8.1f}  {rate}")
        tools.append(f"seed {result.seed}")
        if result.speed_grade:
            tools.append(f"speed grade {result.speed_grade}")
        tools.append(f"in a harness of {result.harness_cells:,} more logic cells")
    if result.frames_per_second:
        clocks = f"{result.clocks_per_frame:,} clocks each"
        click.echo(f"  {'frames/s':12}{_rate(result.frames_per_second):>8}  {clocks}")
    elif result.clocks_per_frame and result.fits:
        click.echo(f"  A frame takes {result.clocks_per_frame:,} clocks.")
    if result.raster and result.fits:
        click.echo("  That allows for a raster of {}x{}; --raster sets it.".format(*result.raster))
    click.echo(f"By {', '.join(tools)}.")
    for what in result.skipped:
        click.echo(f"Skipped: {what}.")
    if output is not None:
        click.echo(f"Wrote {output}.")


def _print_verdict(design: "Design", result: "Synthesis") -> None:
    subject = f"{verdict_word(result.ok)} {design.top} at {design.width}x{design.height}"
    if not result.fits:
        click.echo(f"{subject} does not fit {result.device}: {result.reason}.")
        if size := result.size_that_fits:
            click.echo(f"--size {size[0]}x{size[1]} should fit.")
        elif result.dsps:
            click.echo("No size fits. Try a larger device, fewer stages or lanes, or --no-dsp.")
        else:
            click.echo("No size fits. Try a larger device, or fewer bits with --signal-frac.")
    elif result.required_fps is None:
        click.echo(f"{subject} fits {result.device}.")
    else:
        rate = f"{result.required_fps:g} frames a second"
        if result.ok:
            click.echo(f"{subject} fits {result.device}, and reaches {rate}.")
        else:
            click.echo(f"{subject} fits {result.device}, but falls short of {rate}.")
            click.echo(f"That needs {result.required_mhz:,.1f} MHz. --search tries other designs.")


def _print_search(found: "Search", device: str, fps: float, output: str | None) -> None:
    rows = [[*_COLUMNS, ""], *(_row(each, found) for each in found.candidates)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for *figures, remark in rows if found.candidates else ():
        click.echo("  ".join([*map(str.rjust, figures, widths), remark]).rstrip())
    click.echo(f"Designs that need over {found.ceiling_mhz:.0f} MHz were passed over.")
    if (best := found.best) is None:
        click.echo(
            f"{verdict_word(False)} no design that was tried reaches {fps:g} frames a second on "
            f"{device}. Try a larger or faster device, a smaller --size, or fewer steps."
        )
        return
    has_own_stages = isinstance(best.design.network, Network)
    flags = f"--lanes {best.lanes}" + f" --stages {best.stages}" * has_own_stages
    click.echo(f"The smallest of {counted(len(found.candidates), 'design')} is {flags}.")
    _print_result(best.design, best.synthesis, output)


def _row(candidate: "Candidate", found: "Search") -> list[str]:
    result, area = candidate.synthesis, candidate.synthesis.area
    counts = [f"{n:,}" for n in (area.logic_cells, area.brams, area.dsps)] if area else ["-"] * 3
    clocks = [f"{mhz:.1f}" if mhz else "-" for mhz in (result.required_mhz, result.fmax_mhz)]
    if result.frames_per_second:
        rate, remark = _rate(result.frames_per_second), "fast enough" if result.ok else "too slow"
    else:
        rate, remark = "-", "not routed" if result.fits else f"too large: {result.reason}"
    if candidate is found.best:
        remark = "the smallest"
    return [str(candidate.lanes), str(candidate.stages), *counts, *clocks, rate, remark]
