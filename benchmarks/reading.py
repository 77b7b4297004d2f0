"""What it costs `dtcnn run` to refuse a huge input, and how reading time grows with a file."""

import gzip
import os
import struct
import subprocess
import sys
import tempfile
import time
import warnings
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from random import Random
from timeit import Timer

from measure import print_machine

MAX_SECONDS, MAX_MEGABYTES = 2, 300
MAX_GROWTH = 15  # in time, for ten times the bytes
WIDTH = 1000

Lines = Iterator[str]


def giant_png(side: int = 30_000) -> bytes:
    """A valid 1-bit picture."""

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    packer = zlib.compressobj(1)
    pixels = b"".join(packer.compress(bytes(1 + side // 8)) for _ in range(side)) + packer.flush()
    header = struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        map(chunk, (b"IHDR" + header, b"IDAT" + pixels, b"IEND"))
    )


def gzip_bomb(mebibytes: int) -> bytes:
    packer = zlib.compressobj(wbits=31)
    return b"".join(packer.compress(b"o" * 2**20) for _ in range(mebibytes)) + packer.flush()


def huge_inputs() -> dict[str, bytes]:
    nodes = "".join(f"{level}{f' {level - 3}' * 4}\n" for level in range(4, 61))
    return {
        "run count of 10^12": f"x = 1, y = 1\n{10**12}o!".encode(),
        "macrocell of side 2^60": f"[M2]\n{'********$' * 8}\n{nodes}".encode(),
        "gzip bomb of 512 MiB": gzip_bomb(512),
        "gzip bomb of 4 GiB in parts, which hides its size": gzip.compress(b"o" * 2**24) * 256,
        "PNG of 30000x30000": giant_png(),
    }


def refused_cheaply(name: str, path: Path) -> bool:
    command = [sys.executable, "-m", "dtcnn", "run", "life", str(path)]
    began = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        _, status, usage = os.wait4(process.pid, 0)
        message = process.communicate()[1].strip()
    seconds, megabytes = time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6
    busy = usage.ru_utime + usage.ru_stime
    print(f"{name}: {seconds:.2f} s ({busy:.2f} s of CPU), {megabytes:.0f} MB\n    {message}")
    refused = os.waitstatus_to_exitcode(status) == 2
    return refused and seconds <= MAX_SECONDS and megabytes <= MAX_MEGABYTES


def rows(rng: Random, *cells: str, separator: str = "", end: str = "") -> Lines:
    while True:
        yield separator.join(rng.choices(cells, k=WIDTH)) + end


def coordinates(rng: Random) -> Lines:
    while True:
        yield f"{rng.randrange(WIDTH)} {rng.randrange(WIDTH)}"


def tree(rng: Random, size: int) -> str:
    """A macrocell file of random leaves, all of them used."""
    lines = ["$".join("".join(rng.choices(".*", k=8)) for _ in range(8)) for _ in range(size // 81)]
    first = 1
    for level in count(4):
        below = [*range(first, len(lines) + 1), 0, 0, 0]
        first = len(lines) + 1
        fours = zip(*[iter(below)] * 4, strict=False)
        lines += [" ".join(map(str, (level, *four))) for four in fours]
        if len(lines) == first:
            break
    return "\n".join(["[M2]", *lines])


def filled(head: str, lines: Callable[[Random], Lines], tail: str, rng: Random, size: int) -> str:
    parts = [head]
    for line in lines(rng):
        parts.append(line)
        if (size := size - len(line) - 1) <= 0:
            break
    return "\n".join([*parts, tail])


TEXTS: dict[str, Callable[[Random, int], str]] = {
    "RLE": partial(filled, "x = 0, y = 0", lambda r: rows(r, "bo", "2b2o", end="$"), "!"),
    "plaintext": partial(filled, "!", lambda r: rows(r, ".", "O"), ""),
    "Life 1.05": partial(filled, "#Life 1.05", lambda r: rows(r, ".", "*"), ""),
    "Life 1.06": partial(filled, "#Life 1.06", coordinates, ""),
    "macrocell": tree,
    "CSV": partial(filled, "", lambda r: rows(r, "0", "1", separator=","), ""),
}


def grows_linearly(name: str, folder: Path) -> bool:
    from cnn_model import read_board  # late, as a child's peak memory starts from its parent's

    times = []
    for megabytes in (1, 10):
        path = folder / f"{megabytes} MB"
        path.write_text(TEXTS[name](Random(0), megabytes * 10**6))
        # By the CPU's clock, since on a busy machine only the short read can run undisturbed.
        timer = Timer(partial(read_board, path), "gc.enable()", time.process_time)
        times.append(min(timer.repeat(repeat=3, number=1)))
    small, large = times
    print(f"{name}: 1 MB in {small:.3f} s, 10 MB in {large:.3f} s, {large / small:.1f} times")
    return large / small <= MAX_GROWTH


if __name__ == "__main__":
    print_machine()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        results = []
        for name, content in huge_inputs().items():
            (path := Path(scratch, "input")).write_bytes(content)
            results.append(refused_cheaply(name, path))
        results += [grows_linearly(name, Path(scratch)) for name in TEXTS]
    sys.exit(not all(results))
