"""What the command writes and prints for a spread of designs, to show what a change alters.

`python tests/snapshots.py FOLDER` writes them all, for `diff -r` with those of another commit.
With no folder, it renews the few that `test_snapshots.py` holds the generator to.
"""

import shutil
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path

from cnn_model import template_names
from dtcnn.main import main

KEPT_FOLDER = Path(__file__).parent / "data" / "snapshots"
KEPT = {
    "array": "life --size 4x4 --boundary wrap",
    "stream": "edge --size 8x6 --arch stream --pixels grey8",
    "frame": "life --size 8x6 --boundary wrap --fuse --arch frame --stages 2 --lanes 2",
    "program": "holes --size 8x6",
}
SHAPES = {
    "array": "--size 5x4",
    "stream": "--size 21x6 --arch stream --stages 2 --lanes 2",
    "frame": "--size 20x6 --arch frame --stages 2 --lanes 10 --boundary wrap --pixels grey8",
}
REPORTS = {
    "show": "show {}",
    "check": "check {}",
    "run": "run {} --random 0.4 --size 12x9 --initial second.rle --steps 6",
}
MAPS = {"masked-wave": "--mask second.rle", "poisson": "--bias-map second.rle"}


def write_design(arguments, folder):
    """The Verilog and the manifest."""
    shutil.rmtree(folder, ignore_errors=True)
    with redirect_stdout(None):
        assert main(["generate", *arguments.split(), "-o", str(folder)]) == 0
    for path in folder.iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        elif path.suffix != ".v" and path.name != "manifest.json":
            path.unlink()


def write_all():
    Path("second.rle").write_text("bo$2bo$3o!")
    for name, arguments in KEPT.items():
        write_design(arguments, Path(name))
    for template in template_names():
        for shape, flags in SHAPES.items():
            write_design(f"{template} {flags}", Path(template, shape))
        for report, command in REPORTS.items():
            with Path(template, f"{report}.json").open("w") as file, redirect_stdout(file):
                maps = MAPS.get(template, "") if report == "run" else ""
                main([*command.format(template).split(), *maps.split(), "--json"])


if __name__ == "__main__":
    if folders := sys.argv[1:]:
        Path(folders[0]).mkdir()
        with chdir(folders[0]):
            write_all()
    else:
        for name, arguments in KEPT.items():
            write_design(arguments, KEPT_FOLDER / name)
