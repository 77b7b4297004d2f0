"""What the flags mean when TEMPLATE is a program."""

from collections.abc import Iterable, Mapping

from cnn_model import InputError

# The flags that suit only a template, each with what a program has in its place.
_INSTEAD = {
    "time_step": "set time_step in the program's [templates.NAME]",
    "steps_per_generation": "set steps_per_generation in the program's [templates.NAME]",
    "output_function": "set output in the program's [templates.NAME]",
    "layer": "set result in the program's [templates.NAME]",
    "bias": "write bias= in a call, and change a parameter with --set NAME=VALUE",
    "start": "write initial= in a call",
    "initial": "write initial= in a call, and give further pictures with --input NAME=FILE",
    "bias_map": "write bias_map= in a call, and give further pictures with --input NAME=FILE",
    "mask": "write mask= in a call, and give further pictures with --input NAME=FILE",
    "steps": "its text says how long each call runs, so write steps= there",
    "generations": "its text says how long each call runs, so write steps= there",
}


def refuse_template_flags(name: str, given: Mapping[str, object]) -> None:
    """`given` has the flags' values by their names in Python, and may hold others too."""
    for key, mend in _INSTEAD.items():
        if given.get(key) not in (None, ()):
            flag = f"--{key.replace('_', '-')}"
            raise InputError(f"{flag} suits only a template, and {name!r} is a program; {mend}")


def named_values(words: Iterable[str], flag: str, form: str) -> dict[str, str]:
    """From the words NAME=VALUE of a flag that may be repeated."""
    values: dict[str, str] = {}
    for word in words:
        name, _, value = word.partition("=")
        if not name or not value:
            raise InputError(f"{flag} takes {form}, not {word!r}")
        if name in values:
            raise InputError(f"{flag} gives {name!r} twice; keep one")
        values[name] = value
    return values
