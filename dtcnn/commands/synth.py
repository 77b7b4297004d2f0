from typing import TYPE_CHECKING

import click

from cnn_model import Network
from dtcnn import hardware, options
from dtcnn.console import print_json, verdict_word

if TYPE_CHECKING:
    from cnn_hdl import Design
    from cnn_hdl.synthesis import Synthesis


@click.command(short_help="Find the area and speed on an FPGA.")
@options.network_flags
@click.option("--size", type=options.SIZE, required=True, help="Columns and rows of cells.")
@hardware.flags
@click.option(
    "--device",
    metavar="NAME",
    required=True,
    help="ice40-hx8k, ice40-up5k, ecp5-25k, ecp5-45k or ecp5-85k.",
)
@click.option(
    "--speed-grade", metavar="6|7|8", type=int, help="For ECP5.  [default: 6, the slowest]"
)
@click.option("--no-route", is_flag=True, help="Give the area alone, which is quicker.")
@click.option("--seed", metavar="N", default=1, show_default=True, help="For the placer.")
@options.force_flag
@click.option("-o", "--output", metavar="DIR", help="Keep the netlist and the tools' logs here.")
@options.overwrite_flag
@options.json_flag
def synth(
    network_flags: options.NetworkFlags,
    size: options.Size,
    hardware_flags: hardware.Flags,
    device: str,
    speed_grade: int | None,
    no_route: bool,
    seed: int,
    force: bool,
    output: str | None,
    overwrite: bool,
    as_json: bool,
) -> int:
    """Find the area and speed of TEMPLATE on an FPGA, with Yosys and nextpnr.

    \b
    dtcnn synth life --size 16x16 --boundary wrap --device ice40-hx8k
    """
    from cnn_hdl.synthesis import synthesise

    design = hardware_flags.design(network_flags.subject(force=force), size)
    result = synthesise(
        design,
        device,
        route=not no_route,
        seed=seed,
        speed_grade=speed_grade,
        output=output,
        overwrite=overwrite,
    )
    if as_json:
        print_json(**_keys(result))
    else:
        _print_result(design, result)
        if output is not None:
            click.echo(f"Wrote {output}.")
    return 0 if result.fits else 1


def _keys(result: "Synthesis") -> dict[str, object]:
    figures = ("lut4", "flip_flops", "logic_cells", "brams")
    area = {key: getattr(result.area, key) if result.area else None for key in figures}
    others = {key: value for key, value in vars(result).items() if key != "area"}
    return {"fits": result.fits, **area, **others}


def _unit_of_work(design: "Design") -> str:
    if isinstance(design.network, Network):
        return "cell-generations"
    return "pixels" if design.architecture == "stream" else "pixels through a pass"


def _print_result(design: "Design", result: "Synthesis") -> None:
    subject = f"{verdict_word(result.fits)} {design.top} at {design.width}x{design.height}"
    if result.fits:
        click.echo(f"{subject} fits {result.device}.")
    else:
        click.echo(f"{subject} does not fit {result.device}: {result.reason}.")
        if size := result.size_that_fits:
            click.echo(f"--size {size[0]}x{size[1]} should fit.")
        else:
            click.echo("No size fits. Try a larger device, or fewer bits with --signal-frac.")
    if area := result.area:
        figures = {
            "LUT4": area.lut4,
            "flip-flops": area.flip_flops,
            "logic cells": area.logic_cells,
        }
        for name, count in figures.items():
            each = count / (design.width * design.height)
            share = f"  {each:.2f} a cell" if design.architecture == "array" else ""
            click.echo(f"  {name:12}{count:8,}{share}")
        click.echo(f"  {'block RAMs':12}{area.brams:8,}")
    tools = [f"{tool} {version}" for tool, version in result.tools.items()]
    if result.fmax_mhz is not None:
        rate = f"{result.cell_generations_per_second:.3g} {_unit_of_work(design)} a second"
        click.echo(f"  {'MHz':12}{result.fmax_mhz:8.1f}  {rate}")
        tools.append(f"seed {result.seed}")
        if result.speed_grade:
            tools.append(f"speed grade {result.speed_grade}")
        tools.append(f"in a harness of {result.harness_cells:,} more logic cells")
    click.echo(f"By {', '.join(tools)}.")
