"""What takes a design into another project: a FuseSoC core, and an instantiation to copy."""

from collections.abc import Collection, Sequence

from cnn_hdl.emit.text import bit_range, comment, instance, quoted, table_text
from cnn_hdl.interface.manifest import Manifest
from cnn_hdl.logic.module import Port

_BENCH_FOLDER = "bench"  # apart from the design, so that *.v is the design alone

# FuseSoC evaluates expressions inside strings, so users' text goes only in a comment.
_CORE = """\
CAPI=2:
# Made by {generator} from the template {template}.
name: "::{top}:0"
description: A cellular neural network, as a {width}x{height} {architecture}

filesets:
  rtl:
    file_type: verilogSource-2005
    files:
{rtl}{software}
  bench:
    files:
{bench}

targets:
  default:
    filesets: [rtl]
    toplevel: {top}
  lint:
    description: Lint with Verilator
    filesets: [rtl]
    toplevel: {top}
    flow: lint
    flow_options:
      tool: verilator
      verilator_options: [-Wall]
  sim:
    description: Compare with the model in Icarus Verilog
    filesets: [rtl, bench]
    toplevel: {top}_bench
    flow: sim
    flow_options:
      tool: icarus
"""


def core_files(
    manifest: Manifest, bench: dict[str, str], software: Collection[str] = ()
) -> dict[str, str]:
    """Each file's text by its path in the design's folder."""
    top = manifest.top
    listed = {
        "template": quoted(manifest.template),
        "rtl": "\n".join(f"      - {name}" for name in manifest.files),
        "software": "".join(f"\n      - {name}: {{file_type: user}}" for name in software),
        "bench": "\n".join(map(_bench_entry, bench)),
    }
    return {
        f"{top}.core": _CORE.format_map(manifest.to_json() | listed),
        f"{top}.veo": _instantiation(top, manifest.ports),
        **{f"{_BENCH_FOLDER}/{name}": text for name, text in bench.items()},
    }


def _bench_entry(name: str) -> str:
    kind = "verilogSource-2005" if name.endswith(".v") else f"user, copyto: {name}"
    return f"      - {_BENCH_FOLDER}/{name}: {{file_type: {kind}}}"


def _instantiation(top: str, ports: Sequence[Port]) -> str:
    """The nets take the design's prefix, so that two examples fit in one module."""
    prefix = top.rpartition("_")[0]
    nets = {port.name: f"{prefix}_{port.name}" for port in ports}
    wires = [
        (
            "wire",
            bit_range(port.width),
            f"{nets[port.name]};",
            f"// {port.direction}{port.meaning and ': '}{port.meaning}",
        )
        for port in ports
    ]
    about = comment(f"Copy this into your module, and drive the inputs. {top}.v has the timing.")
    return "\n\n".join([about, table_text(wires), instance(top, f"{prefix}_core", nets)]) + "\n"
