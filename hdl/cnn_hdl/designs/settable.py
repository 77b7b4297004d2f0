"""All that software can set in one design: as registers, as words, and in the manifest."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from cnn_hdl.buses.registers import port_of
from cnn_hdl.buses.settings import Sizes, asked_size
from cnn_hdl.chain.layout import Layout
from cnn_hdl.interface.pixels import PixelFormat
from cnn_hdl.interface.programmable import Programmable
from cnn_hdl.interface.registers import Register, RegisterMap, size_registers
from cnn_hdl.interface.settings import Resizing, Settings, Store
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.lookup import lookup
from cnn_hdl.logic.word import Word


@dataclass(frozen=True, kw_only=True)
class Settable:
    size: tuple[int, int]
    sizes: Sizes | None = None
    parameters: Mapping[str, Register] = field(default_factory=dict)
    programmable: Programmable | None = None
    template: Sequence[Register] = ()  # those of a programmable stream

    def __bool__(self) -> bool:
        return bool(self.sizes or self.parameters or self.programmable)

    @property
    def size_registers(self) -> list[Register]:
        return self.sizes.registers if self.sizes else size_registers(*self.size, False)

    @property
    def other_registers(self) -> list[Register]:
        return [*self.parameters.values(), *self.template]

    def text(self) -> str:
        """For a header, below the table of registers."""
        return f"\n{self.sizes.text()}" if self.sizes else ""

    def asked_size(self, circuit: Circuit, prefix: str) -> dict[str, Word]:
        return asked_size(circuit, prefix, self.sizes) if self.sizes else {}

    def asked_numbers(self, circuit: Circuit) -> dict[str, Word]:
        """All but the size, as the registers have it now, by the name of each setting."""
        words = {each.name.lower(): circuit[port_of(each)] for each in self.other_registers}
        if self.programmable is None or not self.template:
            return words
        shape, mode = self.programmable, words.pop("mode")
        for matrix in "ab":
            weights = [words.pop(name.lower()) for name in shape.weight_names(matrix)]
            words[matrix] = Word.join(*reversed(weights))
        for register, setting in (("boundary", "border"), ("initial", "initial_word")):
            words[setting] = _stored(circuit, f"asked_{setting}", words.pop(register), shape)
        return words | {flag: mode.bit(bit) for bit, flag in enumerate(shape.mode_flags)}

    def described(
        self,
        subject: str,
        register_map: RegisterMap | None,
        growth: tuple[int, int],
        store: Store | None = None,
    ) -> Settings | None:
        """`subject` is the generated template or program, as TOML."""
        if not self or register_map is None:
            return None
        resizing = None
        if self.sizes:
            bad_size = register_map.mask("STATUS", "bad_size")
            resizing = Resizing(smallest=self.sizes.smallest, bad_size=bad_size, growth=growth)
        kept = [*(self.size_registers if self.sizes else ()), *self.other_registers]
        return Settings(
            subject=subject,
            registers={each.name: each for each in kept},
            resizing=resizing,
            parameters={name: each.name for name, each in self.parameters.items()},
            programmable=self.programmable,
            store=store,
        )


def sizes_for(
    layouts: Iterable[Layout], width: int, height: int, lanes: int, **pictures: int
) -> Sizes:
    """Those that every one of the layouts can take."""
    widths, heights = zip((lanes, 1), *(each.smallest for each in layouts), strict=True)
    smallest = max(widths), max(heights)
    return Sizes(smallest=smallest, largest=(width, height), lanes=lanes, **pictures)


def _stored(circuit: Circuit, name: str, code: Word, shape: Programmable) -> Word:
    """The word for a signed code, which is clipped as a pixel is."""
    values = np.arange(1 << code.width)
    codes = PixelFormat("code", shape.signal_frac).as_read(values, binary=False)
    return lookup(circuit, name, code, values, codes + (1 << shape.signal_frac))
