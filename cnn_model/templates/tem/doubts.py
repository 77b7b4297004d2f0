"""Settings that a `.tem` file states or implies, but that are likely to give a wrong picture."""

import re
from collections.abc import Iterator

import numpy as np

from cnn_model.arithmetic.lowering import lower
from cnn_model.fixed import Format, decimal_text
from cnn_model.language.template import Template
from cnn_model.templates.tem.comments import Comments
from cnn_model.templates.tem.oscillation import calm_time_step, oscillates
from cnn_model.templates.tem.settings import Note, stated_boundary

_COUNTS = {"other": 2, "second": 2, "two": 2, "third": 3, "three": 3, "fourth": 4, "four": 4}
_EVERY = re.compile(
    rf"\b(?:every|each) ({'|'.join(_COUNTS)}|[2-9])(?:nd|rd|th)? (?:iteration|(?:time.?)?step)"
)


def doubts(template: Template, comments: Comments) -> Iterator[Note]:
    if template.input == "binary" and stated_boundary(comments) == 0 and _sees_grey(template):
        yield Note(
            "the file's boundary of 0 is mid-grey, which often spoils a binary template's result; "
            "for a white one, give --boundary dead",
            "boundary",
        )
    if every := _EVERY.search(comments.prose.lower()):
        count = _COUNTS.get(every[1], every[1])
        yield Note(
            f"a comment says {every[0]!r}, but a generation is one step here; "
            f"give --steps-per-generation {count}",
            "steps_per_generation",
        )
    elif not _is_discrete(comments) and oscillates(template):
        h = calm_time_step(template)
        yield Note(
            "the template oscillates at a time step of 1; if it is meant for continuous time, "
            f"give --time-step {decimal_text(h)}",
            "time_step",
        )


def _is_discrete(comments: Comments) -> bool:
    return bool(re.search(r"\bdt.?cnn|discrete", comments["cnnmodel"].lower()))


def _sees_grey(template: Template) -> bool:
    """Whether any term differs between a grey neighbour (0) and a white one (-1)."""
    system = lower(template, Format(weight_frac=16))
    one = system.format.one
    for term in system.terms:
        centres = np.arange(-one, one + 1)
        if term.taken_from:  # the term reads the centre minus the neighbour
            grey, white = centres, centres + one
        else:
            grey, white = np.array([0]), np.array([-one])
        if not term.read.at_centre and (term.contribution(grey) != term.contribution(white)).any():
            return True
    return False
