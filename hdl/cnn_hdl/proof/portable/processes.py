"""The rules under which an `always` block or a function simulates as the logic made from it."""

from collections.abc import Iterator
from typing import Any

from pyslang.ast import (
    Compilation,
    EdgeKind,
    ExpressionKind,
    StatementKind,
    SymbolKind,
    TimingControlKind,
    VisitAction,
)

from cnn_hdl.proof.portable.doubt import Doubt

_SIGNALS = (SymbolKind.Net, SymbolKind.Variable, SymbolKind.FormalArgument)
_EDGES = (EdgeKind.PosEdge, EdgeKind.NegEdge, EdgeKind.BothEdges)


def check_processes(compilation: Compilation) -> None:
    def check(symbol: Any) -> None:
        if not symbol.parentScope.isUninstantiated:
            checks[symbol.kind](symbol)

    checks = {SymbolKind.ProceduralBlock: _check_always, SymbolKind.Subroutine: _check_function}
    visitors = {SymbolKind.Instance: _skip_a_copy, **dict.fromkeys(checks, check)}
    compilation.getRoot().visit(lookup_table=visitors)


def _skip_a_copy(instance: Any) -> VisitAction:
    return VisitAction.Advance if instance.canonicalBody is None else VisitAction.Skip


def _check_always(block: Any) -> None:
    if block.body.kind != StatementKind.Timed:
        raise Doubt(block.location, "an always block does not start with its sensitivity list")
    timing, flow = block.body.timing, _Flow(block.body.stmt)
    events = _found(timing, TimingControlKind.SignalEvent)
    if not any(event.edge in _EDGES for event in events):
        _check_combinational(flow)
        if not flow.inputs:
            raise Doubt(block.location, "a block reads no signal, so a simulator never runs it")
        if timing.kind != TimingControlKind.ImplicitEvent:
            listed = {_whole(event.expr) for event in events}
            for read in flow.inputs:
                if read.symbol not in listed:
                    cause = f"{read.symbol.name} is missing from the sensitivity list"
                    raise Doubt(block.location, cause)
    elif len(events) > 1:
        raise Doubt(block.location, "a clocked block waits for more than the rising edge of clk")
    else:
        _check_clocked(flow)


def _check_clocked(flow: "_Flow") -> None:
    """A variable of the block's own cannot be read by another block, so it is in no race."""
    for target in flow.blocking:
        name = target.symbol.name
        if not target.symbol.parentScope.isProceduralContext:
            raise _doubt(target, f"a clocked block gives {name} a blocking assignment; use <=")
        if any(other.symbol is target.symbol for other in flow.nonblocking):
            raise _doubt(target, f"{name} is assigned with both = and <=")


def _check_combinational(flow: "_Flow") -> None:
    for target in flow.nonblocking:
        name = target.symbol.name
        raise _doubt(target, f"{name} has a non-blocking assignment without a clock; use =")
    for read in flow.early_reads:
        if read.symbol in flow.written:
            raise _doubt(read, f"{read.symbol.name} is read before the block has set all of it")


def _check_function(function: Any) -> None:
    """A simulator keeps a function's variables between calls, and watches only its arguments."""
    flow, arguments = _Flow(function.body), set(function.arguments)
    for read in flow.early_reads:
        if read.symbol not in arguments:
            cause = (
                f"{function.name} reads {read.symbol.name}, which it is not given and has not set"
            )
            raise _doubt(read, cause)
    for target in flow.blocking + flow.nonblocking:
        if not target.symbol.parentScope.isProceduralContext:
            raise _doubt(target, f"{function.name} sets {target.symbol.name}, outside itself")
    if function.returnValVar not in flow.always_set:
        raise Doubt(function.location, f"{function.name} does not set all its result on each path")


class _Flow:
    """What a statement reads and writes. An early read may see a value from before it began."""

    def __init__(self, statement: Any) -> None:
        self.blocking: list[Any] = []
        self.nonblocking: list[Any] = []
        self.early_reads: list[Any] = []
        self.always_set = self._follow(statement, frozenset())
        self.written = {target.symbol for target in self.blocking}
        self.inputs = [read for read in self.early_reads if read.symbol not in self.written]

    def _follow(self, statement: Any, known: frozenset[Any]) -> frozenset[Any]:
        """From the variables that are surely set before a statement, to those after it."""
        if statement is None:
            return known
        match statement.kind:
            case StatementKind.Empty | StatementKind.VariableDeclaration:
                return known
            case StatementKind.Block:
                return self._follow(statement.body, known)
            case StatementKind.List:
                for each in statement.list:
                    known = self._follow(each, known)
                return known
            case StatementKind.ExpressionStatement:
                return self._assign(statement.expr, known)
            case StatementKind.Conditional:
                tests = [condition.expr for condition in statement.conditions]
                return self._branch(tests, [statement.ifTrue, statement.ifFalse], known)
            case StatementKind.Case:
                labels = [label for item in statement.items for label in item.expressions]
                branches = [*(item.stmt for item in statement.items), statement.defaultCase]
                return self._branch([statement.expr, *labels], branches, known)
            case StatementKind.ForLoop:
                for start in statement.initializers:
                    known = self._assign(start, known)
                self._read(statement.stopExpr, known)
                after_body = self._follow(statement.body, known)
                for step in statement.steps:
                    self._assign(step, after_body)
                return known
        raise _doubt(statement, "a block waits or loops in a way that not every tool synthesises")

    def _branch(self, tests: list[Any], branches: list[Any], known: frozenset[Any]) -> Any:
        for test in tests:
            self._read(test, known)
        return frozenset.intersection(*(self._follow(branch, known) for branch in branches))

    def _assign(self, assignment: Any, known: frozenset[Any]) -> frozenset[Any]:
        if assignment.kind != ExpressionKind.Assignment:
            raise _doubt(assignment, "a statement is not an assignment")
        self._read(assignment.right, known)
        parts = list(_parts(assignment.left))
        for part in parts:
            target, *indices = _signals(part)
            self.early_reads += [index for index in indices if index.symbol not in known]
            (self.nonblocking if assignment.isNonBlocking else self.blocking).append(target)
        return known if assignment.isNonBlocking else known | {_whole(part) for part in parts}

    def _read(self, expression: Any, known: frozenset[Any]) -> None:
        self.early_reads += [read for read in _signals(expression) if read.symbol not in known]


def _parts(target: Any) -> Iterator[Any]:
    if target.kind == ExpressionKind.Concatenation:
        for operand in target.operands:
            yield from _parts(operand)
    else:
        yield target


def _whole(expression: Any) -> Any:
    """The signal, if the expression is all of one."""
    return expression.symbol if expression.kind == ExpressionKind.NamedValue else None


def _signals(expression: Any) -> list[Any]:
    """Each mention of a signal, from left to right."""
    names = _found(expression, ExpressionKind.NamedValue) if expression else []
    return [name for name in names if name.symbol.kind in _SIGNALS]


def _found(node: Any, kind: Any) -> list[Any]:
    found: list[Any] = []
    node.visit(lookup_table={kind: found.append})
    return found


def _doubt(node: Any, cause: str) -> Doubt:
    return Doubt(node.sourceRange.start, cause)
