"""Comments and strings for C and SystemRDL, in which users' text stays text."""

import re
import textwrap

from cnn_hdl.emit.text import quoted


def plain(text: str) -> str:
    """One ASCII line, with no comment mark, no trigraph, and no tag of SystemRDL's Perl."""
    return re.sub(r"\?(?=\?)|<(?=%)|%(?=>)", r"\g<0> ", quoted(text)[1:-1])


def comment(*paragraphs: str) -> str:
    """A block comment, since a backslash would carry a line comment on into the code."""
    lines = "\n\n".join(
        textwrap.fill(plain(each), 94, break_on_hyphens=False) for each in paragraphs
    ).splitlines()
    if len(lines) == 1:
        return f"/* {lines[0]} */"
    return "\n".join([f"/* {lines[0]}", *(f" * {line}".rstrip() for line in lines[1:]), " */"])


def rdl_string(text: str) -> str:
    return '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", plain(text)))
