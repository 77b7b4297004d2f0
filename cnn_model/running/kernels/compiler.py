"""Turns a written function into machine code for this processor, with LLVM."""

import ctypes
import threading
from collections.abc import Mapping
from typing import Any

from llvmlite import binding as llvm

from cnn_model.running.kernels import processor
from cnn_model.running.kernels.code import Code

_COMPILING = threading.Lock()


class Compiled:
    """Other threads run during a call. The caller keeps alive the arrays that it points to."""

    def __init__(self, code: Code) -> None:
        self._parameters = code.parameters
        with _COMPILING:
            machine = _this_machine()
            module = llvm.parse_assembly(code.finish())
            module.triple, module.data_layout = machine.triple, str(machine.target_data)
            module.verify()
            _simplify(module, machine)
            self._owner = llvm.create_mcjit_compiler(module, machine)  # of the machine code
            self._owner.finalize_object()
        signature = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * len(self._parameters))
        self._function = signature(self._owner.get_function_address("kernel"))

    def __call__(self, arguments: Mapping[str, int]) -> None:
        self._function(*[arguments[name] for name in self._parameters])


def _this_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(processor.name(), processor.features(), opt=2, jit=True)


def _simplify(module: Any, machine: Any) -> None:
    """The code is in vectors already, so LLVM's cheapest level is enough."""
    tuning = llvm.create_pipeline_tuning_options(speed_level=1)
    tuning.loop_unrolling = tuning.loop_vectorization = tuning.loop_interleaving = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
