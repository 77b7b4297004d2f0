"""The AXI ports, as bundles."""

from cnn_hdl.logic.module import Bundle, Port

DATA_BITS = 32  # of AXI4-Lite


def video_input(bits: int) -> Bundle:
    return _video("s_axis", bits, along="input", against="output")


def video_output(bits: int) -> Bundle:
    return _video("m_axis", bits, along="output", against="input")


def axi_lite(address_bits: int) -> Bundle:
    inputs = {"awaddr": address_bits, "awvalid": 1, "wdata": DATA_BITS, "wstrb": DATA_BITS // 8}
    inputs |= {"wvalid": 1, "bready": 1, "araddr": address_bits, "arvalid": 1, "rready": 1}
    outputs = {"bresp": 2, "rdata": DATA_BITS, "rresp": 2}
    outputs |= dict.fromkeys(("awready", "wready", "bvalid", "arready", "rvalid"), 1)
    ports = (
        Port(f"s_axil_{name}", direction, width)
        for direction, widths in (("input", inputs), ("output", outputs))
        for name, width in widths.items()
    )
    return Bundle("s_axil", tuple(ports))


def _video(prefix: str, bits: int, along: str, against: str) -> Bundle:
    widths = {"tdata": bits, "tvalid": 1, "tready": 1, "tuser": 1, "tlast": 1}
    ports = (
        Port(f"{prefix}_{name}", against if name == "tready" else along, width)
        for name, width in widths.items()
    )
    return Bundle(prefix, tuple(ports))
