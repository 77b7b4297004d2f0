"""What is written beside the Verilog, and the care that is taken of the folder."""
