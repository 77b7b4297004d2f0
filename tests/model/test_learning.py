"""Targets come from scipy.ndimage or plain counting, and results are tried on new pictures."""

import itertools
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from cnn_model import Board, DtcnnWarning, InputError, Network, learn
from cnn_model.learning import smallest
from cnn_model.learning.examples import examples_from
from cnn_model.learning.fit import Task
from cnn_model.learning.patches import whole_pictures
from cnn_model.learning.population import Population
from cnn_model.learning.weights import Weights, signed_digits

pytestmark = pytest.mark.filterwarnings("error")

# Each 3x3 neighbourhood once, in a row. Their centres are at [1, 1::3].
EVERY = np.hstack((np.arange(512)[:, None] >> np.arange(9) & 1).reshape(-1, 3, 3)).astype(bool)
RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]])


def noise(side, seed=0, density=0.5):
    return np.random.default_rng(seed).random((side, side)) < density


def shades(side, seed=0, blur=1.0):
    """Values that are whole codes."""
    smooth = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(side, side)), blur)
    return np.rint(smooth / np.abs(smooth).max() * 128) / 128


def sums(picture, weights, mode="constant", cval=-1):
    values = 2.0 * picture - 1 if picture.dtype == bool else picture
    return ndimage.correlate(values, np.array(weights, float), mode=mode, cval=cval)


def neighbours(cells):
    return ndimage.correlate(cells.astype(int), RING, mode="constant")


def edge(cells):
    return cells & (neighbours(cells) < 8)


def life(cells):
    return (neighbours(cells) == 3) | cells & (neighbours(cells) == 2)


def random_rule(seed):
    weights = np.random.default_rng(seed).integers(-16, 16, (3, 3))
    return lambda cells: sums(cells, weights) >= seed


def run(learned, picture, **more):
    return Network(learned.template).run(picture, **more)


def wrong_neighbourhoods(learned, rule):
    return np.count_nonzero((run(learned, EVERY).alive != rule(EVERY))[1, 1::3])


def rms(errors):
    return np.sqrt(np.mean(errors**2))


@pytest.mark.parametrize(
    "rule",
    [edge, lambda c: c & (neighbours(c) <= 3), ndimage.binary_erosion, *map(random_rule, range(3))],
)
def test_a_threshold_rule_is_recovered_even_from_some_wrong_labels(rule):
    cells = noise(80)
    learned = learn([(cells, rule(cells))], bits=5)
    assert (learned.exact, learned.possible, learned.optimal) == (True, True, True)
    assert (learned.neighbourhoods_seen, wrong_neighbourhoods(learned, rule)) == (512, 0)
    assert -16 <= learned.template.matrix("B").min() <= learned.template.matrix("B").max() <= 15

    flipped = noise(80, 1, 0.05)
    learned = learn([(cells, rule(cells) ^ flipped)], bits=5)
    assert (learned.exact, learned.possible) == (False, False)
    assert learned.wrong_cells <= flipped.sum()
    assert wrong_neighbourhoods(learned, rule) <= 2


@pytest.mark.parametrize("seed", range(4))
def test_no_template_of_two_bits_is_smaller_or_has_fewer_errors(seed):
    """Against every one of them."""
    rng, cells = np.random.default_rng(seed), noise(9, seed)
    target = sums(cells, rng.integers(-2, 2, (3, 3))) >= 0
    target ^= noise(9, seed + 9, 0.08 * (seed % 2))
    windows = sliding_window_view(np.pad(cells, 1), (3, 3)).reshape(-1, 9).astype(np.float32)
    every = np.array(list(itertools.product(range(-2, 2), repeat=9)), np.float32)
    totals = (windows @ every.T).astype(np.int8)
    wanted = target.reshape(-1, 1)
    errors = np.min([((totals >= z) != wanted).sum(0, np.int8) for z in range(-12, 11)], axis=0)
    learned = learn([(cells, target)], bits=2)
    assert learned.wrong_cells == errors.min()
    if learned.exact:
        sizes, own = np.abs(every[errors == 0]), np.abs(learned.template.matrix("B"))
        assert (own.max(), own.sum()) == min(zip(sizes.max(1), sizes.sum(1), strict=True))


def test_the_cells_that_were_held_out_are_learned_from_in_the_end():
    rule = random_rule(2)
    cells = noise(10)
    learned = learn([(cells, rule(cells))])
    assert (learned.held_out.cells, learned.training.cells) == (20, 80)
    assert learned.held_out.wrong_cells > learned.training.wrong_cells == 0
    assert learned.refitted and learned.exact
    windows = sliding_window_view(np.pad(cells, 1), (3, 3)).reshape(-1, 9)
    assert learned.neighbourhoods_seen == len(np.unique(windows, axis=0))


def test_life_is_proved_impossible_by_neighbourhoods_that_a_reader_can_check():
    learned = learn([(noise(40), life(noise(40)))])
    assert learned.possible is False and "any word length" in learned.reason
    [(black, white)] = learned.conflicts
    assert [life(each > 0)[1, 1] for each in (*black, *white)] == [True, True, False, False]
    assert np.array_equal(black.sum(axis=0), white.sum(axis=0))


def test_the_advice_works():
    cells = noise(48)
    far = sums(cells, np.eye(5)[:1].T @ np.eye(5)[:1]) > 0
    learned = learn([(cells, far)])
    assert learned.possible is False and "--radius 2" in learned.advice
    assert all(np.array_equal(*conflict) for conflict in learned.conflicts)
    assert learn([(cells, far)], radius=2).exact

    learned = learn([(EVERY, edge(EVERY))], bits=4)
    assert learned.possible is False and "--bits 5" in learned.advice

    wrapped = np.roll(cells, 1, axis=0)
    assert "--boundary" in learn([(cells, wrapped)]).advice
    assert learn([(cells, wrapped)], boundary="wrap").exact


def test_a_solver_that_runs_out_of_time_proves_nothing(monkeypatch):
    solve = smallest.milp

    def hurried(*args, options, **more):
        return solve(*args, options=options | {"time_limit": 0, "presolve": False}, **more)

    monkeypatch.setattr(smallest, "milp", hurried)
    learned = learn([(noise(24), life(noise(24)))])
    assert (learned.possible, learned.reason, learned.timed_out) == (None, None, True)


@pytest.mark.parametrize("feedback", [False, True])
@pytest.mark.parametrize("target", [life(noise(16)), shades(16)], ids=["binary", "grey"])
def test_with_no_time_there_is_still_a_template(target, feedback):
    learned = learn([(noise(16), target)], feedback=feedback, timeout=1e-9)
    assert learned.timed_out and learned.possible is None
    assert np.array_equal(run(learned, noise(16)).values, learned.results[0].values)


@pytest.mark.parametrize(
    ("boundary", "how"), [("zero-flux", {"mode": "nearest"}), (0.5, {"cval": 0.5})]
)
def test_a_grey_input_with_a_binary_target(boundary, how):
    weights = [[0, -1, 0], [-2, 5, 0], [0, 0, -1]]
    picture = shades(40, blur=0.5)
    learned = learn([(picture, sums(picture, weights, **how) >= 0.1)], boundary=boundary)
    assert (learned.method, learned.template.input, learned.exact) == ("binary", "grey", True)
    assert learned.template.matrix("B").tolist() == weights


def test_grey_weights_are_found_through_saturation():
    weights = np.array([[0, -5, 0], [-5, 27, -3], [1, -5, 0]]) / 4

    def sharpen(picture):
        return np.clip(np.rint((sums(picture, weights) + 0.25) * 128) / 128, -1, 1)

    picture = shades(40, blur=0)
    assert np.mean(np.abs(sharpen(picture)) == 1) > 0.5
    learned = learn([(picture, sharpen(picture))])
    assert learned.exact and np.array_equal(learned.template.matrix("B"), weights)
    assert np.array_equal(run(learned, shades(20, 1)).values, sharpen(shades(20, 1)))


def test_a_gaussian_has_a_fifth_of_the_error_of_rounding():
    bell = np.exp(-(np.arange(-2, 3) ** 2) / 2)
    kernel = np.outer(bell, bell) / bell.sum() ** 2
    picture, new = shades(64, blur=3), shades(64, 1, blur=3)
    learned = learn(
        [(picture, sums(picture, kernel, "nearest"))], radius=2, bits=4, boundary="zero-flux"
    )
    wanted = sums(new, kernel, "nearest")
    rounded = sums(new, np.rint(kernel * 32) / 32, "nearest")
    assert rms(run(learned, new).values - wanted) < rms(rounded - wanted) / 5
    own = rms(run(learned, picture).values - sums(picture, kernel, "nearest"))
    assert learned.rms_error == pytest.approx(own)


def test_spare_bits_are_not_spent():
    picture = shades(32)
    halved = sums(picture, [[0, 0, 0], [0.5, 0.25, 0], [0, 0, 0]])
    matrix = learn([(picture, np.rint(halved * 128) / 128)], bits=16).template.matrix("B")
    assert matrix.tolist() == [[0, 0, 0], [0.5, 0.25, 0], [0, 0, 0]]


def test_signed_digits_are_the_fewest():
    fewest = {}
    for digits in itertools.product((-1, 0, 1), repeat=8):
        value = sum(digit << place for place, digit in enumerate(digits))
        fewest[value] = min(fewest.get(value, 8), np.count_nonzero(digits))
    values = np.arange(-128, 128)
    assert signed_digits(values[:, None]).tolist() == [fewest[value] for value in values]


def test_hole_filling_is_learned_and_the_same_seed_gives_the_same_template():
    pairs = [(noise(14, n), ndimage.binary_fill_holes(noise(14, n))) for n in range(4)]
    learned = learn(pairs, feedback=True)
    assert learned.exact and not learned.timed_out and learned.held_out.cells == 14 * 14
    assert np.array_equal(run(learned, noise(40)).alive, ndimage.binary_fill_holes(noise(40)))
    assert learn(pairs, feedback=True).template == learned.template


def test_a_large_picture_is_learned_from_tiles():
    def shadow(cells):
        return np.logical_or.accumulate(cells, axis=0)

    cells, new = noise(100, density=0.02), noise(60, 1, 0.03)
    learned = learn([(cells, shadow(cells))], feedback=True)
    assert learned.exact and np.array_equal(run(learned, new).alive, shadow(new))


def test_recall_starts_from_the_initial_pictures():
    cells = [noise(14, n, 0.35) for n in range(4)]
    marks = [each & noise(14, 9, 0.08) for each in cells]
    targets = map(ndimage.binary_propagation, marks, [np.ones((3, 3))] * 4, cells)
    learned = learn(zip(cells, targets, strict=True), feedback=True, initial=marks)
    assert learned.exact and learned.template.initial == "second"


def test_feedback_is_left_out_where_one_step_is_better():
    learned = learn([(noise(16), random_rule(0)(noise(16)))], feedback=True)
    assert learned.exact and learned.template.steps == 1


@pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")
@pytest.mark.parametrize("boundary", ["dead", "wrap", "zero-flux", 0.25])
@pytest.mark.parametrize("is_binary", [True, False])
def test_a_population_runs_as_the_model_does(boundary, is_binary):
    rng = np.random.default_rng(0)
    pairs = [(shades(n, n), noise(n) if is_binary else shades(n)) for n in (5, 5, 6)]
    examples = examples_from(pairs, None, 1, boundary)
    task = Task(examples, np.ones(86, bool), 6, rng)
    population = Population(examples, whole_pictures(task), are_tiles=False)
    candidates = np.c_[
        rng.integers(-2, 5, (8, 9)), rng.integers(-20, 20, (8, 10)) * ([1] * 9 + [64])
    ]
    shift = 0 if is_binary else 5
    for initial in (1, "input"):
        scores = population.scores(candidates, initial, shift)
        assert scores.settled.any()
        for row, error in zip(
            candidates[scores.settled], scores.error[scores.settled], strict=True
        ):
            z = Fraction(int(row[-1]), 128)
            weights = Weights(A=row[:9], B=row[9:18], z=z, shift=shift, initial=initial)
            assert error == pytest.approx(
                np.sum(examples.errors(examples.run(weights)[1]) ** 2) / 4
            )


def test_a_patterns_own_boundary_stands_unless_one_is_given():
    cells = noise(12)
    pair = Board(2 * cells - 1, boundary="wrap"), np.roll(cells, 1, axis=1)
    assert learn([pair]).template.boundary == "wrap"
    with pytest.warns(DtcnnWarning, match="needs --boundary dead"):
        learn([pair], boundary="dead")


@pytest.mark.parametrize(
    ("words", "pairs", "options"),
    [
        ("must be a list such as", [], {}),
        ("must be a list such as", (noise(4), noise(4)), {}),
        ("read a file with read_board", [("a.png", "b.png")], {}),
        ("must be a whole number", [(EVERY, EVERY)], {"radius": 1.5}),
        ("must be True or False", [(EVERY, EVERY)], {"feedback": "yes"}),
        ("must be a function", [(EVERY, EVERY)], {"progress": True}),
    ],
)
def test_wrong_arguments(words, pairs, options):
    with pytest.raises(InputError, match=words):
        learn(pairs, **options)


def test_no_command_loads_the_solvers_at_its_start():
    code = "import sys, dtcnn.main; print({'cmaes', 'scipy.optimize'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_real_weights_are_rounded_where_the_integer_solver_gives_up(monkeypatch):
    solve = smallest.milp

    def real_only(*args, options, integrality, **more):
        hurry = {"time_limit": 0, "presolve": False} if integrality.any() else {}
        return solve(*args, options=options | hurry, integrality=integrality, **more)

    monkeypatch.setattr(smallest, "milp", real_only)
    learned = learn([(EVERY, edge(EVERY))], bits=8)
    assert learned.exact and learned.timed_out and not learned.optimal
