"""Building modules from small MyHDL blocks. Nothing here knows about cellular networks.

MyHDL converts many mixed-sign and mixed-width expressions to Verilog that silently computes
something else. So all arithmetic here is unsigned, each operation has a wire of its own, and its
operands are padded to that wire's width.
"""
