"""Text in columns."""

from collections.abc import Sequence


def aligned(rows: Sequence[Sequence[str]], gap: str = " ", flush_right: bool = False) -> list[str]:
    """A line for each row, with no trailing space. A column that is always empty takes no room."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pad = str.rjust if flush_right else str.ljust
    return [
        gap.join(
            pad(cell, width) for cell, width in zip(row, widths, strict=True) if width
        ).rstrip()
        for row in rows
    ]
