"""A self-checking bench in plain Verilog, and its `$readmemh` files."""
