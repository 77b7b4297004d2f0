"""The power-on reset."""

from dataclasses import replace

from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import HIGH

_BITS = 7


def power_on_reset(name: str) -> Module:
    circuit = Circuit()
    clk, age = circuit.input("clk"), circuit.vector("age", _BITS)
    rst = circuit.output("rst", circuit.inverse("young", age.bit(_BITS - 1)))
    older = circuit.wire("older", age.top, "", gates.add, age, HIGH.resized(_BITS))
    Clocked(circuit, clk, enable=rst).drive(age, older)
    about = f"{name}: rst is high for {1 << _BITS - 1} clocks after the FPGA is configured."
    module = convert(circuit, name, about)
    # The converter gives no register a value at power-on, and this is the only one that needs it.
    initial = f"    initial age = {_BITS}'d0;\n\nendmodule"
    text = module.files[f"{name}.v"].replace("endmodule", initial)
    return replace(module, files={f"{name}.v": text})
