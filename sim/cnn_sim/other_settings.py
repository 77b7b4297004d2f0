"""Short jobs at other settings than the user's, for the bench to load one after another."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from fractions import Fraction
from itertools import cycle

import numpy as np

from cnn_hdl.interface.buses import DATA_BITS
from cnn_hdl.interface.manifest import Manifest, VideoManifest
from cnn_hdl.interface.programmable import Programmable
from cnn_hdl.loading import Subject, generated_subject, load
from cnn_hdl.program.operations import Lowered
from cnn_model import InputError, Network, Program, Template
from cnn_model.arithmetic.system import State, System
from cnn_model.fixed import MAX_CONSTANT
from cnn_model.network import system_of
from cnn_model.programs.running import Endless
from cnn_sim.checking.random_templates import random_template
from cnn_sim.runner.job import Job, OtherSettings

Size = tuple[int, int]

_LARGEST = 4096  # cells
_USUAL_SIZE = 9, 7
_FEW, _MANY, _CELLS_FOR_MANY = 3, 24, 256  # templates or sets of parameters

# Two inputs, a loop of each kind, and a picture that is kept while others are made.
_PROGRAM = """
result = erode(marker) | (marker & (picture > 0.5))
while changing(result):
    result = result | (dilate(result) & (picture > -0.25))
for _ in range(2):
    result = result ^ erode(result)
"""


def with_other_settings(job: Job[Manifest], subject: Subject) -> Job[Manifest]:
    """`subject` is what the job computes. The built-in stimulus gets many, and a picture a few."""
    generated = job.generated
    if not isinstance(generated, VideoManifest) or generated.settings is None:
        return job
    with warnings.catch_warnings(action="ignore"):  # about templates that are not the user's
        return replace(job, others=_Chooser(generated, subject, bool(job.further)).choose())


def _with_z(job: Job[VideoManifest], z: int, shape: Programmable) -> Job[VideoManifest]:
    """A stream's job, with this code in the register Z."""
    (update,), address = job.system.updates, job.manifest.registers["Z"]
    bias = z << shape.signal_frac + update.surplus_bits >> shape.weight_frac
    words = [(at, z % (1 << DATA_BITS) if at == address else word) for at, word in job.words]
    system = replace(job.system, updates=(replace(update, bias=bias),))
    return replace(job, system=system, words=words)


class _Chooser:
    def __init__(self, generated: VideoManifest, subject: Subject, thorough: bool) -> None:
        assert generated.settings is not None
        self._generated, self._settings, self._subject = generated, generated.settings, subject
        self._thorough, self._random = thorough, np.random.default_rng(0)
        self._largest = generated.width, generated.height
        self._skipped: list[str] = []

    def choose(self) -> OtherSettings:
        after_a_reset, built_in = None, generated_subject(self._generated, self._settings)
        if self._affords("a picture on the settings that a reset leaves", self._largest):
            after_a_reset = self._job(built_in, self._largest, "the settings after a reset")
        loaded = [job for job in (*self._other_numbers(), *self._other_sizes()) if job]
        return OtherSettings(after_a_reset, loaded, self._skipped, self._levels())

    def _levels(self) -> Job[VideoManifest] | None:
        """A programmable stream's picture moves down, so the border comes in above INITIAL."""
        size = self._legal(0, self._generated.stages + 1)
        if "BOUNDARY" not in self._settings.registers:
            return None
        if not self._affords("BOUNDARY and INITIAL beyond -1 and +1", size):
            return None
        template = Template(name="down", A=[[0, 1, 0], [0, 0, 0], [0, 0, 0]], initial=0)  # type: ignore[arg-type]
        return self._job(Network(template, **asdict(self._subject.format)), size, "a shift")

    def _affords(self, check: str, size: Size) -> bool:
        if too_large := size[0] * size[1] > _LARGEST:
            self._skipped.append(f"{check} ({size[0]}x{size[1]} has over {_LARGEST:,} cells)")
        return not too_large

    def _legal(self, width: int, height: int) -> Size:
        """The nearest size that the design takes."""
        if (resizing := self._settings.resizing) is None:
            return self._largest
        lanes = self._generated.lanes
        width, height = np.clip((width, height), resizing.smallest, self._largest).tolist()
        return -(-width // lanes) * lanes, height

    def _other_sizes(self) -> Iterator[Job[VideoManifest] | None]:
        if self._settings.resizing is None:
            return
        width, height = self._largest
        sizes = [(0, 0), (width, 0), (0, height), (width, height), (3 * self._generated.lanes, 3)]
        if self._thorough:
            sizes += [(width - self._generated.lanes, 2), (2 * self._generated.lanes, height - 1)]
        for number, size in enumerate(dict.fromkeys(self._legal(*each) for each in sizes)):
            if not self._affords("one of the other sizes", size):
                continue
            if self._settings.programmable is not None:
                yield self._random_template(6 * (_MANY + number), size)
            else:
                yield self._job(self._subject, size, "another size")

    def _other_numbers(self) -> Iterator[Job[VideoManifest] | None]:
        settings, (width, height) = self._settings, _USUAL_SIZE
        usual, smaller = self._legal(width, height), self._legal(width // 2, height - 3)
        what = "other templates" if settings.programmable else "other parameters"
        if not (settings.programmable or settings.parameters) or not self._affords(what, usual):
            return
        many = _MANY if settings.programmable else _MANY // 3
        count = many * _CELLS_FOR_MANY // max(usual[0] * usual[1], _CELLS_FOR_MANY)
        numbers = range(max(count, _FEW) if self._thorough else _FEW)
        for number, size in zip(numbers, cycle([usual, usual, usual, smaller, usual])):
            make = self._random_template if settings.programmable else self._other_parameters
            yield make(number, size)
        if settings.store is not None:
            yield self._other_program(smaller)

    def _random_template(self, number: int, size: Size) -> Job[VideoManifest] | None:
        shape, store = self._settings.programmable, self._settings.store
        assert shape is not None
        if store is not None:  # each picture takes a memory, and y one more
            shape = replace(shape, pictures=shape.pictures[: max(store.memories - 1, 1)])
        network, reach, z = random_template(number, shape, self._generated, wraps=store is not None)
        steps = None if store is None else 1 + number % 3 // 2
        job = self._job(network, size, f"random template {number}", reach, steps)
        return job if job is None or store is not None else _with_z(job, z, shape)

    def _other_parameters(self, number: int, size: Size) -> Job[VideoManifest] | None:
        """Within the range of a pixel, and then at the ends of each register."""
        assert isinstance(self._subject, Program)
        values = dict(self._subject.parameters)
        for name, label in self._settings.parameters.items():
            register = self._settings.registers[label]
            unit, span = 1 << register.fraction_bits, register.span
            codes = [int(self._random.integers(-unit, unit + 1))] * 2 + [span[0], span[-1]]
            code = min(max(codes[number % len(codes)], span[0]), span[-1])
            values[name] = Fraction(min(max(code, -MAX_CONSTANT * unit), MAX_CONSTANT * unit), unit)
        about = ", ".join(f"{name} = {float(value):g}" for name, value in values.items())
        return self._job(replace(self._subject, parameters=values), size, about)

    def _other_program(self, size: Size) -> Job[VideoManifest] | None:
        inputs = {"picture": "grey", "marker": "binary"}
        with suppress(InputError):  # it needs a few fraction bits
            program = Program(_PROGRAM, inputs=inputs, **asdict(self._subject.format))
            return self._job(program, size, "a program of two inputs, with loops")
        self._skipped.append("another program (the words are too short for it)")
        return None

    def _job(
        self, subject: Subject, size: Size, about: str, reach: int = 0, steps: int | None = None
    ) -> Job[VideoManifest] | None:
        about = f"{about}, at {size[0]}x{size[1]}"
        try:
            words, manifest, subject = load(self._generated, subject, size, steps)
        except InputError as error:
            self._skipped.append(f"{about} ({error})")
            return None
        assert isinstance(manifest, VideoManifest)
        program = None if isinstance(subject, Network) else subject
        system = system_of(subject) if isinstance(subject, Network) else Lowered(subject).ports
        start, *further = (
            self._start(system, manifest, reach or system.format.one, number)
            for number in range(3 if self._thorough and program is None else 1)
        )
        length = manifest.only_length or manifest.steps_in_a_pass + manifest.steps_per_clock
        job = Job(manifest, system, start, length, False, further, program, words, about=about)
        try:
            job.model(start).advance()
        except Endless:
            self._skipped.append(f"{about} (the program does not end on a random picture)")
            return None
        return job

    def _start(self, system: System, manifest: Manifest, reach: int, number: int) -> State:
        """Noise. The last is mostly +1 above and -1 below, for the largest sums."""
        shape, one, pictures = (manifest.height, manifest.width), system.format.one, {}
        for picture in system.inputs:
            codes = self._random.integers(-reach, reach + 1, shape)
            if number == 2 and reach == one:
                ends = np.where(np.arange(shape[0]) < shape[0] // 2, one, -one)[:, None]
                codes = np.where(self._random.random(shape) < 0.9, ends, codes)
            codes = np.where(codes > 0, one, -one) if picture.binary else codes
            pictures[picture.name] = manifest.as_carried(codes).astype(np.int16)
        return system.start(pictures)
