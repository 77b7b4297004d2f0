"""cocotb benches, one for each architecture. They run inside the simulator."""
