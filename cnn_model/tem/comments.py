"""What the comments of a `.tem` file say. They are the only place that gives its settings."""

import re

_LABEL = re.compile(
    r"\b(function|temlibname|cnnmodel|given|setting|input|inistate|boundary|output|timing) ?[:=]",
    re.IGNORECASE,
)


class Comments:
    def __init__(self, text: str) -> None:
        lines = [" ".join(line.partition("%")[2].split()) for line in text.split("\n")]
        self.prose = " ".join(line.strip("% ") for line in lines if line)
        self._fields: dict[str, list[str]] = {}
        for line in lines:
            before, *labelled = _LABEL.split(line)
            if before.strip("% "):  # a sentence that happens to hold a label
                continue
            for label, value in zip(labelled[::2], labelled[1::2], strict=True):
                self._fields.setdefault(label.lower(), []).append(value.strip(" ,;%\x1a"))

    def __getitem__(self, label: str) -> str:
        """The text after a label, or "". Texts that disagree are joined, so that none wins."""
        return " / ".join(dict.fromkeys(self._fields.get(label, [])))
