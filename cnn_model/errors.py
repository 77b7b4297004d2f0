"""What can go wrong, sorted by who has to mend it."""

import warnings


class DtcnnError(Exception):
    """Base of every error that this project raises on purpose."""


class InputError(DtcnnError, ValueError):
    """A file, a name or an argument cannot be used. The message gives the cause and the mend."""


class ToolError(DtcnnError, RuntimeError):
    """An outside tool is missing, crashed or hung."""


class DtcnnWarning(UserWarning):
    """The work goes on, but the result may not be what was meant."""


def warn(message: str) -> None:
    warnings.warn(message, DtcnnWarning, stacklevel=3)


class SettingWarning(DtcnnWarning):
    """A template's own setting is likely wrong. `option` is the option that mends it.

    Where any of several does, it has their names with spaces between. "steps" means any length.
    """

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option
