"""The kind of picture, initial state and boundary of a `.tem` file, with a note of each guess."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from cnn_model.language.template import Template
from cnn_model.language.values import Boundary
from cnn_model.templates.tem.comments import Comments

_CONSTANT = re.compile(r"(?:fixed|arbitrary)?\(?([-+]?[0-9]{0,9}\.?[0-9]{1,20})\)?")
_PICTURE = re.compile(r"p[0-9]?")
_FREE = ("-", "arbitrary")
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
    # Without B, the picture can enter only as the initial state.
    default_initial = Fraction(0) if _reads(bare, "u") else "input"
    template = replace(
        bare,
        description=_description(comments, two_pictures=initial == "second"),
        input=kind or "grey",
        initial=default_initial if initial is None else initial,
        boundary="dead" if boundary is None else boundary,
    )
    return template, list(_guesses(template, comments))


def stated_boundary(comments: Comments) -> Boundary | None:
    word = _word(comments["boundary"])
    return _BOUNDARIES.get(word.replace("-", "").replace("_", "")) or _constant(word)


def _guesses(template: Template, comments: Comments) -> Iterator[Note]:
    def unknown(label: str) -> str:
        said = comments[label.lower()]
        return f"{label} {said[:60]!r} is not understood" if said else f"no comment gives {label}"

    if _kind(comments) is None:
        yield Note(
            f"{unknown('Given')}, so pictures are taken as grey; "
            "say which with '%Given: binary image' or '%Given: gray-scale image'"
        )
    if _initial(comments) is None and _reads(template, "y"):
        start = "the picture" if template.initial == "input" else "0"
        yield Note(
            f"{unknown('IniState')}, so y starts from {start}; give --initial FILE, "
            "or add a comment such as '%Setting: Input:P, IniState:1'",
            "initial",
        )
    looks_around = any(down or right for _, down, right, _ in template.entries())
    if stated_boundary(comments) is None and looks_around:
        yield Note(
            f"{unknown('Boundary')}, so it is dead (-1); choose one with --boundary", "boundary"
        )
    u = _word(comments["input"])
    if u and not _PICTURE.fullmatch(u) and _reads(template, "u"):
        yield Note(
            f"the file has Input {comments['input'][:60]!r}, but its B reads the picture given "
            "as INPUT; give that input as INPUT, and any picture for the state with --initial"
        )
    for label, value in comments.other_settings:
        yield Note(
            f"the setting {f'{label}:{value}'[:60]!r} is not supported, "
            "so the result may differ from what the file's author saw"
        )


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
    sentences = [comments["function"]]
    if two_pictures:
        sentences += [
            comments["given"],
            f"INPUT is {comments['input'] or 'P1'}, and --initial is {comments['inistate']}",
        ]
    return " ".join(f"{sentence.rstrip('.')}." for sentence in sentences if sentence)


def _reads(template: Template, plane: str) -> bool:
    return any(entry[0] == plane for entry in template.entries())


def _word(text: str) -> str:
    word = re.sub(r" ?([-+()]) ?", r"\1", text.replace("\N{MINUS SIGN}", "-"))
    return word.lower().rstrip(".").replace("zero flux", "zeroflux")


def _constant(word: str) -> Fraction | None:
    match = _CONSTANT.fullmatch(word)
    return Fraction(match[1]) if match and abs(Fraction(match[1])) <= 1 else None
