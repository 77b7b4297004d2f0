import pytest

from cnn_model.errors import InputError
from cnn_model.language.rule import Rule


@pytest.mark.parametrize(
    "text",
    ["B3/S23", "b3/s23", "B3/s32", "23/3", "S23/B3", "b3s23", "s23b3", "B3/23", "23/B3", "3/S23",
     "Life", "LifeHistory", " B3 / S23 "],
)  # fmt: skip
def test_spellings_of_life(text):
    assert Rule.parse(text) == Rule(frozenset({3}), frozenset({2, 3}))


@pytest.mark.parametrize(
    ("text", "canonical"),
    [("3/23", "B23/S3"), ("B2/S", "B2/S"), ("/2", "B2/S"), ("2/", "B/S2"), ("B234", "B234/S"),
     ("b80/s81", "B08/S18")],
)  # fmt: skip
def test_canonical_form(text, canonical):
    assert str(Rule.parse(text)) == canonical


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("B2c3c/S", "non-totalistic"),
        ("B2-a/S12", "non-totalistic"),
        ("345/3/6", "Generations"),
        ("B2/S/C3", "Generations"),
        ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
        ("B2/S34H", "hexagonal"),
        ("B13/S012V", "von Neumann"),
        ("MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAW", "MAP"),
        ("W110", "Wolfram"),
        ("B36/S23History", "History"),
        ("LifeSuper", "Super"),
        ("WireWorld", "named rule table"),
        ("B3/S23:T8,8", "grid suffix"),
        ("B39/S23", "9 neighbours"),
        ("", "no rule"),
        ("23", "no rule"),
        ("B" + "3" * 300 + "/S23", "no rule"),
    ],
)
def test_other_rules_are_refused_by_name(text, cause):
    with pytest.raises(InputError, match=cause):
        Rule.parse(text)
