"""From a `.tem` file to a template: its numbers, then its comments, then doubts about both."""

import warnings
from pathlib import Path

from cnn_model.errors import InputError, SettingWarning
from cnn_model.files.source import Source, read_source
from cnn_model.language.template import Template
from cnn_model.templates.tem.comments import Comments
from cnn_model.templates.tem.doubts import doubts
from cnn_model.templates.tem.sections import read_sections
from cnn_model.templates.tem.settings import with_settings

MAX_CHARACTERS = 1 << 20  # a thousand times the usual size


def read_tem(path: Path) -> Template:
    """Faithful to the file, at h = 1 and one step a generation. Warns where that may mislead."""
    source = _read(path)
    comments = Comments(source.text)
    template, guesses = with_settings(read_sections(source, name=path.stem), comments)
    for message, option in (*guesses, *doubts(template, comments)):
        warnings.warn(SettingWarning(f"{path}: {message}", option), stacklevel=2)
    return template


def _read(path: Path) -> Source:
    no_template = InputError(f"{path}: this is binary data, or text past 1 MiB; give a .tem file")
    try:
        with path.open("rb") as file:
            source = read_source(file, str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the template's path") from None
    except InputError:  # its advice is about pattern files
        raise no_template from None
    if len(source.text) > MAX_CHARACTERS:
        raise no_template
    return source
