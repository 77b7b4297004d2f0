"""The pictures, starts, boundary and result of a `.tem` file, with a note of each guess."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from cnn_model.language.changes import starting_from, taking
from cnn_model.language.template import Template
from cnn_model.language.values import Boundary
from cnn_model.templates.tem import wiring
from cnn_model.templates.tem.comments import Comments

_CONSTANT = re.compile(r"(?:fixed|arbitrary)?\(?([-+]?[0-9]{0,9}\.?[0-9]{1,20})\)?")
_PICTURE = re.compile(r"p[0-9]?")
_FREE = ("-", "arbitrary")
_NO_MAP = ("", "-", "none")
_MAPS = {"BiasMap": "bias_map", "FixedStateMap": "mask"}  # each with its option
_BOUNDARIES = {
    "zeroflux": "zero-flux",
    "neumann": "zero-flux",
    "periodic": "wrap",
    "torus": "wrap",
    "toroidal": "wrap",
}


class Note(NamedTuple):
    """A warning, and the Network option that silences it when given."""

    message: str
    option: str = ""


def with_settings(bare: Template, comments: Comments) -> tuple[Template, list[Note]]:
    kind, initial, boundary = _kind(comments), _initial(comments), stated_boundary(comments)
    maps = _maps(comments)
    template = replace(
        bare,
        description=_description(comments, two_pictures=initial == "second"),
        input=kind or "grey",
        boundary="dead" if boundary is None else boundary,
        result=wiring.likely_result(bare) if bare.layers else None,
    )
    if initial is None:
        # Unless a B brings the picture to the result, it can enter only as the initial state.
        initial = Fraction(0) if wiring.input_reaches_result(template) else "input"
    template = starting_from(template, initial)
    template = taking(template, second=False, bias_map="bias_map" in maps, mask="mask" in maps)
    return template, list(_guesses(template, comments))


def stated_boundary(comments: Comments) -> Boundary | None:
    word = _word(comments["boundary"])
    return _BOUNDARIES.get(word.replace("-", "").replace("_", "")) or _constant(word)


def _guesses(template: Template, comments: Comments) -> Iterator[Note]:
    if _kind(comments) is None:
        yield Note(
            f"{_unknown(comments, 'Given')}, so pictures are taken as grey; "
            "say which with '%Given: binary image' or '%Given: gray-scale image'"
        )
    if template.layers:
        yield from _layer_guesses(template, comments)
    elif _initial(comments) is None and wiring.reads_state(template):
        start = "the picture" if template.initial == "input" else "0"
        yield Note(
            f"{_unknown(comments, 'IniState')}, so y starts from {start}; give --initial FILE, "
            "or add a comment such as '%Setting: Input:P, IniState:1'",
            "initial",
        )
    if stated_boundary(comments) is None and wiring.reads_neighbours(template):
        yield Note(
            f"{_unknown(comments, 'Boundary')}, so it is dead (-1); choose one with --boundary",
            "boundary",
        )
    u = _word(comments["input"])
    if u and not _PICTURE.fullmatch(u) and wiring.reads_input(template):
        yield Note(
            f"the file has Input {comments['input'][:60]!r}, but its B reads the picture given "
            "as INPUT; give that input as INPUT, and any picture for the state with --initial"
        )
    for label, option in _MAPS.items():
        if option not in _maps(comments) and _word(comments[label.lower()]) not in _NO_MAP:
            yield Note(
                f"{_unknown(comments, label)}, so there is no such map; give {_flag(option)} FILE",
                option,
            )
    for label, value in comments.other_settings:
        yield Note(
            f"the setting {f'{label}:{value}'[:60]!r} is not supported, "
            "so the result may differ from what the file's author saw"
        )


def _layer_guesses(template: Template, comments: Comments) -> Iterator[Note]:
    choices = "|".join(template.layers)
    yield Note(
        f"the file does not say which layer is the result, so it is layer {template.result}; "
        f"choose one with --layer {choices}",
        "layer",
    )
    stated = _initial(comments)
    # A number can only mean every layer, but a picture is often meant for one.
    if not isinstance(stated, Fraction) and wiring.reads_state(template):
        cause = _unknown(comments, "IniState") if stated is None else "IniState names no layer"
        start = {"input": "the picture", "second": "--initial"}.get(str(template.initial), "0")
        yield Note(
            f"{cause}, so by default every layer starts from {start}; choose with --start for "
            "each, such as --start 1=input, --start 2=-1, or --start 1=second --initial FILE",
            "start",
        )
    if "bias_map" in _maps(comments):
        yield Note(
            f"BiasMap names no layer, so layer {template.result} takes it; for another, save "
            "the template with `dtcnn show -o FILE.toml`, and move the key bias_map"
        )


def _unknown(comments: Comments, label: str) -> str:
    said = comments[label.lower()]
    return f"{label} {said[:60]!r} is not understood" if said else f"no comment gives {label}"


def _maps(comments: Comments) -> dict[str, str]:
    """The picture that each map is, such as P2, by its option."""
    said = {option: comments[label.lower()] for label, option in _MAPS.items()}
    return {option: text for option, text in said.items() if _PICTURE.fullmatch(_word(text))}


def _flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def _kind(comments: Comments) -> str | None:
    given = comments["given"].lower()
    if re.search("gr[ae]y", given):  # also where one picture of two is binary
        return "grey"
    return "binary" if re.search("(?<!non)(?<!non-)binary|black.and.white", given) else None


def _initial(comments: Comments) -> Fraction | str | None:
    y, u = _word(comments["inistate"]), _word(comments["input"])
    if not u and y == "p2":
        return "second"
    if _PICTURE.fullmatch(y):
        return "second" if _PICTURE.fullmatch(u) and u != y else "input"
    return Fraction(0) if y in _FREE else _constant(y)


def _description(comments: Comments, two_pictures: bool) -> str:
    """With several pictures, it says which of them goes where."""
    roles = [f"{_flag(option)} is {picture}" for option, picture in _maps(comments).items()]
    u, y = comments["input"], comments["inistate"]
    if two_pictures:
        roles = [f"INPUT is {u or 'P1'}", f"--initial is {y}", *roles]
    elif roles and (named := [each for each in (u, y) if _PICTURE.fullmatch(_word(each))]):
        roles = [f"INPUT is {named[0]}", *roles]
    sentences = [comments["function"]]
    if roles:
        sentences += [comments["given"], ", and ".join(roles)]
    return " ".join(f"{sentence.rstrip('.')}." for sentence in sentences if sentence)


def _word(text: str) -> str:
    word = re.sub(r" ?([-+()]) ?", r"\1", text.replace("\N{MINUS SIGN}", "-"))
    return word.lower().rstrip(".").replace("zero flux", "zeroflux")


def _constant(word: str) -> Fraction | None:
    match = _CONSTANT.fullmatch(word)
    return Fraction(match[1]) if match and abs(Fraction(match[1])) <= 1 else None
