"""From a program's text to its statements. The text is parsed as Python, and never executed."""

import ast
import textwrap
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from math import prod
from typing import Any

from cnn_model.errors import InputError
from cnn_model.fixed import bounded, exact, whole
from cnn_model.language.changes import in_result_layer, starting_from, taking, with_second_picture
from cnn_model.language.keys import suggestion
from cnn_model.language.template import Template, layers_of
from cnn_model.programs import operations
from cnn_model.programs.statements import (
    RESULT,
    TEMPORARY,
    Block,
    Call,
    Comparison,
    For,
    Operand,
    Statement,
    While,
    calls_in,
)

MAX_STATEMENTS = 1000
MAX_DEPTH = 8
MAX_CALLS = 4000  # operators count too
MAX_CHARACTERS = 200_000
MAX_REPEATS = 10**8  # of one statement by the `for` loops round it, and of a call's steps

_LOGIC = {ast.BitAnd: operations.AND, ast.BitOr: operations.OR, ast.BitXor: operations.XOR}
_PICTURE_KEYWORDS = {"initial": "second", "bias_map": "bias_map", "mask": "mask"}
_KEYWORDS = (*_PICTURE_KEYWORDS, "steps", "boundary", "bias", "turn")
_STATEMENT_FORMS = "name = picture, for i in range(N):, while changing(a): or while any(a):"


class TextError(InputError):
    """A fault at a line of the program's text."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True, kw_only=True)
class Context:
    """All that the text may refer to."""

    inputs: Collection[str]
    parameters: Mapping[str, Fraction]
    template_called: Callable[[str], Template]
    weight_frac: int


def syntax_tree(text: str) -> ast.Module:
    if len(text) > MAX_CHARACTERS:
        raise TextError(1, f"the program is past the limit of {MAX_CHARACTERS:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):  # of odd literals, which are refused later
            return ast.parse(textwrap.dedent(text))
    except SyntaxError as error:
        raise TextError(error.lineno or 1, f"{error.msg}; write {_STATEMENT_FORMS}") from None
    except (RecursionError, MemoryError):
        raise TextError(1, "an expression nests too deeply; give its parts names") from None
    except ValueError as error:
        raise TextError(1, f"this is not plain text ({error})") from None


def names_called(tree: ast.Module) -> set[str]:
    calls = (node.func for node in ast.walk(tree) if isinstance(node, ast.Call))
    return {callee.id for callee in calls if isinstance(callee, ast.Name)}


def parse(tree: ast.Module, context: Context) -> Block:
    parser = _Parser(tree, context)
    block = parser.block(tree.body)
    if RESULT not in parser.pictures or all(call.target != RESULT for call in calls_in(block)):
        last = tree.body[-1].end_lineno if tree.body else 1
        cause = "may not be set" if RESULT in parser.assigned_so_far else "is never set"
        raise TextError(last or 1, f"result {cause}; end the program with result = PICTURE")
    return block


@contextmanager
def _blaming(node: ast.expr | ast.stmt | ast.keyword) -> Iterator[None]:
    try:
        yield
    except TextError:
        raise
    except InputError as error:
        raise TextError(node.lineno, str(error)) from None
    except RecursionError:
        raise TextError(node.lineno, "the expression nests too deeply; name its parts") from None


class _Parser:
    def __init__(self, tree: ast.Module, context: Context) -> None:
        self._context = context
        self.pictures = set(context.inputs)  # those that are sure to be set by now
        self.assigned_so_far: set[str] = set()
        stored = (n for n in ast.walk(tree) if isinstance(n, ast.Name))
        self._assigned = {node.id for node in stored if isinstance(node.ctx, ast.Store)}
        self._loops: list[tuple[str | None, int]] = []  # each one's variable and count
        self._statements, self._calls = count(1), count(1)

    def block(self, nodes: list[ast.stmt]) -> Block:
        items: list[Call | For | While] = []
        for node in nodes:
            with _blaming(node):
                items += self._statement(node)
        return tuple(items)

    def _statement(self, node: ast.stmt) -> Block:
        if (number := next(self._statements)) > MAX_STATEMENTS:
            raise InputError(f"the program is past the limit of {MAX_STATEMENTS:,} statements")
        statement = Statement(number, node.lineno, _shown(node))
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                return self._assign(statement, name, value)
            case ast.AugAssign(target=ast.Name(id=name) as old, op=operator, value=value):
                both = ast.copy_location(ast.BinOp(old, operator, value), node)
                return self._assign(statement, name, both)
            case ast.For(target=ast.Name(id=name), iter=ast.Call() as call, orelse=[]):
                return self._for(statement, name, call, node.body)
            case ast.While(
                test=ast.Call(ast.Name(id="changing" | "any" as test), [picture], []), orelse=[]
            ):
                return self._while(statement, test, picture, node.body)
            case ast.Expr():
                raise InputError(f"the value of {statement.text} goes nowhere; write name = ...")
        raise InputError(f"{statement.text} is not a program's statement; write {_STATEMENT_FORMS}")

    def _assign(self, statement: Statement, name: str, value: ast.expr) -> Block:
        if name in self._context.parameters or name in dict(self._loops):
            raise InputError(
                f"{name!r} is a number, and cannot hold a picture; choose another name"
            )
        calls = _Expression(self, statement).into(name, value)
        self.pictures.add(name)
        self.assigned_so_far.add(name)
        return calls

    def _for(self, statement: Statement, name: str, call: ast.Call, body: list[ast.stmt]) -> Block:
        if getattr(call.func, "id", None) != "range" or len(call.args) != 1 or call.keywords:
            raise InputError("a for loop goes over range(N), with one whole number")
        taken = name in self.pictures or name in self._context.parameters
        if taken or (name != "_" and name in dict(self._loops)):
            raise InputError(f"{name!r} is in use; give the loop another variable")
        times = self.whole_number(call.args[0], "a loop's count", 0)
        if times * prod(each for _, each in self._loops) > MAX_REPEATS:
            raise InputError("the loops are past the limit of 10^8 rounds")
        inner = self._loop_body(name, times, body, may_not_run=times == 0)
        return (
            (For(statement=statement, variable=name, count=times, body=inner),)
            if times and inner
            else ()
        )

    def _while(
        self, statement: Statement, test: str, value: ast.expr, body: list[ast.stmt]
    ) -> Block:
        """An expression is worked out before the loop, and again at the end of each round."""
        if isinstance(value, ast.Name):
            picture = self.picture_named(value)
            inner = self._loop_body(None, 1, body, may_not_run=test == "any")
            if not inner:
                raise InputError("the loop does nothing, as it holds only range(0); remove it")
            return (While(statement=statement, test=test, picture=picture, body=inner),)
        picture = f"{TEMPORARY}test{len(self._loops)}"
        before = _Expression(self, statement).into(picture, value)
        inner = self._loop_body(None, 1, body, may_not_run=test == "any")
        inner += _Expression(self, statement).into(picture, value)
        return (*before, While(statement=statement, test=test, picture=picture, body=inner))

    def _loop_body(
        self, variable: str | None, times: int, body: list[ast.stmt], may_not_run: bool
    ) -> Block:
        if len(self._loops) == MAX_DEPTH:
            raise InputError(f"the loops are past the limit of {MAX_DEPTH} deep")
        before = set(self.pictures)
        self._loops.append((variable, max(times, 1)))
        inner = self.block(body)
        self._loops.pop()
        if may_not_run:
            self.pictures = before
        return inner

    def picture_named(self, node: ast.Name) -> str:
        name = node.id
        if name in self.pictures:
            return name
        if name in self._context.parameters:
            raise InputError(f"the parameter {name!r} may stand only as bias= or in a comparison")
        if name in dict(self._loops):
            raise InputError(f"the loop's variable {name!r} may stand only as turn=")
        if name in self.assigned_so_far:
            raise InputError(f"{name!r} is set only in a loop that may not run; set it before that")
        if name in self._assigned:
            raise InputError(f"{name!r} is used before it is set; set it on an earlier line")
        known = sorted(each for each in self.pictures if not each.startswith(TEMPORARY))
        mend = suggestion(name, known) or f"; the pictures here are {', '.join(known)}"
        raise InputError(f"no picture is called {name!r}{mend}")

    def number(self, node: ast.expr, what: str) -> Fraction:
        """A literal or a parameter."""
        parameters = self._context.parameters
        if isinstance(node, ast.Name) and node.id in parameters:
            return parameters[node.id]
        if (value := _literal(node)) is None:
            mend = suggestion(_shown(node), list(parameters))
            raise InputError(f"{what} must be a number or a parameter, not {_shown(node)}{mend}")
        return bounded(value, what)

    def is_number(self, node: ast.expr) -> bool:
        return _literal(node) is not None or getattr(node, "id", None) in self._context.parameters

    def whole_number(self, node: ast.expr, what: str, least: int) -> int:
        value = _literal(node)
        return whole(_shown(node) if value is None else value, what, least, MAX_REPEATS)

    def turn(self, node: ast.expr) -> int | str:
        if isinstance(node, ast.Name) and node.id in dict(self._loops):
            return node.id
        if not isinstance(value := _literal(node), int):
            raise InputError(
                f"turn must be a whole number or a loop's variable, not {_shown(node)}"
            )
        return value

    def template_called(self, name: str) -> Template:
        return self._context.template_called(name)

    def comparing(self, comparison: Comparison) -> Template:
        return operations.comparison(*comparison, self._context.weight_frac)

    def count_a_call(self) -> None:
        if next(self._calls) > MAX_CALLS:
            raise InputError(f"the program is past the limit of {MAX_CALLS:,} calls and operators")


class _Expression:
    """Turns one statement's expression into calls."""

    def __init__(self, parser: _Parser, statement: Statement) -> None:
        self._parser, self._statement = parser, statement
        self._calls: list[Call] = []

    def into(self, target: str, node: ast.expr) -> Block:
        value = self._operand(node)
        if not self._calls:
            self._add(operations.COPY, {"input": value})
        return (*self._calls[:-1], replace(self._calls[-1], target=target))

    def _operand(self, node: ast.expr) -> Operand:
        with _blaming(node):
            if (value := _literal(node)) is not None:
                return bounded(value, "a number that stands for a picture", 1)
            match node:
                case ast.Name():
                    return self._parser.picture_named(node)
                case ast.Call(func=ast.Name(id=name)):
                    return self._call(name, node)
                case ast.UnaryOp(op=ast.Invert(), operand=inner):
                    return self._add(operations.NOT, {"input": self._operand(inner)})
                case ast.BinOp(left, operator, right) if type(operator) in _LOGIC:
                    both = {"input": self._operand(left), "second": self._operand(right)}
                    return self._add(_LOGIC[type(operator)], both)
                case ast.Compare(left, [ast.Gt() | ast.Lt() as operator], [right]):
                    return self._compare(left, isinstance(operator, ast.Gt), right)
            raise InputError(f"{_shown(node)} is not a picture; {_mend_for(node)}")

    def _compare(self, left: ast.expr, above: bool, right: ast.expr) -> str:
        if self._parser.is_number(left) and not self._parser.is_number(right):
            left, above, right = right, not above, left
        if isinstance(right, ast.BinOp) and type(right.op) in _LOGIC:
            raise InputError("&, | and ^ bind more tightly than > and <; write (a > 0) & b")
        picture = self._operand(left)
        test = Comparison(above, self._parser.number(right, "what a picture is compared with"))
        template, parameter = self._parser.comparing(test), _name_of(right)
        return self._add(template, {"input": picture}, comparison=test, parameter=parameter)

    def _call(self, name: str, node: ast.Call) -> str:
        parser = self._parser
        template, given = parser.template_called(name), _keywords(name, node)
        arguments = {"input": self._operand(node.args[0])}
        arguments |= {
            picture: self._operand(given[keyword])
            for keyword, picture in _PICTURE_KEYWORDS.items()
            if keyword in given
        }
        template = taking(template, **{key: key in arguments for key in _PICTURE_KEYWORDS.values()})
        if isinstance(start := arguments.get("second"), Fraction):  # grey, even for a binary one
            del arguments["second"]
            template = _starting_at(template, start)
        _require_pictures(name, template, arguments)
        if "bias" in given:
            template = in_result_layer(template, z=parser.number(given["bias"], "bias"))
        if "boundary" in given:
            template = replace(template, boundary=_boundary(given["boundary"]))
        steps = parser.whole_number(given["steps"], "steps", 0) if "steps" in given else None
        turn = parser.turn(given["turn"]) if "turn" in given else 0
        parameter = _name_of(given.get("bias"))
        return self._add(template, arguments, name, steps, turn=turn, parameter=parameter)

    def _add(
        self,
        template: Template,
        arguments: Mapping[str, Operand],
        name: str | None = None,
        steps: int | None = None,
        **details: Any,
    ) -> str:
        self._parser.count_a_call()
        call = Call(
            statement=self._statement,
            name=name or template.name,
            target=f"{TEMPORARY}{len(self._calls) + 1}",
            template=template,
            arguments=arguments,
            steps=template.steps if steps is None else steps,
            **details,
        )
        self._calls.append(call)
        return call.target


def _keywords(name: str, node: ast.Call) -> dict[str, ast.expr]:
    if len(node.args) != 1:
        raise InputError(f"{name} takes one picture, and others by keyword: {name}(u, initial=y)")
    given: dict[str, ast.expr] = {}
    for keyword in node.keywords:
        with _blaming(keyword):
            word = keyword.arg or "**"
            if word not in _KEYWORDS:
                mend = suggestion(word, _KEYWORDS) or f"; the keywords are {', '.join(_KEYWORDS)}"
                raise InputError(f"a call has no keyword {word!r}{mend}")
            if given.setdefault(word, keyword.value) is not keyword.value:
                raise InputError(f"{word}= is given twice; keep one")
    return given


def _name_of(number: ast.expr | None) -> str | None:
    """The parameter that stands for a number, if it is not a literal."""
    return number.id if isinstance(number, ast.Name) else None


def _starting_at(template: Template, value: Fraction) -> Template:
    layers = layers_of(with_second_picture(template)).values()
    return starting_from(
        template, {each.name: value for each in layers if each.initial == "second"}
    )


def _require_pictures(name: str, template: Template, arguments: Collection[str]) -> None:
    layers = layers_of(template).values()
    needs = {
        "initial": any(layer.initial == "second" for layer in layers),
        "bias_map": any(layer.bias_map for layer in layers),
        "mask": template.mask,
    }
    for keyword, needed in needs.items():
        if needed and _PICTURE_KEYWORDS[keyword] not in arguments:
            raise InputError(f"{name} takes another picture; add {keyword}=PICTURE to the call")


def _boundary(node: ast.expr) -> Any:
    """As a template's key takes it, which then checks it."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if (value := _literal(node)) is None:
        raise InputError(
            f'boundary must be a number, or "dead", "wrap" or "zero-flux" in quotes, '
            f"not {_shown(node)}"
        )
    return exact(value, "boundary")


def _literal(node: ast.expr) -> int | float | None:
    """A number with at most one sign."""
    sign = 1
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub | ast.UAdd):
        sign, node = -1 if isinstance(node.op, ast.USub) else 1, node.operand
    value = node.value if isinstance(node, ast.Constant) else None
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    if isinstance(value, int) and value.bit_length() > 64:
        raise InputError("a number has too many digits")
    return sign * value


def _mend_for(node: ast.expr) -> str:
    if isinstance(node, ast.BoolOp) or isinstance(getattr(node, "op", None), ast.Not):
        return "for logic, write &, | and ~"
    if isinstance(node, ast.Compare):
        return "compare a picture with one number, by > or <"
    return "an expression has names, numbers, calls of templates, &, |, ^, ~, > and <"


def _shown(node: ast.AST) -> str:
    """The first line of a node's text, kept short."""
    try:
        text = ast.unparse(node).partition("\n")[0]
    except ValueError:
        raise InputError("a number has too many digits") from None
    return text if len(text) <= 120 else f"{text[:117]}..."
