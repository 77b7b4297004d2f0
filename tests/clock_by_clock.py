"""Drives a block with a list of inputs, one for each clock, in MyHDL's simulator or in GHDL.

Each run gives the outputs as they are just before each rising edge.
"""

from myhdl import StopSimulation, block, delay, instance

from support import run_tool


def in_myhdl(make_block, signals, outputs, clocks, clock="clk"):
    seen = []

    @block
    def bench():
        dut = make_block(**signals)

        @instance
        def drive():
            for inputs in clocks:
                for name, value in inputs.items():
                    signals[name].next = value
                yield delay(1)
                seen.append({name: int(signals[name]) for name in outputs})
                for level in (1, 0) if clock in signals else ():
                    signals[clock].next = level
                    yield delay(1)
            raise StopSimulation

        return dut, drive

    simulation = bench()
    try:
        simulation.run_sim(quiet=True)
    finally:
        simulation.quit_sim()
    return seen


def in_ghdl(make_block, signals, outputs, clocks, folder, clock="clk"):
    """An output with an unknown bit is None."""
    make_block(**signals).convert(hdl="VHDL", path=str(folder), name="dut")
    widths = {name: len(signal) for name, signal in signals.items()}

    def literal(name, value):
        return f"'{value:b}'" if widths[name] == 1 else f'"{value:0{widths[name]}b}"'

    def kind(name):
        return "std_logic" if widths[name] == 1 else f"unsigned({widths[name] - 1} downto 0)"

    shown = ' & " " & '.join(f"to_string({name})" for name in outputs)
    lines = [
        "library ieee; use ieee.std_logic_1164.all, ieee.numeric_std.all, std.textio.all;",
        "entity bench is end; architecture plain of bench is",
        *(f"signal {name}: {kind(name)} := {literal(name, 0)};" for name in signals),
        f"begin core: entity work.dut port map ({', '.join(f'{n} => {n}' for n in signals)});",
        "process procedure tick is begin",
        f"wait for 1 ns; write(output, {shown} & LF);",
        f"{clock} <= '1'; wait for 1 ns; {clock} <= '0'; wait for 1 ns; end; begin",
        *(
            "".join(f"{name} <= {literal(name, value)}; " for name, value in each.items()) + "tick;"
            for each in clocks
        ),
        "wait; end process; end;",
    ]
    (folder / "bench.vhd").write_text("\n".join(lines))
    sources = *folder.glob("pck_*.vhd"), "dut.vhd", "bench.vhd"
    printed = run_tool(
        "ghdl", "-c", "--std=08", *sources, "-r", "bench", "--ieee-asserts=disable", cwd=folder
    )
    return [
        {
            name: int(bits, 2) if set(bits) <= {"0", "1"} else None
            for name, bits in zip(outputs, line.split(), strict=True)
        }
        for line in printed.splitlines()
    ]
