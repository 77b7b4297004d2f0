"""The power-on reset."""

from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import HIGH

_BITS = 7


def power_on_reset(name: str) -> Module:
    circuit = Circuit()
    circuit.input("clk")
    age = circuit.vector("age", _BITS)
    circuit.nets["age"].initial = 0
    rst = circuit.output("rst", circuit.not_("young", age.bit(_BITS - 1)))
    Clocked(circuit, enable=rst).drive(age, circuit.add("older", age.top, age, HIGH))
    about = f"{name}: rst is high for {1 << _BITS - 1} clocks after the FPGA is configured."
    return circuit.finish(name, about)
