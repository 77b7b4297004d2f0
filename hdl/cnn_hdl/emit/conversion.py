"""MyHDL's conversion of one block to Verilog statements, and a quicker elaboration.

This is the only file that depends on MyHDL's private names, and the reason why its version is
pinned. MyHDL analyses each process, and a subclass of its writer sets the style. Each pin is
written as ${pin}, so a block is converted once for all its uses.
"""

import ast
import inspect
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from io import StringIO
from types import FrameType, SimpleNamespace
from typing import Any, NamedTuple

from myhdl import _block, _instance
from myhdl.conversion._analyze import _analyzeGens
from myhdl.conversion._misc import _kind
from myhdl.conversion._toVerilog import _annotateTypes, _ConvertVisitor, opmap

from cnn_hdl.logic.gates import new_signal

_ANY_WIDTH = 64
_FRAMES_READ = 6
_PREFIX = "m_"  # MyHDL's name for m.pin is m_pin


class Pin(NamedTuple):
    """All that the text depends on. A bit that is tied high or low has a `value`."""

    name: str
    kind: str  # "bit", "vector", "symbol" or "number"
    value: int | None = None


class Statements(NamedTuple):
    """One process."""

    lines: tuple[str, ...]
    inputs: frozenset[str]
    outputs: frozenset[str]
    is_procedural: bool  # so that its outputs are `reg`
    is_clocked: bool


@contextmanager
def quick_elaboration() -> Iterator[None]:
    """For every gate, MyHDL has `inspect` read the source of each frame on the stack, three times.

    It needs only the nearest frames and their names, so meanwhile it gets just those.
    """
    quick = SimpleNamespace(
        stack=_nearest_frames,
        getsourcefile=cache(inspect.getsourcefile),
        getsourcelines=cache(inspect.getsourcelines),
    )
    _block.inspect = _instance.inspect = quick
    try:
        yield
    finally:
        _block.inspect = _instance.inspect = inspect


def _nearest_frames() -> list[tuple[FrameType, None, None, str]]:
    records: list[tuple[FrameType, None, None, str]] = []
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and len(records) < _FRAMES_READ:
        records.append((frame, None, None, frame.f_code.co_name))
        frame = frame.f_back
    return records


@cache
def converted(block: Any, pins: tuple[Pin, ...]) -> list[Statements]:
    def stand_in(pin: Pin) -> Any:
        widths = {"bit": 1, "vector": _ANY_WIDTH}
        return new_signal(widths[pin.kind]) if pin.kind in widths else pin.value

    with quick_elaboration():
        elaborated = block(SimpleNamespace(**{pin.name: stand_in(pin) for pin in pins}))
    trees = _analyzeGens(elaborated.subs, {})
    _annotateTypes(trees)
    return [_Writer(tree, pins).statements() for tree in trees]


class _Writer(_ConvertVisitor):  # type: ignore[misc]
    """It leaves out labels, needless brackets, and whatever a tied bit rules out."""

    def __init__(self, tree: Any, pins: Sequence[Pin]) -> None:
        super().__init__(tree, StringIO())
        self._pins = {_PREFIX + pin.name: pin for pin in pins}
        self._is_procedural = tree.kind != _kind.SIMPLE_ALWAYS_COMB
        self.okSigAss = tree.kind == _kind.ALWAYS_DECO  # which means <=

    def statements(self) -> Statements:
        self.visit(self.tree)
        lines = tuple(line.rstrip() for line in self.buf.getvalue().splitlines() if line.strip())
        inputs, outputs = (
            frozenset(self._pins[name].name for name in names if name in self._pins)
            for names in (self.tree.inputs, self.tree.outputs)
        )
        if self.okSigAss:
            inputs |= {"clk"}
        return Statements(lines, inputs, outputs, self._is_procedural, self.okSigAss)

    def visit_FunctionDef(self, node: Any) -> None:
        self.writeDoc(node)
        if not self._is_procedural:
            self.visit_stmt(node.body)
            return
        self.write("always @(posedge ${clk}) " if self.okSigAss else "always @* ")
        self._suite(node.body)

    def visit_Assign(self, node: Any) -> None:
        if not self._is_procedural:
            self.write("assign ")
        node.value = self._folded(node.value)
        super().visit_Assign(node)

    def mapToIf(self, node: Any) -> None:
        branches, otherwise = [], node.else_
        for test, suite in node.tests:
            test = self._folded(test)
            if not isinstance(test, ast.Constant):
                branches.append((test, suite))
            elif test.value:
                otherwise = suite
                break
        if not branches:
            self.visit_stmt(otherwise)
            return
        for number, (test, suite) in enumerate(branches):
            self.write(" else if (" if number else "if (")
            self.visit(test)
            self.write(") ")
            self._suite(suite)
        if otherwise:
            self.write(" else ")
            self._suite(otherwise)

    def mapToCase(self, node: Any) -> None:
        self.write("case (")
        self.visit(node.caseVar)
        self.write(")")
        self.indent()
        for test, suite in node.tests:
            self.writeline()
            self.visit(test.comparators[0])
            self.write(": ")
            self._suite(suite)
        self.writeline()
        self.write("default: ")
        self._suite(node.else_)
        self.dedent()
        self.writeline()
        self.write("endcase")

    def visit_BoolOp(self, node: ast.BoolOp) -> None:
        self._infix(node.op, node.values, bracketed=(ast.BoolOp,))

    def visit_Compare(self, node: ast.Compare) -> None:
        self._infix(node.ops[0], [node.left, *node.comparators], (ast.BoolOp, ast.Compare))

    def visit_BinOp(self, node: ast.BinOp) -> None:
        continues = isinstance(node.left, ast.BinOp) and type(node.left.op) is type(node.op)
        self._operand(node.left, () if continues else (ast.BinOp,))
        self.write(f" {opmap[type(node.op)]} ")
        self._operand(node.right, (ast.BinOp,))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> None:
        self.write(opmap[type(node.op)])
        self._operand(node.operand, (ast.BoolOp, ast.Compare, ast.BinOp))

    def accessSlice(self, node: Any) -> None:
        self.visit(node.value)
        self.write(f"[{self.getVal(node.slice.lower) - 1}:{self.getVal(node.slice.upper)}]")

    def getName(self, node: ast.Name) -> None:
        pin = self._pins[node.id]
        self.write(pin.value if pin.kind == "number" else f"${{{pin.name}}}")

    def _suite(self, statements: Sequence[ast.stmt]) -> None:
        self.write("begin")
        self.indent()
        self.visit_stmt(statements)
        self.dedent()
        self.writeline()
        self.write("end")

    def _infix(
        self, op: ast.AST, operands: Sequence[ast.expr], bracketed: tuple[type, ...]
    ) -> None:
        for number, operand in enumerate(operands):
            if number:
                self.write(f" {opmap[type(op)]} ")
            self._operand(operand, bracketed)

    def _operand(self, node: ast.expr, bracketed: tuple[type, ...]) -> None:
        opening, closing = "()" if isinstance(node, bracketed) else ("", "")
        self.write(opening)
        self.visit(node)
        self.write(closing)

    def _folded(self, node: ast.expr) -> ast.expr:
        """A condition without its tied bits."""
        if isinstance(node, ast.Name):
            pin = self._pins[node.id]
            return _level(bool(pin.value)) if pin.kind == "bit" and pin.value is not None else node
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            operand = self._folded(node.operand)
            if isinstance(operand, ast.Constant):
                return _level(not operand.value)
            return ast.UnaryOp(node.op, operand)
        if not isinstance(node, ast.BoolOp):
            return node
        deciding, operands = isinstance(node.op, ast.Or), []
        for operand in map(self._folded, node.values):
            if not isinstance(operand, ast.Constant):
                operands.append(operand)
            elif operand.value == deciding:
                return operand
        if len(operands) > 1:
            return ast.BoolOp(node.op, operands)
        return operands[0] if operands else _level(not deciding)


def _level(is_high: bool) -> ast.Constant:
    constant: Any = ast.Constant(is_high)
    constant.obj = is_high  # where MyHDL looks for the value
    return constant
