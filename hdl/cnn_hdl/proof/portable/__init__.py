"""Refuses Verilog that a simulator and a synthesis tool could read differently.

A proof is about the circuit that Yosys makes. It says nothing of a simulation of the same text,
or of another tool's circuit, unless the text keeps to what they all agree on.
"""

from collections.abc import Mapping

from pyslang import Bag, DiagnosticEngine, LanguageVersion, SourceLocation, SourceManager, TimeScale
from pyslang.ast import Compilation, CompilationFlags, CompilationOptions
from pyslang.parsing import PreprocessorOptions
from pyslang.syntax import SyntaxTree

from cnn_hdl.proof.flat import ambiguous
from cnn_hdl.proof.portable.constructs import check_constructs
from cnn_hdl.proof.portable.doubt import Doubt
from cnn_hdl.proof.portable.processes import check_processes
from cnn_model import InputError

_GENERATE_STEPS = 1 << 30  # slang's own limit is less than the cells of a large array


def check_portable(sources: Mapping[str, bytes], top: str) -> None:
    """Raise InputError with the file, the line and the cause of the first doubt."""
    files, options = SourceManager(), _options(top)
    files.setDisableProximatePaths(True)  # so that a file keeps the name that it was given
    compilation = Compilation(options)
    try:
        for name, source in sources.items():
            tree = SyntaxTree.fromText(source.decode(errors="replace"), files, name, "", options)
            check_constructs(tree)
            compilation.addSyntaxTree(tree)
        for problem in compilation.getAllDiagnostics():
            if problem.isError():
                message = DiagnosticEngine(files).formatMessage(problem)
                raise InputError(f"{_place(files, problem.location) or top}: {message}")
        check_processes(compilation)
    except Doubt as doubt:
        raise ambiguous(_place(files, doubt.location, doubt.lines_above), doubt.cause) from None


def _place(files: SourceManager, location: SourceLocation, lines_above: int = 0) -> str:
    """Empty for a fault of the whole design, such as a missing top module."""
    name = files.getFileName(location)
    return f"{name}:{files.getLineNumber(location) - lines_above}" if name else ""


def _options(top: str) -> Bag:
    reading = PreprocessorOptions()
    reading.languageVersion = LanguageVersion.v1364_2005  # in which `logic` and `bit` are names
    elaborating = CompilationOptions()
    elaborating.topModules = {top}
    elaborating.maxGenerateSteps = _GENERATE_STEPS
    elaborating.flags = CompilationFlags.AllowUseBeforeDeclare
    elaborating.defaultTimeScale = TimeScale.fromString("1ns/1ns")  # for files that have none
    return Bag([reading, elaborating])
