"""Load each file of Golly's pattern collection, and compare its population with bgolly's.

Needs Debian's package `golly`. Another folder of patterns may be given as the argument.
"""

import re
import subprocess
import sys
import warnings
from collections import Counter
from pathlib import Path

from cnn_model import Board, InputError, read_board

GOLLY = Path("/usr/share/golly")
SCRIPTS = (".lua", ".py", ".pl")
AGREES = "loaded with bgolly's population"

# Each refusal must name one of these.
CAUSES = (
    "past the limit of 2^28 cells",
    "named rule table",
    "non-totalistic",
    "Generations",
    "Larger than Life",
    "History or Super",
    "MAP rule",
    "Wolfram",
    "hexagonal",
    "von Neumann",
    "multi-state",
    "shifted torus",
    "Klein bottle",
    "cross-surface",
    "sphere",
    "MCell",
    "zip archive",
)


def load(path: Path) -> Board:
    """Where the file leaves the size to the user, take the one that the refusal asks for."""
    try:
        return read_board(path)
    except InputError as error:
        if "unbounded" not in str(error):
            raise
    try:
        return read_board(path, size=(1, 1))
    except InputError as error:
        if not (size := re.search(r"give --size (\d+)x(\d+)", str(error))):
            raise
        return read_board(path, size=(int(size[1]), int(size[2])))


def bgolly_population(path: Path) -> int | None:
    for algorithm in ("QuickLife", "HashLife", "RuleLoader"):
        command = ["bgolly", "-a", algorithm, "-s", f"{GOLLY}/Rules/", "-m", "0", str(path)]
        output = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
        if population := re.search(r"(?m)^[0-9,]+: ([0-9,]+)$", output):
            return int(population[1].replace(",", ""))
    return None


def outcome(path: Path) -> str:
    try:
        population = int(load(path).alive.sum())
    except InputError as error:
        message = str(error).removeprefix(str(path))
        cause = next((cause for cause in CAUSES if cause in message), None)
        return f"refused: {cause}" if cause else f"WRONG: {error}"
    expected = bgolly_population(path)
    return AGREES if population == expected else f"WRONG: {path}: {population}, not {expected}"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    folder = Path(sys.argv[1]) if sys.argv[1:] else GOLLY / "Patterns"
    paths = [path for path in folder.rglob("*") if path.is_file() and path.suffix not in SCRIPTS]
    outcomes = Counter(map(outcome, sorted(paths)))
    for what, files in outcomes.most_common():
        print(f"{files:4} {what}")
    print(f"{len(paths):4} files")
    sys.exit(not outcomes[AGREES] or any(what.startswith("WRONG") for what in outcomes))
