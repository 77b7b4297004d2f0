"""What is made from a finished module: Verilog text, or a MyHDL block."""
