"""The chips, and what the tools call their parts."""

from dataclasses import dataclass, replace

from cnn_model import InputError
from cnn_model.arguments import check_choice


@dataclass(frozen=True)
class Family:
    synth: str  # the Yosys command
    nextpnr: str
    lut4s: dict[str, int]  # how many LUT4s each primitive takes
    flip_flop: str  # how the names of these primitives start
    bram: str
    bram_bits: int
    logic_sites: tuple[str, ...]  # in nextpnr's report; a logic cell has one of each
    pins_flag: str
    any_pins_flag: str
    configuration_flag: str


ICE40 = Family(
    synth="synth_ice40",  # the same for each chip, so that one netlist stands for all
    nextpnr="nextpnr-ice40",
    lut4s={"SB_LUT4": 1, "SB_CARRY": 0},
    flip_flop="SB_DFF",
    bram="SB_RAM40_4K",
    bram_bits=4096,
    logic_sites=("ICESTORM_LC",),
    pins_flag="--pcf",
    any_pins_flag="--pcf-allow-unconstrained",
    configuration_flag="--asc",
)
ECP5 = Family(
    # Wide LUTs more than double a Life cell, and a multiplier would hide logic from the count.
    synth="synth_ecp5 -nowidelut -nodsp",
    nextpnr="nextpnr-ecp5",
    lut4s={"LUT4": 1, "CCU2C": 2, "TRELLIS_DPR16X4": 6},  # a RAM's write port takes two of its six
    flip_flop="TRELLIS_FF",
    bram="DP16KD",
    bram_bits=18432,
    logic_sites=("TRELLIS_COMB", "TRELLIS_FF"),
    pins_flag="--lpf",
    any_pins_flag="--lpf-allow-unconstrained",
    configuration_flag="--textcfg",
)
SPEED_GRADES = (6, 7, 8)


@dataclass(frozen=True)
class Device:
    name: str
    family: Family
    package: str
    logic_cells: int
    brams: int
    speed_grade: int | None = None

    @property
    def flags(self) -> list[str]:
        """What names this chip to nextpnr."""
        speed = ["--speed", str(self.speed_grade)] if self.speed_grade else []
        return [f"--{self.name.partition('-')[2]}", "--package", self.package, *speed]


DEVICES = {
    device.name: device
    for device in (
        Device("ice40-hx8k", ICE40, "ct256", 7680, 32),
        Device("ice40-up5k", ICE40, "sg48", 5280, 30),
        Device("ecp5-25k", ECP5, "CABGA381", 24288, 56, speed_grade=6),
        Device("ecp5-45k", ECP5, "CABGA381", 43848, 108, speed_grade=6),
        Device("ecp5-85k", ECP5, "CABGA381", 83640, 208, speed_grade=6),
    )
}


def device_named(name: str, speed_grade: int | None = None) -> Device:
    check_choice(name, "the device", DEVICES)
    device = DEVICES[name]
    if speed_grade is None:
        return device
    if device.speed_grade is None:
        raise InputError(f"{name} comes in one speed, so it takes no speed grade")
    if speed_grade not in SPEED_GRADES:
        raise InputError(f"the speed grade must be 6, 7 or 8, not {speed_grade!r}")
    return replace(device, speed_grade=speed_grade)
