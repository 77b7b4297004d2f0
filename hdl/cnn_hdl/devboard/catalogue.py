"""The development boards. docs/board.md says which of the makers' files each fact is from."""

from dataclasses import dataclass

from cnn_hdl.synthesis.devices import DEVICES, ICE40, Device
from cnn_model.arguments import check_choice


@dataclass(frozen=True)
class DevelopmentBoard:
    name: str
    device: Device
    clock_mhz: int
    pins: dict[str, str]  # by port; any besides clk, rx and tx is an output that stays high
    loader_name: str  # what openFPGALoader calls the board

    @property
    def constraints(self) -> tuple[str, str]:
        """The extension and the text of the file that gives nextpnr the pins."""
        if self.device.family is ICE40:
            return "pcf", "".join(f"set_io {port} {pin}\n" for port, pin in self.pins.items())
        return "lpf", "".join(
            f'LOCATE COMP "{port}" SITE "{pin}";\n'
            f'IOBUF PORT "{port}" IO_TYPE=LVCMOS33 PULLMODE={"NONE" if port == "clk" else "UP"};\n'
            for port, pin in self.pins.items()
        )


def _ulx3s(name: str, wifi_gpio0: str) -> DevelopmentBoard:
    """Designs for this board hold wifi_gpio0 high, so that its ESP32 does not restart it."""
    pins = {"clk": "G2", "rx": "M1", "tx": "L4", "wifi_gpio0": wifi_gpio0}
    return DevelopmentBoard(name, DEVICES["ecp5-85k"], clock_mhz=25, pins=pins, loader_name="ulx3s")


BOARDS = {
    board.name: board
    for board in (
        DevelopmentBoard(
            "icebreaker",
            DEVICES["ice40-up5k"],
            clock_mhz=12,
            pins={"clk": "35", "rx": "6", "tx": "9"},
            loader_name="ice40_generic",
        ),
        _ulx3s("ulx3s-85f", wifi_gpio0="L2"),  # revisions 2.x and 3.0.x
        _ulx3s("ulx3s-85f-v316", wifi_gpio0="F1"),  # 3.1.6 and later
    )
}


def board_named(name: str) -> DevelopmentBoard:
    check_choice(name, "the board", BOARDS)
    return BOARDS[name]
