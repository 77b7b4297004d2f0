"""What to write to a design's registers, for it to compute a template or a program at some size."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cnn_hdl.designs.design import Design, manifest_of
from cnn_hdl.interface.buses import DATA_BITS
from cnn_hdl.interface.manifest import Manifest, VideoManifest
from cnn_hdl.interface.manifest_file import read_manifest
from cnn_hdl.interface.planes import planes_of
from cnn_hdl.interface.program_manifest import ProgramFrameManifest, ProgramManifest
from cnn_hdl.interface.registers import NEW_PROGRAM
from cnn_hdl.interface.settings import Settings
from cnn_hdl.program.one_call import as_program
from cnn_hdl.program.operations import Lowered
from cnn_hdl.universal.assembly import Assembly, Pace
from cnn_hdl.universal.record import Record
from cnn_model import InputError, Network, Program
from cnn_model.arguments import wrong
from cnn_model.board import check_size
from cnn_model.fixed import Format, decimal_text, quantise, whole
from cnn_model.language.values import boundary_text
from cnn_model.network import system_of
from cnn_model.programs.files import parse_program
from cnn_model.programs.program import block_of
from cnn_model.programs.running import patience
from cnn_model.programs.statements import RESULT
from cnn_model.support.atomic import PathLike
from cnn_model.templates.toml_reader import IsProgram, parse_template

Write = tuple[int, int]  # an address, and a value of 32 bits
Subject = Network | Program


class Loading(NamedTuple):
    """After the `words`, the design is as `manifest` says, and computes `subject`.

    For the universal machine that is always a program.
    """

    words: list[Write]
    manifest: Manifest
    subject: Subject


def register_words(
    design: Design | PathLike,
    network: Network | Program | None = None,
    *,
    width: int | None = None,
    height: int | None = None,
    steps: int | None = None,
) -> list[tuple[int, int]]:
    """The writes, as (address, value), that load a network or a program and a size.

    `design` may be the folder that one was written to. What is not given is as it was generated.
    `steps` is the length of a network's run on the universal machine. Raises InputError if the
    design cannot take them.
    """
    manifest = manifest_of(design) if isinstance(design, Design) else read_manifest(design)
    if (settings := settings_of(manifest)) is None:
        raise InputError(
            f"{manifest.top} has nothing to load; generate it with --resizable or --programmable"
        )
    if network is None:
        network = generated_subject(manifest, settings)
    elif not isinstance(network, Network | Program):
        raise wrong(network, "the network", "a Network or a Program")
    if steps is not None and (settings.store is None or isinstance(network, Program)):
        raise InputError("only a template on the universal machine takes its length from the words")
    steps = None if steps is None else whole(steps, "steps", 0)
    size = manifest.width if width is None else width, manifest.height if height is None else height
    return load(manifest, network, check_size(*size), steps).words


def settings_of(manifest: Manifest) -> Settings | None:
    return manifest.settings if isinstance(manifest, VideoManifest) else None


def load(
    manifest: Manifest, subject: Subject, size: tuple[int, int], steps: int | None = None
) -> Loading:
    """No words if it has no settings. `steps` is for a network on the universal machine."""
    if not isinstance(manifest, VideoManifest) or manifest.settings is None:
        return Loading([], manifest, subject)
    name, settings = _name_of(subject), manifest.settings
    try:
        _check_format(manifest, subject.format)
        writes = _size_writes(manifest, settings, *size)
        if settings.store is not None:
            subject = as_program(subject, steps) if isinstance(subject, Network) else subject
            manifest, more = _with_program(manifest, settings, subject)
        elif settings.programmable is not None:
            manifest, more = _with_template(manifest, settings, subject)
        else:
            more = _parameter_writes(manifest, settings, subject)
    except InputError as error:
        raise InputError(f"{manifest.top} cannot take {name!r}: {error}") from None
    writes += more
    if settings.resizing is not None:
        manifest = manifest.at_size(*size)
    if isinstance(manifest, ProgramFrameManifest) and isinstance(subject, Program):
        limit = patience(block_of(subject), subject.format, manifest.cells)
        manifest, writes = replace(manifest, limit=limit), [*writes, ("LIMIT", limit)]
    if "HOLD" in manifest.registers:
        writes = [("HOLD", 1), *writes, ("HOLD", 0)]
    if missing := {name for name, _ in writes} - manifest.registers.keys():
        raise InputError(f"the manifest of {manifest.top} lists no register {min(missing)}")
    words = [(manifest.registers[name], value % (1 << DATA_BITS)) for name, value in writes]
    return Loading(words, manifest, subject)


def _name_of(subject: Subject) -> str:
    return subject.template.name if isinstance(subject, Network) else subject.name


def generated_subject(manifest: Manifest, settings: Settings) -> Subject:
    keys = ("signal_frac", "weight_frac", "rounding", "weight_rounding")
    format, path = {key: getattr(manifest, key) for key in keys}, Path(f"{manifest.top}.toml")
    try:
        return Network(parse_template(settings.subject, path), **format)
    except IsProgram:
        return replace(parse_program(settings.subject, path), **format)


def _check_format(manifest: Manifest, format: Format) -> None:
    """The weights are whole codes by now, so their own format need not be the same."""
    for key in ("signal_frac", "rounding"):
        if (built := getattr(manifest, key)) != (asked := getattr(format, key)):
            flag = f"--{key.replace('_', '-')} {built}"
            raise InputError(f"its {key} is {built}, and not {asked}; add {flag}")


def _size_writes(
    manifest: VideoManifest, settings: Settings, width: int, height: int
) -> list[tuple[str, int]]:
    largest = f"{manifest.width}x{manifest.height}"
    if settings.resizing is None:
        if (width, height) != (manifest.width, manifest.height):
            raise InputError(
                f"its size is {largest}, and not {width}x{height}; generate it with --resizable"
            )
        return []
    least_width, least_height = settings.resizing.smallest
    if not (least_width <= width <= manifest.width and least_height <= height <= manifest.height):
        raise InputError(
            f"its size goes from {least_width}x{least_height} to {largest}, "
            f"and the picture is {width}x{height}"
        )
    if width % manifest.lanes:
        raise InputError(f"the width, {width}, is no multiple of its {manifest.lanes} lanes")
    return [("WIDTH", width), ("HEIGHT", height)]


def _with_template(
    manifest: VideoManifest, settings: Settings, subject: Subject
) -> tuple[VideoManifest, list[tuple[str, int]]]:
    if isinstance(subject, Program):
        raise InputError("a programmable stream holds one template, and that is a program")
    assert settings.programmable is not None
    system = system_of(subject)
    values = settings.programmable.register_values(system)
    encodings = {p: each for p, each in manifest.encodings.items() if p in dict(system.planes)}
    loaded = replace(
        manifest,
        template=subject.template.name,
        boundary=boundary_text(subject.template.boundary),
        steps_per_generation=system.steps_per_generation,
        encodings=encodings,
        planes=planes_of(system, encodings),
    )
    return loaded, list(values.items())


def _with_program(
    manifest: VideoManifest, settings: Settings, program: Program
) -> tuple[VideoManifest, list[tuple[str, int]]]:
    store, shape, resizing = settings.store, settings.programmable, settings.resizing
    if not (isinstance(manifest, ProgramFrameManifest) and store and shape and resizing):
        raise InputError("its manifest does not describe a whole universal machine")
    lowered = Lowered(program, fixed_parameters=True)
    assembly = Assembly(lowered, Record(shape, store.memories, store.instructions))
    encodings = dict.fromkeys([*lowered.inputs, RESULT], manifest.encodings[RESULT])
    loaded = replace(
        manifest,
        template=program.name,
        calls=len(lowered.calls),
        picture_names=list(program.inputs),
        encodings=encodings,
        planes=lowered.planes(encodings),
        instructions=assembly.sequence(Pace(store, resizing.growth, manifest.halo)),
    )
    writes = [("INPUTS", len(program.inputs))] if "INPUTS" in settings.registers else []
    writes += [("CONTROL", NEW_PROGRAM), *(("PROGRAM", word) for word in assembly.words)]
    return loaded, writes


def _parameter_writes(
    manifest: VideoManifest, settings: Settings, subject: Subject
) -> list[tuple[str, int]]:
    """All else that the subject computes must be as it was generated."""
    generated, kept = generated_subject(manifest, settings), bool(settings.parameters)
    if _essence(subject, kept) != _essence(generated, kept):
        differs = "as it then was" if _name_of(subject) == _name_of(generated) else "alone"
        mend = "generate it again, or with --programmable"
        if isinstance(manifest, ProgramManifest) and not kept:
            mend += ", or without --fix-parameters if a parameter has changed"
        raise InputError(f"it computes {_name_of(generated)!r} {differs}; {mend}")
    return list(_parameter_codes(settings, subject)) if isinstance(subject, Program) else []


def _parameter_codes(settings: Settings, program: Program) -> Iterator[tuple[str, int]]:
    for name, label in settings.parameters.items():
        value, register = program.parameters[name], settings.registers[label]
        if (code := quantise(value, register.fraction_bits)) not in register.span:
            raise InputError(f"{name} = {decimal_text(value)} does not fit its register")
        yield label, code


def _essence(subject: Subject, has_registers: bool) -> object:
    """What the hardware is made from: no names, no comments, and no value that a register holds."""
    if isinstance(subject, Network):
        return replace(system_of(subject), name="")
    if has_registers:
        subject = replace(subject, parameters=dict.fromkeys(subject.parameters, 0))  # type: ignore[arg-type]
    return Lowered(subject, fixed_parameters=not has_registers).outline()
