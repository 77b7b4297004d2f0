"""What the comments of a `.tem` file say. They are the only place that gives its settings."""

import re

_LABEL = re.compile(r"\b([A-Za-z]{1,30}) ?[:=]")
_SETTINGS = ("input", "inistate", "boundary", "biasmap", "fixedstatemap")
_SPACED_MAP = re.compile(r"(?i)\b(?:bias|fixed[ _-]?state)[ _-]?map(?= ?[:=])")


class Comments:
    """`%Label: text` takes the whole line, but settings may share one."""

    def __init__(self, text: str) -> None:
        tails = (line.partition("%")[2].strip("%\x1a \t") for line in text.split("\n"))
        lines = [" ".join(tail.split()) for tail in tails if tail]
        self.prose = " ".join(lines)
        self.other_settings: list[tuple[str, str]] = []  # such as TimeStep:0.1
        self._fields: dict[str, list[str]] = {}
        for line in lines:
            joined = _SPACED_MAP.sub(lambda label: re.sub("[ _-]", "", label[0]), line)
            if not (first := _LABEL.match(joined)):
                continue
            if first[1].lower() in ("setting", "settings", *_SETTINGS):
                self._add_settings(joined)
            else:
                self._add(first[1], line[first.end() :].strip())

    def __getitem__(self, label: str) -> str:
        """The text after a label, or "". If the label has several texts, all are joined."""
        return " / ".join(dict.fromkeys(self._fields.get(label, [])))

    def _add_settings(self, line: str) -> None:
        _, *parts = _LABEL.split(line)
        for label, padded in zip(parts[::2], parts[1::2], strict=True):
            value = padded.strip(" ,;")
            if label.lower() in _SETTINGS:
                self._add(label, value)
            elif value not in ("", "-"):
                self.other_settings.append((label, value))

    def _add(self, label: str, value: str) -> None:
        self._fields.setdefault(label.lower(), []).append(value)
