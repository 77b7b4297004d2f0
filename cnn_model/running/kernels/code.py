"""A function that is being written: its memory, its variables, its branches and its loops.

Python that uses it runs once, and leaves instructions behind. So Python's own `for` and `if` unroll
and specialise the function, and `loop` and `when` are what happens when it is called.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from llvmlite import ir

from cnn_model.running.kernels.values import Value, type_of


class Variable:
    def __init__(self, room: Any, start: Value) -> None:
        self._room, self._start = room, start
        self.value = start

    @property
    def value(self) -> Value:
        return Value(self._start.builder, self._start.builder.load(self._room))

    @value.setter
    def value(self, value: Value) -> None:
        self._start.builder.store(value.raw, self._room)


class Code:
    """`code[name]` is a parameter. Each is a number or an address, of 64 bits."""

    def __init__(self, parameters: Sequence[str]) -> None:
        self.parameters = parameters
        signature = ir.FunctionType(ir.VoidType(), [type_of(64)] * len(parameters))
        self._function = ir.Function(ir.Module(), signature, "kernel")
        self._entry = ir.IRBuilder(self._function.append_basic_block())  # for room on the stack
        self._builder = ir.IRBuilder(self._function.append_basic_block())
        self._entry.position_before(self._entry.branch(self._builder.block))

    def __getitem__(self, name: str) -> Value:
        return Value(self._builder, self._function.args[self.parameters.index(name)])

    def finish(self) -> str:
        """The function in LLVM's language."""
        self._builder.ret_void()
        return str(self._function.module)

    def constant(self, number: int | list[int], bits: int = 64, lanes: int | None = None) -> Value:
        return Value(self._builder, type_of(bits, lanes)(number))

    def variable(self, start: Value) -> Variable:
        return Variable(self._entry.alloca(start.raw.type), start)

    def load(self, array: Value, index: Value, bits: int = 64, lanes: int | None = None) -> Value:
        """Nothing checks an index."""
        pointer = self._pointer(array, index, bits, lanes)
        return Value(self._builder, self._builder.load(pointer, align=bits // 8))

    def store(self, array: Value, index: Value, value: Value) -> None:
        pointer = self._pointer(array, index, value.bits, value.lanes)
        self._builder.store(value.raw, pointer, align=value.bits // 8)

    def look_up(self, table: Value, indices: Value, bits: int) -> Value:
        """A lane at a time, which on many processors is no slower than their own gather."""
        assert indices.lanes is not None
        asked, found = (self._room(each, indices.lanes) for each in (indices.bits, bits))
        self.store(asked, self.constant(0), indices)
        with self.loop(0, indices.lanes, 4) as first:
            for lane in (first + n for n in range(4)):
                index = self.load(asked, lane, indices.bits)
                self.store(found, lane, self.load(table, index, bits))
        return self.load(found, self.constant(0), bits, indices.lanes)

    def when(self, condition: Value, likely: bool | None = None) -> AbstractContextManager[object]:
        return self._builder.if_then(condition.raw, likely)

    def amended(
        self, values: list[Value], rarely: Value, amend: Callable[[], list[Value]]
    ) -> list[Value]:
        """The values, or where the condition holds, those that `amend` gives."""
        variables = [self.variable(value) for value in values]
        with self.when(rarely, likely=False):
            for variable, value in zip(variables, amend(), strict=True):
                variable.value = value
        return [variable.value for variable in variables]

    @contextmanager
    def as_long_as(self, condition: Callable[[], Value]) -> Iterator[None]:
        test, body, after = (self._function.append_basic_block() for _ in range(3))
        self._builder.branch(test)
        self._builder.position_at_end(test)
        self._builder.cbranch(condition().raw, body, after)
        self._builder.position_at_end(body)
        yield
        self._builder.branch(test)
        self._builder.position_at_end(after)

    @contextmanager
    def loop(self, start: Value | int, stop: Value | int, step: int = 1) -> Iterator[Value]:
        counter = self.variable(self.constant(0).like(start))
        with self.as_long_as(lambda: counter.value < stop):
            yield counter.value
            counter.value += step

    def _room(self, bits: int, lanes: int) -> Value:
        room = self._entry.alloca(type_of(bits, lanes))
        return Value(self._builder, self._builder.ptrtoint(room, type_of(64)))

    def _pointer(self, array: Value, index: Value, bits: int, lanes: int | None) -> Any:
        start = self._builder.inttoptr(array.raw, type_of(bits).as_pointer())
        element = self._builder.gep(start, [index.to(64).raw])
        return self._builder.bitcast(element, type_of(bits, lanes).as_pointer())
