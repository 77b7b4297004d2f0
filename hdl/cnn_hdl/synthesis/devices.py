"""The chips, and what the tools call their parts."""

from dataclasses import dataclass, field, replace

from cnn_model import InputError
from cnn_model.arguments import check_choice

Costs = dict[str, float]  # how many of one resource a primitive takes, by a pattern of its name


@dataclass(frozen=True, kw_only=True)
class Router:
    """A family's nextpnr. The flags with {} take a file's name."""

    tool: str
    logic_sites: tuple[str, ...]  # in its report; a logic cell has at most one of each
    pins_flag: str
    configuration_flag: str
    any_pins_flag: str | None  # None if it wants a buffer and a pin for each port
    pads: str | None = None  # the Yosys command that adds those buffers
    substitutes: str | None = None  # Verilog for primitives that it would not time, for techmap
    times_dsps: bool = True
    crowded_dsps_flag: str | None = None


@dataclass(frozen=True, kw_only=True)
class Family:
    synth: str  # the Yosys command
    with_dsps: str = ""  # its option to use them
    without_dsps: str = ""  # and not to
    lut_inputs: int = 4
    luts: Costs
    flip_flops: Costs
    brams: Costs
    dsps: Costs
    bram_bits: int
    router: Router | None


ICE40 = Family(
    synth="synth_ice40",  # the same for each chip, so that one netlist stands for all
    with_dsps="-dsp",
    luts={"SB_LUT4": 1, "SB_CARRY": 0},
    flip_flops={"SB_DFF*": 1},
    brams={"SB_RAM40_4K*": 1},
    dsps={"SB_MAC16": 1},
    bram_bits=4096,
    router=Router(
        tool="nextpnr-ice40",
        logic_sites=("ICESTORM_LC",),
        pins_flag="--pcf={}",
        configuration_flag="--asc={}",
        any_pins_flag="--pcf-allow-unconstrained",
        times_dsps=False,
    ),
)
ECP5 = Family(
    synth="synth_ecp5 -nowidelut",  # wide LUTs more than double a Life cell
    without_dsps="-nodsp",
    luts={"LUT4": 1, "CCU2C": 2, "TRELLIS_DPR16X4": 6},  # a RAM's write port takes two of its six
    flip_flops={"TRELLIS_FF": 1},
    brams={"DP16KD": 1},
    dsps={"MULT18X18D": 1},
    bram_bits=18432,
    router=Router(
        tool="nextpnr-ecp5",
        logic_sites=("TRELLIS_COMB", "TRELLIS_FF"),
        pins_flag="--lpf={}",
        configuration_flag="--textcfg={}",
        any_pins_flag="--lpf-allow-unconstrained",
        crowded_dsps_flag="--placer=static",
    ),
)
# nextpnr has delays for Gowin's LUT4 alone, and drops every path through a smaller LUT unsaid.
_AS_LUT4 = """\
module LUT1(output F, input I0);
  parameter [1:0] INIT = 0;
  LUT4 #(.INIT({8{INIT}})) _TECHMAP_REPLACE_(.F(F), .I0(I0));
endmodule
module LUT2(output F, input I0, I1);
  parameter [3:0] INIT = 0;
  LUT4 #(.INIT({4{INIT}})) _TECHMAP_REPLACE_(.F(F), .I0(I0), .I1(I1));
endmodule
module LUT3(output F, input I0, I1, I2);
  parameter [7:0] INIT = 0;
  LUT4 #(.INIT({2{INIT}})) _TECHMAP_REPLACE_(.F(F), .I0(I0), .I1(I1), .I2(I2));
endmodule
"""
GW2A = Family(
    synth="synth_gowin -family gw2a -nowidelut -noiopads",
    without_dsps="-nodsp",
    luts={"LUT[1-4]": 1, "ALU": 1, "RAM16S*": 6, "GND": 0, "VCC": 0},
    flip_flops={"DFF*": 1},
    brams={"SP*": 1, "SDP*": 1, "DP*": 1},
    dsps={"MULT9X9": 0.5, "MULT18X18": 1, "MULT36X36": 4},
    bram_bits=18432,
    router=Router(
        tool="nextpnr-himbaechel-gowin",
        logic_sites=("LUT4", "DFF"),
        pins_flag="--vopt=cst={}",
        configuration_flag="--write={}",
        any_pins_flag=None,
        pads="iopadmap -bits -inpad IBUF O:I -outpad OBUF I:O",
        substitutes=_AS_LUT4,
        times_dsps=False,
    ),
)
XC7 = Family(
    synth="synth_xilinx -family xc7 -flatten -nowidelut -noiopad -noclkbuf",
    without_dsps="-nodsp",
    lut_inputs=6,
    luts={
        **dict.fromkeys(("LUT[1-6]", "INV", "SRL16E", "SRLC32E"), 1),
        **dict.fromkeys(("CARRY4", "MUXF[78]"), 0),
        # From the table of distributed RAMs in AMD's UG474.
        **dict.fromkeys(("RAM32X1S", "RAM64X1S"), 1),
        **dict.fromkeys(("RAM32X1D", "RAM64X1D", "RAM128X1S"), 2),
        **dict.fromkeys(("RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"), 4),
    },
    flip_flops={"FD[RSCP]E*": 1},
    brams={"RAMB18E1": 1, "RAMB36E1": 2},
    dsps={"DSP48E1": 1},
    bram_bits=18432,
    router=None,
)
SPEED_GRADES = (6, 7, 8)


@dataclass(frozen=True, kw_only=True)
class Device:
    name: str
    family: Family
    part: str = ""  # nextpnr's flags for it
    logic_cells: int
    flip_flops: int
    brams: int
    dsps: int
    speed_grade: int | None = None
    harness_pins: dict[str, str] = field(default_factory=dict)  # if nextpnr cannot choose them

    @property
    def flags(self) -> list[str]:
        """What names this chip to nextpnr."""
        speed = ["--speed", str(self.speed_grade)] if self.speed_grade else []
        return [*self.part.split(), *speed]

    @property
    def router(self) -> Router:
        if self.family.router is None:
            raise InputError(f"dtcnn cannot place and route on {self.name}")
        return self.family.router


def _ice40(size: str, package: str, cells: int, *, brams: int, dsps: int) -> Device:
    return Device(
        name=f"ice40-{size}",
        family=ICE40,
        part=f"--{size} --package {package}",
        logic_cells=cells,
        flip_flops=cells,
        brams=brams,
        dsps=dsps,
    )


def _ecp5(size: str, cells: int, *, brams: int, dsps: int) -> Device:
    return Device(
        name=f"ecp5-{size}",
        family=ECP5,
        part=f"--{size} --package CABGA381",
        logic_cells=cells,
        flip_flops=cells,
        brams=brams,
        dsps=dsps,
        speed_grade=6,
    )


DEVICES = {
    device.name: device
    for device in (
        _ice40("hx8k", "ct256", 7680, brams=32, dsps=0),
        _ice40("up5k", "sg48", 5280, brams=30, dsps=8),
        _ecp5("25k", 24288, brams=56, dsps=28),
        _ecp5("45k", 43848, brams=108, dsps=72),
        _ecp5("85k", 83640, brams=208, dsps=156),
        Device(
            name="gw2a-18",
            family=GW2A,
            part="--device GW2A-LV18PG256C8/I7 --vopt family=GW2A-18",
            logic_cells=20736,
            flip_flops=15552,
            brams=46,
            dsps=48,
            harness_pins={"clk": "H11", "serial_in": "T13", "serial_out": "M11"},
        ),
        Device(name="xc7a35t", family=XC7, logic_cells=20800, flip_flops=41600, brams=100, dsps=90),
    )
}


def device_named(name: str, speed_grade: int | None = None, dsps: bool = True) -> Device:
    """Without `dsps`, the chip is taken to have none."""
    check_choice(name, "the device", DEVICES)
    device = DEVICES[name] if dsps else replace(DEVICES[name], dsps=0)
    if speed_grade is None:
        return device
    if device.speed_grade is None:
        raise InputError(f"{name} takes no speed grade; that is for ECP5")
    if speed_grade not in SPEED_GRADES:
        raise InputError(f"the speed grade must be 6, 7 or 8, not {speed_grade!r}")
    return replace(device, speed_grade=speed_grade)
