"""What the writer writes, the reader reads back."""

from fractions import Fraction

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cnn_model import Template, load_template, template_names
from cnn_model.fixed import Format
from cnn_model.language.functions import Piece, Pieces
from cnn_model.templates.quantised_text import quantised_comments
from cnn_model.templates.toml_writer import quoted, template_toml
from random_templates import random_case


@pytest.fixture(scope="module")
def reloaded(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "written.toml"

    def reloaded(template):
        text = template_toml(template) + quantised_comments(template, Format())
        assert text.replace("\n", "").isprintable()
        path.write_bytes(text.encode())
        return load_template(path)

    return reloaded


def test_the_library_and_random_templates(reloaded):
    templates = [*map(load_template, template_names())]
    templates += [random_case(seed).template for seed in range(40)]
    assert [*map(reloaded, templates)] == templates


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text())
@example('*/ """ \\ \nz = 5\r\x1b[2J\x7f\0\ufeff\u2028\U000e0001\x1a')
@example("a.b")
def test_any_text_stays_text(reloaded, text):
    everywhere = Pieces((Piece(None, None, Fraction(1, 10**30)),))
    functions = {text: everywhere, f"{text} unused": Pieces(())}
    template = Template(name=text, description=text, A=[[[text, 1]]], functions=functions)
    assert reloaded(template) == template


def test_ordinary_text_keeps_the_spelling_that_stored_designs_have():
    assert quoted('K\u00e9k "a\\b"\t\n\xa0') == '"K\u00e9k ' + r'\"a\\b\"\t\n\u00A0"'


def test_a_name_from_an_undecodable_file_name(reloaded):
    assert reloaded(Template(name="k\udce9k")).name == "k\N{REPLACEMENT CHARACTER}k"
