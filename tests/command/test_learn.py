"""`dtcnn learn` on picture files, and what other commands make of its template."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

RNG = np.random.default_rng(0)
BLOTS = ndimage.gaussian_filter(RNG.normal(size=(20, 24)), 2) > 0
SPECKS = RNG.random(BLOTS.shape) < 0.5
GREYS = RNG.integers(0, 256, BLOTS.shape)
COUNTS = ndimage.correlate(SPECKS.astype(int), np.ones((3, 3), int), mode="constant")
PICTURES = {
    "clean": BLOTS,
    "noisy": BLOTS ^ (RNG.random(BLOTS.shape) < 0.1),
    "scan": np.clip(np.where(BLOTS, 70, 190) + RNG.normal(0, 50, BLOTS.shape), 0, 255),
    "specks": SPECKS,
    "filled": ndimage.binary_fill_holes(SPECKS),
    "life": (COUNTS == 3) | SPECKS & (COUNTS == 4),
    "greys": GREYS,
    "blurred": ndimage.uniform_filter(GREYS, 3, mode="constant", cval=255),
    "blank": np.zeros(BLOTS.shape, bool),
    "narrow": BLOTS[:, :20],
    "tiny": np.eye(2, dtype=bool),
}


@pytest.fixture(autouse=True)
def files(tmp_path):
    for name, picture in PICTURES.items():
        pixels = ~picture if picture.dtype == bool else picture.astype(np.uint8)
        Image.fromarray(pixels).save(tmp_path / f"{name}.png")


@pytest.mark.parametrize(
    ("given", "target", "flags", "code", "possible"),
    [
        ("noisy", "clean", "", 1, False),
        ("scan", "clean", "--bits 2", 1, False),
        ("greys", "blurred", "--bits 10", 0, None),
        ("specks", "filled", "--feedback", 0, True),
    ],
)
def test_run_gives_what_learn_reported(dtcnn, given, target, flags, code, possible):
    learned = dtcnn(f"learn {given}.png {target}.png -o out/mine.toml --json {flags}")
    report = learned.json
    assert (learned.code, learned.err, report["possible"]) == (code, "", possible)
    assert (report["files"], report["exact"]) == (["out/mine.toml"], possible is True)
    ran = dtcnn(f"run out/mine.toml {given}.png -o result.npy")
    assert (ran.code, ran.err) == (0, "")
    wanted = 1 - np.asarray(Image.open(f"{target}.png").convert("L")) / 127.5
    errors = np.load("result.npy") - wanted
    assert report["wrong_cells"] == np.count_nonzero(np.abs(errors) > 1.0001 / 255)
    assert report["rms_error"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert report["held_out"]["cells"] + report["training"]["cells"] == wanted.size


def test_two_pictures_go_in_and_a_verified_core_comes_out(dtcnn):
    dtcnn("learn noisy.png clean.png -o mine.toml --plot errors.png")
    assert dtcnn("verify mine.toml noisy.png --arch stream --json").json["match"]
    red, green, blue = np.moveaxis(np.asarray(Image.open("errors.png").convert("RGB")), 2, 0)
    assert ((red == 255) & (green == 0) & (blue == 0)).sum() > 100


def test_a_proof_is_drawn_and_the_best_template_is_printed(dtcnn):
    result = dtcnn("learn specks.png life.png")
    assert result.code == 1
    assert "-> black    -> black    -> white    -> white" in result.out
    assert "No exact template exists" in result.out and "Held out:" in result.out
    assert "B = [[" in result.out and not list(Path().glob("*.toml"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("noisy.png", "noisy.png has no target"),
        ("noisy.png clean.png scan.png", "odd number of files"),
        ("noisy.png narrow.png", "the target is 20x20 but the input is 24x20"),
        ("noisy.png blank.png", "the target is blank (all white)"),
        ("blank.png clean.png", "the input is blank"),
        ("tiny.png tiny.png", "too small to hold one 3x3"),
        ("noisy.png absent.png", "cannot read absent.png"),
        ("noisy.png clean.png --radius 4", "radius must be a whole number from 1 to 3"),
        ("noisy.png clean.png --bits 1", "bits must be a whole number from 2 to 16"),
        ("noisy.png clean.png --seed -1", "seed must be"),
        ("noisy.png clean.png --timeout 0", "timeout must be"),
        ("noisy.png clean.png --timeout nan", "timeout must be"),
        ("noisy.png clean.png --boundary wrapped", "boundary must be"),
        ("noisy.png clean.png --initial scan.png", "add --feedback"),
        ("noisy.png clean.png --feedback --initial narrow.png", "initial picture is 20x20"),
        ("noisy.png clean.png --feedback --initial scan.png --initial scan.png", "1, not 2"),
        ("noisy.png clean.png --plot clean.png", "it is one of the pictures"),
        ("noisy.png clean.png --plot errors.jpg", "must end in .png"),
        ("noisy.png clean.png --plot clean.png/errors.png", "cannot write"),
        ("noisy.png clean.png -o mine.txt", "must end in .toml"),
        ("noisy.png clean.png -o .", "it is a directory"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(dtcnn, arguments, words):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = dtcnn("learn -o mine.toml", arguments)
    assert result.code == 2 and words in result.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
