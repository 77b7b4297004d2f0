"""Settings that follow the instruction: tables on its number, each behind a register."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.lookup import table
from cnn_hdl.logic.word import Word


def field_of(circuit: Circuit, name: str, values: Sequence[int]) -> Word:
    """`values[instruction]`. The last serves any later instruction too."""
    if len(set(values)) == 1:
        return Word.constant(values[0])
    numbers = np.arange(len(values))
    entry = table(circuit, f"{name}_next", circuit["instruction"], numbers, np.array(values))
    return Clocked(circuit).register(name, entry)


def flag_of(circuit: Circuit, name: str, numbers: Collection[int]) -> Word:
    """High during the instructions with these numbers, and low during the others."""
    return field_of(circuit, name, [int(n in numbers) for n in range(max(numbers, default=0) + 2)])


def selected(circuit: Circuit, name: str, choices: Mapping[int, Word]) -> Word:
    """The word for the instruction, by its number. For any other instruction, any will do."""
    chosen, *others = dict.fromkeys(choices.values())
    for word in others:
        wanted = flag_of(circuit, f"{name}_select", [n for n in choices if choices[n] == word])
        chosen = circuit.select(name, wanted, word, chosen)
    return chosen
