"""The keywords, directives, comments and numbers that are doubtful wherever they stand."""

import re
from typing import Any

from pyslang.parsing import Token, TokenKind
from pyslang.syntax import SyntaxKind, SyntaxTree

from cnn_hdl.proof.portable.doubt import Doubt

_CAUSES_AND_WORDS = {
    "is not run by every synthesis tool": "initial",
    "compares with x and z, which hardware does not have": "=== !== casex",
    "overrides a driver only in simulation": "force release deassign",
    "controls a simulation's time or threads": "wait fork event disable forever specify",
    "is not a vector of bits": "real realtime time",
    "needs more levels than 0 and 1": "inout tri0 tri1 triand trior trireg wand wor supply0 "
    "supply1 strong0 strong1 pull0 pull1 weak0 weak1 highz0 highz1",
    "can change what is declared elsewhere": "defparam config task",
    "has timing and levels that only a simulator follows": "primitive",
}
_WORDS = {word: cause for cause, words in _CAUSES_AND_WORDS.items() for word in words.split()}
_NODES = {
    SyntaxKind.DelayControl: "synthesis ignores a delay",
    SyntaxKind.Delay3: "synthesis ignores a delay",
    SyntaxKind.TimingControlExpression: "synthesis ignores a delay inside an assignment",
    SyntaxKind.MinTypMaxExpression: "each tool picks its own value of min:typ:max",
    SyntaxKind.RealLiteralExpression: "a real number is not a vector of bits",
    SyntaxKind.ProceduralAssignStatement: "`assign` in a block overrides a driver in simulation",
    SyntaxKind.ScopedName: "synthesis tools differ on a hierarchical name",
    SyntaxKind.PrimitiveInstantiation: "a gate primitive has levels that only a simulator follows",
}
_SYSTEM_FUNCTIONS = {"$signed", "$unsigned", "$clog2"}
_DIRECTIVES = {
    SyntaxKind.DefaultNetTypeDirective,
    SyntaxKind.TimeScaleDirective,
    SyntaxKind.ResetAllDirective,
    SyntaxKind.DefineDirective,
    SyntaxKind.UndefDirective,
    SyntaxKind.MacroUsage,
}
# These steer how logic is mapped. The last two let a word be anything while it is written, and the
# proofs allow for that.
_ATTRIBUTES = {
    *("keep", "keep_hierarchy", "dont_touch", "preserve", "mark_debug", "max_fanout"),
    *("ram_style", "rom_style", "romstyle", "use_dsp", "shreg_extract", "syn_keep"),
    *("syn_preserve", "syn_hier", "syn_ramstyle", "ramstyle", "no_rw_check"),
}
_PRAGMA = re.compile(
    r"/[/*]\s*(?:synthesis|synopsys|pragma|cadence|altera|xilinx|exemplar|rtl_synthesis)(?:\s.*)?"
    r"(translate_off|synthesis_off|full_case|parallel_case|read_comments_as_hdl)",
    re.IGNORECASE | re.DOTALL,
)
_ASSIGNMENTS = {SyntaxKind.AssignmentExpression, SyntaxKind.NonblockingAssignmentExpression}
_PASSES_A_VALUE_ON = {SyntaxKind.ParenthesizedExpression, SyntaxKind.ConditionalExpression}


def check_constructs(tree: SyntaxTree) -> None:
    """This reads the text, and so covers every branch of a `generate`."""
    tree.root.visit(_check)


def _check(item: Any) -> None:
    if isinstance(item, Token):
        _check_trivia(item)
        if cause := _token_cause(item):
            raise Doubt(item.location, cause)
    elif cause := _node_cause(item):
        _check_trivia(item.getFirstToken())  # which comes first in the file
        raise Doubt(item.sourceRange.start, cause)


def _check_trivia(token: Token) -> None:
    """The comments and directives that come before a token."""
    trivia: list[Any] = list(token.trivia)
    for index, each in enumerate(trivia):
        if directive := each.syntax():
            directive.visit(_check)
            if directive.kind not in _DIRECTIVES:
                first = directive.getFirstToken()
                raise Doubt(first.location, f"{first.rawText} can give each tool another text")
        elif pragma := _PRAGMA.match(each.getRawText()):
            lines = sum(later.getRawText().count("\n") for later in trivia[index:])
            raise Doubt(token.location, f"only synthesis obeys the comment {pragma[1]}", lines)


def _token_cause(token: Token) -> str | None:
    word = token.rawText
    if token.kind == TokenKind.SystemIdentifier and word not in _SYSTEM_FUNCTIONS:
        return f"{word} means nothing, or something else, to synthesis"
    return f"`{word}` {_WORDS[word]}" if word in _WORDS else None


def _node_cause(node: Any) -> str | None:
    match node.kind:
        case SyntaxKind.AttributeSpec if node.name.valueText.lower() not in _ATTRIBUTES:
            return f"only synthesis obeys the attribute {node.name.valueText}"
        case SyntaxKind.Declarator if node.initializer and _is_variable(node):
            return f"not every synthesis tool gives {node.name.valueText} its initial value"
        case SyntaxKind.IntegerVectorExpression:
            return _number_cause(node)
    return _NODES.get(node.kind)


def _is_variable(declarator: Any) -> bool:
    others = (SyntaxKind.NetDeclaration, SyntaxKind.ParameterDeclaration)
    return declarator.parent.kind not in others


def _number_cause(number: Any) -> str | None:
    """An x may be assigned, since the proof then tries every value for it."""
    digits, user = set(number.value.rawText.lower()), number.parent
    while user.kind in _PASSES_A_VALUE_ON:
        user = user.parent
    if "x" in digits and user.kind not in _ASSIGNMENTS:
        return "an x is compared or computed with, and hardware has no such level"
    in_casez = (
        user.kind == SyntaxKind.StandardCaseItem and user.parent.caseKeyword.rawText == "casez"
    )
    if digits & {"z", "?"} and not in_casez:
        return "a z stands outside the labels of a casez, and logic has no such level"
    return None
