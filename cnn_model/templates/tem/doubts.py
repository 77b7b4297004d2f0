"""Settings that a `.tem` file states or implies, but that are likely to give a wrong picture.

Each doubt is tried with the mends of those before it, as the user who follows them will run it.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from cnn_model.fixed import decimal_text
from cnn_model.language.changes import in_every_layer
from cnn_model.language.template import Template
from cnn_model.templates.tem.binary_trials import floods, grey_boundary_spoils, needs_sign
from cnn_model.templates.tem.comments import Comments
from cnn_model.templates.tem.equation_trial import difference_from_equation
from cnn_model.templates.tem.oscillation import calm_time_step, oscillates
from cnn_model.templates.tem.settings import Note, stated_boundary

_COUNTS = {"other": 2, "second": 2, "two": 2, "third": 3, "three": 3, "fourth": 4, "four": 4}
_EVERY = re.compile(
    rf"\b(?:every|each) ({'|'.join(_COUNTS)}|[2-9])(?:nd|rd|th)? (?:iteration|(?:time.?)?step)"
)
_AFTER_A_TIME = re.compile(
    r"\b(?:after|at) (?:some|an? (?:certain|given|fixed|specified|suitable|short)) "
    r"(?:(?:amount|period|length) of |transient |running )?time\b"
    r"|\bafter a (?:certain|given|fixed) number of (?:iteration|step)s"
)


def doubts(template: Template, comments: Comments) -> Iterator[Note]:
    prose, is_discrete = comments.prose.lower(), _model_is(r"\bdt.?cnn|discrete", comments)
    if every := _EVERY.search(prose):
        count = int(_COUNTS.get(every[1], every[1]))
        template = replace(template, steps_per_generation=count)
        yield Note(
            f"a comment says {every[0]!r}, but a generation is one step here; "
            f"give --steps-per-generation {count}",
            "steps_per_generation",
        )
    if is_discrete and _result_is_binary(comments) and needs_sign(template):
        template = in_every_layer(template, output="sign")
        yield Note(
            "the file is a DT-CNN, and saturation leaves greys in its black-and-white pictures; "
            "give --output-function sign",
            "output_function",
        )
    is_timed = True
    if when := _AFTER_A_TIME.search(prose):
        yield Note(
            f"a comment says {when[0]!r}, but a run goes on until it settles; "
            "give a length, such as --steps 2",
            "steps",
        )
    elif is_discrete and _result_is_binary(comments) and floods(template):
        yield Note(
            "left to settle, the template ends every trial picture alike; "
            f"give a length, such as --steps {template.steps_per_generation}",
            "steps",
        )
    else:
        is_timed = False
    has_grey_boundary = template.input == "binary" and stated_boundary(comments) == 0
    if has_grey_boundary and grey_boundary_spoils(template, is_timed):
        template = replace(template, boundary=Fraction(-1))
        yield Note(
            "the file's boundary of 0 is mid-grey, which shows in the result on trial pictures; "
            "for a white one, give --boundary dead",
            "boundary",
        )
    if not (every or is_discrete) and (note := _about_time(template, comments, is_timed)):
        yield note


def _about_time(template: Template, comments: Comments, is_timed: bool) -> Note | None:
    # A step at the very edge of stability may do for the trial picture, and for no other.
    calm = calm_time_step(template) if oscillates(template) else None
    difference = None
    if _model_is(r"\bct.?cnn|continuous", comments) and not is_timed:
        longest = calm or Fraction(1)
        difference = difference_from_equation(template, _result_is_binary(comments), longest)
    differs = "on a small trial picture, a run ends elsewhere than the file's CT-CNN equation"
    if calm:
        differs = f"the template oscillates at a time step of 1, and {differs}"
    search = "`dtcnn check --continuous --search`"
    if difference and (mend := difference.mend):
        needs_shorter_step = mend.time_step != difference.default.time_step
        return Note(
            f"{differs}; fit the flags to your picture with {search}, or give {mend.flags}",
            "time_step" if needs_shorter_step else "signal_frac weight_frac weight_rounding",
        )
    if calm:
        return Note(
            "the template oscillates at a time step of 1; if it is meant for continuous time, "
            f"give --time-step {decimal_text(calm)}",
            "time_step",
        )
    if difference and comments["given"]:  # else the trial's kind of picture was only a guess
        return Note(
            f"{differs}; look for a --time-step and word lengths with {search}", "time_step"
        )
    return None


def _model_is(pattern: str, comments: Comments) -> bool:
    return bool(re.search(pattern, comments["cnnmodel"].lower()))


def _result_is_binary(comments: Comments) -> bool:
    """By what the file says of its output, or else of its input."""
    for said in (comments["output"].lower(), comments["given"].lower()):
        if kind := re.search("gr[ae]y|binary|black.and.white", said):
            return not kind[0].startswith("gr")
    return True
