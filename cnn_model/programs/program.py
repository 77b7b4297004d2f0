"""A program: several templates, logic and loops, at one word length."""

import keyword
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple

from cnn_model.arguments import check_callback, wrong
from cnn_model.arithmetic.system import Input
from cnn_model.board import Board, as_board
from cnn_model.errors import InputError, warn
from cnn_model.fixed import Codes, Format, bounded
from cnn_model.language.keys import FieldError, blame, suggestion
from cnn_model.language.template import Template, default_format
from cnn_model.language.values import Boundary, boundary_text, one_of, parse_boundary, parse_text
from cnn_model.network import Network, rounding_doubts
from cnn_model.programs.display import program_html
from cnn_model.programs.operations import Operator
from cnn_model.programs.parsing import Context, TextError, names_called, parse, syntax_tree
from cnn_model.programs.results import ProgramFrame, ProgramRun
from cnn_model.programs.running import Endless, Execution, system_for
from cnn_model.programs.statements import RESULT, TEMPORARY, Block, Call, Statement, calls_in
from cnn_model.running.history import Progress
from cnn_model.running.start import Picture, as_taken
from cnn_model.templates.catalogue import load_template, program_names, template_names
from cnn_model.templates.toml_reader import template_from

MAX_INPUTS = 8


class Origin(NamedTuple):
    """The file that a program's text stands in, and the file's line for each line of the text."""

    path: str
    lines: tuple[int, ...]


@dataclass(frozen=True)
class Program:
    """The fields are the keys of a program's file, but `text` is the key `program`.

    `boundary` replaces that of every template, unless a call gives its own. The word lengths
    default to the largest that the templates ask for. A template may be a dict of its keys.
    """

    text: str
    _: KW_ONLY
    inputs: Mapping[str, str] = field(default_factory=lambda: {"picture": "grey"}, hash=False)
    parameters: Mapping[str, Fraction] = field(default_factory=dict, hash=False)
    templates: Mapping[str, Template] = field(default_factory=dict, hash=False)
    name: str = "program"
    description: str = ""
    boundary: Boundary | None = None
    signal_frac: int | None = None
    weight_frac: int | None = None
    rounding: str = "nearest"
    weight_rounding: str = "nearest"
    _origin: Origin | None = field(default=None, compare=False, repr=False)
    format: Format = field(init=False, repr=False)
    _order: tuple[str, ...] = field(init=False, repr=False)  # which dicts do not compare
    _block: Block = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        self._check_keys()
        self._set("_order", tuple(self.inputs))
        try:
            tree = syntax_tree(self.text)
            used = {name: self._template(name) for name in names_called(tree) & self._known()}
            self._set("format", self._format_for(list(used.values())))
            context = Context(
                inputs=self.inputs,
                parameters=self.parameters,
                template_called=lambda name: used.get(name) or self._template(name),
                weight_frac=self.format.weight_frac,
            )
            self._set("_block", parse(tree, context))
        except TextError as error:
            raise InputError(f"{place_of(self, error.line)}: {error}") from None

    def run(
        self,
        board: Picture,
        *,
        inputs: Mapping[str, Picture] | None = None,
        engine: str = "auto",
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> ProgramRun:
        """`board` is the first input, and `inputs` has the others by name.

        The result is a Board, which also has `steps`, `statements` and the named `pictures`.

        Every engine gives the same bits. "reference" is the plain formula. The others keep binary
        pictures packed, and compile for the rest: "fast" always, and "auto" only for long work.
        """
        check_callback(progress, "progress")
        execution, steps, statements = self._execution(board, inputs, engine, threads), 0, 0
        with blaming_lines(self):
            for call, taken in execution.quickly():
                steps += taken
                statements += not call.target.startswith(TEMPORARY)
                if progress:
                    progress(steps, None)
        pictures = {name: self._board(codes) for name, codes in execution.pictures.items()}
        return ProgramRun(
            **vars(pictures[RESULT]), pictures=pictures, steps=steps, statements=statements
        )

    def frames(
        self,
        board: Picture,
        *,
        inputs: Mapping[str, Picture] | None = None,
        engine: str = "auto",
        threads: int | None = None,
    ) -> Iterator[ProgramFrame]:
        """The first input, and then the picture that each assignment sets, as they run."""
        execution = self._execution(board, inputs, engine, threads)
        name, codes = next(iter(execution.pictures.items()))
        yield ProgramFrame(**vars(self._board(codes)), name=name, line=None, text=name)
        with blaming_lines(self):
            for call, codes, _ in execution:
                if not call.target.startswith(TEMPORARY):
                    line, text = line_in_file(self, call.statement.line), call.statement.text
                    fields = vars(self._board(codes))
                    yield ProgramFrame(**fields, name=call.target, line=line, text=text)

    def _repr_html_(self) -> str:
        return program_html(
            self.name, self.description, self.text, self.inputs, self.parameters, self.templates
        )

    def _execution(
        self, board: Picture, inputs: Mapping[str, Picture] | None, engine: str, threads: int | None
    ) -> Execution:
        codes = input_codes(self, board, inputs)
        for call in template_calls(self):
            for doubt in rounding_doubts(call.template, system_for(call, 0, self.format)):
                warn(f"{place_of(self, call.statement.line)}: in {call.name}, {doubt}")
        return Execution(self._block, self.format, codes, engine, threads)

    def _board(self, codes: Codes) -> Board:
        boundary = None if self.boundary is None else boundary_text(self.boundary)
        return Board(
            codes, self.format.one, None, boundary if boundary in ("wrap", "dead") else None
        )

    def _set(self, key: str, value: object) -> None:
        object.__setattr__(self, key, value)

    def _check_keys(self) -> None:
        for key, text in (
            ("program", self.text),
            ("name", self.name),
            ("description", self.description),
        ):
            with blame(key):
                parse_text(text, key)
        if self.boundary is not None:
            with blame("boundary"):
                self._set("boundary", parse_boundary(self.boundary))
        checks = {
            "inputs": lambda kind, name: one_of(kind, f"the input {name}", ("binary", "grey")),
            "parameters": lambda value, name: bounded(value, f"the parameter {name}"),
            "templates": _as_template,
        }
        for key, check in checks.items():
            self._set(key, _named_values(getattr(self, key), key, check))
        if not 1 <= len(self.inputs) <= MAX_INPUTS:
            raise FieldError(
                ("inputs",), f"a program has 1 to {MAX_INPUTS} inputs, not {len(self.inputs)}"
            )
        for name in self.inputs.keys() & self.parameters.keys():
            raise FieldError(("parameters", name), f"{name!r} is an input too; rename one of them")

    def _known(self) -> set[str]:
        return {*self.templates, *(name.replace("-", "_") for name in template_names())}

    def _template(self, name: str) -> Template:
        if name not in self._known():
            mend = suggestion(name, sorted(self._known())) or (
                f"; define it in [templates.{name}], or see `dtcnn list`"
            )
            if (other := name.replace("_", "-")) in program_names():
                mend = f"; that is a program, so copy its lines from `dtcnn show {other}`"
            raise InputError(f"no template is called {name!r}{mend}")
        template = self.templates.get(name) or load_template(name.replace("_", "-"))
        return template if self.boundary is None else replace(template, boundary=self.boundary)

    def _format_for(self, templates: list[Template]) -> Format:
        asked = [default_format(template) for template in templates] or [Format()]
        bits = {}
        for key in ("signal_frac", "weight_frac"):
            own = getattr(self, key)
            bits[key] = max(getattr(each, key) for each in asked) if own is None else own
            with blame(key):
                Format(**bits)
        return Format(**bits, rounding=self.rounding, weight_rounding=self.weight_rounding)


def _named_values(table: object, key: str, check: Any) -> dict[str, Any]:
    """A table whose keys the text can use. As in the library, a template's - is written _."""
    if not isinstance(table, Mapping):
        raise FieldError((key,), f"{key} must be a table of names, such as {{ name = ... }}")
    checked = {}
    for given, value in table.items():
        with _within(key, given):
            name = str(given).replace("-", "_") if key == "templates" else given
            usable = isinstance(name, str) and name.isascii() and name.isidentifier()
            if not usable or keyword.iskeyword(name) or name in checked:
                raise InputError(f"{given!r} cannot be a name here; use letters, digits and _")
            checked[name] = check(value, name)
    return checked


@contextmanager
def _within(*where: str) -> Iterator[None]:
    """As `blame`, but a fault that knows its key keeps it."""
    try:
        yield
    except InputError as error:
        raise FieldError((*where, *getattr(error, "where", ())), str(error)) from None


def _as_template(value: Any, name: str) -> Template:
    if isinstance(value, Mapping):
        return template_from(dict(value), name)
    if not isinstance(value, Template):
        wanted = 'a Template, or a table of its keys, or in a file, of file = "NAME.tem"'
        raise wrong(value, f"the template {name}", wanted)
    return value


# The other packages work on a program's statements, which are no part of its interface.


def block_of(program: Program) -> Block:
    return program._block


def inputs_of(program: Program) -> tuple[Input, ...]:
    return tuple(Input(name, kind == "binary") for name, kind in program.inputs.items())


def template_calls(program: Program) -> list[Call]:
    """The first call of each template in each form, leaving out the operators."""
    calls: dict[tuple[Template, int | None], Call] = {}
    for call in calls_in(program._block):
        if not isinstance(call.template, Operator):
            calls.setdefault((call.template, call.steps), call)
    return list(calls.values())


def network_of(program: Program, call: Call) -> Network:
    """The template as the call has it, but not turned."""
    return Network(replace(call.template, steps=call.steps), **asdict(program.format))


def picture_names(program: Program) -> list[str]:
    names = [*program.inputs, *(call.target for call in calls_in(program._block))]
    return [name for name in dict.fromkeys(names) if not name.startswith(TEMPORARY)]


def line_in_file(program: Program, line: int) -> int:
    """For a program that has no file, the line in its text."""
    origin = program._origin
    return origin.lines[min(line, len(origin.lines)) - 1] if origin else line


def place_of(program: Program, line: int) -> str:
    if program._origin is None:
        return f"line {line}"
    return f"{program._origin.path}:{line_in_file(program, line)}"


def fault_at(program: Program, statement: Statement, message: str) -> InputError:
    return InputError(f"{place_of(program, statement.line)}: {message}")


@contextmanager
def blaming_lines(program: Program) -> Iterator[None]:
    try:
        yield
    except Endless as error:
        raise fault_at(program, error.statement, str(error)) from None


def input_codes(
    program: Program, board: Picture, others: Mapping[str, Picture] | None
) -> dict[str, Codes]:
    first, *further = program.inputs
    others = {} if others is None else others
    if not isinstance(others, Mapping):
        raise InputError("inputs must be a dict of pictures, by the inputs' names")
    for name in others.keys() - further:
        mend = (
            "it is the first, which is INPUT"
            if name == first
            else f"it has {', '.join(program.inputs)}"
        )
        raise InputError(f"{program.name!r} has no further input {name!r}; {mend}")
    for name in further:
        if name not in others:
            raise InputError(
                f"{program.name!r} takes the picture {name!r}: add --input {name}=FILE"
            )
    boards = {name: as_board(each) for name, each in {first: board, **others}.items()}
    for name, each in boards.items():
        if each.size != boards[first].size:
            own, wanted = ("{}x{}".format(*one.size) for one in (each, boards[first]))
            raise InputError(f"the input {name!r} is {own}, but {first!r} is {wanted}")
    return {
        name: as_taken(boards[name], binary, f"input {name}").codes(program.format.signal_frac)
        for name, binary in inputs_of(program)
    }
