"""Verilog that a simulator and a synthesis tool could read differently is never proved."""

import re

import pytest

from cnn_hdl import Array, Stream
from cnn_hdl.proof import prove
from cnn_hdl.proof.portable import check_portable
from cnn_model import InputError, Network, load_template, template_names
from support import edit, life

HEAD = """module top(input clk, input [1:0] a, b, output reg [1:0] q, output [1:0] w);
reg [1:0] t;
"""
CLOCKED = "always @(posedge clk)"

# The fault is always on the last line.
DOUBTFUL = [
    (f"{CLOCKED}\nq = a;", "q a blocking assignment"),
    (f"{CLOCKED} begin q <= t;\nt = a; end", "t a blocking assignment"),
    (f"{CLOCKED}\n{{t[0], q}} = a;", "t a blocking assignment"),
    (f"{CLOCKED} begin : b1 reg v; v <= a;\nv = b; end", "both = and <="),
    (f"if (1) begin : g {CLOCKED}\nq = a; end", "blocking assignment"),
    ("genvar i; for (i = 0; i < 2; i = i + 1) if (i) always @(a) q = b;", "b is missing"),
    ("always @(a) q = a & b;", "b is missing from the sensitivity list"),
    ("always @(a) if (b) q = a; else q = 0;", "b is missing"),
    ("always @(a) case (a) b: q = 1; default: q = 0; endcase", "b is missing"),
    ("always @(a) begin q = 0; q[b] = a; end", "b is missing"),
    ("always @(a[0]) q = a;", "a is missing"),
    ("always @* q = 1;", "never runs it"),
    ("always @* begin\nq = t; t = a; end", "t is read before"),
    ("always @* begin if (b) t = a;\nq = t; t = 0; end", "t is read before"),
    ("always @* begin t[0] = a;\nq = t; t[1] = b; end", "t is read before"),
    ("always @*\nq <= a;", "non-blocking assignment without a clock"),
    ("always @(posedge clk or a) q <= a;", "more than the rising edge"),
    ("always begin q = a; end", "does not start with its sensitivity list"),
    (f"{CLOCKED} begin q <= a;\n@(posedge clk) q <= b; end", "waits or loops"),
    (f"{CLOCKED}\nwhile (a) q <= b;", "waits or loops"),
    ("function f(input i);\nf = i & b; endfunction assign w = f(a);", "f reads b"),
    ("function f(input i); if (i) f = 1; endfunction assign w = f(a);", "on each path"),
    ("function f(input i); begin f = i;\nt = i; end endfunction", "f sets t"),
    ("task copy; q = a; endtask", "`task`"),
    ("assign #1 w = a;", "delay"),
    ("wire #(1, 2) late = a;", "delay"),
    (f"{CLOCKED} q <= #1 a;", "delay"),
    (f"{CLOCKED} q <= @(negedge clk) a;", "delay"),
    (f"{CLOCKED} #1 q <= a;", "delay"),
    ("specify (a => w) = 1; endspecify", "`specify`"),
    ("initial q = 0;", "`initial`"),
    ("reg r = 1;", "r its initial value"),
    ("endmodule module other(output reg r = 1);", "r its initial value"),
    ("`ifdef SYNTHESIS assign w = a; `else assign w = b; `endif", "`ifdef"),
    ("`ifndef SYNTHESIS assign w = b; `endif", "`ifndef"),
    ('`include "other.v"', "`include"),
    ("// synthesis translate_off", "translate_off"),
    ("/* synopsys translate_off */ /* one */", "translate_off"),
    ("//pragma translate_off", "translate_off"),
    ("always @* case (a) /* synopsys full_case */ 0: q = b; endcase", "full_case"),
    ("always @* case (a) /* synthesis parallel_case */ 0: q = b; endcase", "parallel_case"),
    ("always @* (* full_case *) case (a) 0: q = b; endcase", "attribute full_case"),
    ("always @* (* parallel_case *) case (a) 0: q = b; endcase", "attribute parallel_case"),
    ("(* init = 1 *) reg r;", "attribute init"),
    ("always @* casex (a) 0: q = b; default: q = 0; endcase", "`casex`"),
    ("assign w = a === 2'bx;", "`===`"),
    ("assign w = a !== b;", "`!==`"),
    ("assign w = a == 2'b1x;", "an x is compared"),
    ("assign w = 1'bx ? a : b;", "an x is compared"),
    ("always @* case (a) 2'b0x: q = b; default: q = 0; endcase", "an x is compared"),
    ("always @* case (a) 2'b0?: q = b; default: q = 0; endcase", "a z stands"),
    ("assign w = a ? b : 2'bz;", "a z stands"),
    ("always @* force q = a;", "`force`"),
    ("always @* assign q = a;", "`assign` in a block"),
    (f'{CLOCKED} $display("%d", a);', "$display"),
    (f"{CLOCKED} q <= $random;", "$random"),
    (f"{CLOCKED} fork q <= a; join", "`fork`"),
    ("wand both;", "`wand`"),
    ("assign (weak0, weak1) w = a;", "`weak0`"),
    ("bufif1 (w[0], a[0], b[0]);", "gate primitive"),
    ("assign w = a * 0.5;", "real number"),
    ("assign w = top.t;", "hierarchical name"),
]
PORTABLE = [
    "always @(a, b) q = a & b;",
    "localparam ONE = 1; always @(a or b) begin t = a + ONE; q = t & b; end",
    "always @* begin if (a) t = b; else t = 0; q = t; end",
    "always @* casez (a) 2'b1?, 2'b0z: q = b; default: q = 2'bx; endcase",
    f"{CLOCKED} begin : own integer i; for (i = 0; i < 2; i = i + 1) q[i] <= a[1 - i]; end",
    "function [1:0] f(input [1:0] i); f = ~i; endfunction assign w = f($signed(a));",
    '(* keep_hierarchy = "yes", ramstyle = "no_rw_check" *) reg bit, logic;',
    "// synthesis makes no initial #1 of this, and no `ifdef or translate_on\n// a full_case",
    "`define BOTH (a & b)\nassign w = `BOTH;",
]


def check(body):
    check_portable({"mine.v": f"{HEAD}{body}\nendmodule\n".encode()}, "top")


@pytest.mark.parametrize(("body", "cause"), DOUBTFUL)
def test_a_refusal_gives_the_file_the_line_and_the_cause(body, cause):
    line = 3 + body.count("\n")
    with pytest.raises(InputError, match=rf"^mine\.v:{line}: .*{re.escape(cause)}.*could differ"):
        check(body)


@pytest.mark.parametrize("body", PORTABLE)
def test_plain_verilog_is_taken_until_a_fault_joins_it(body):
    check(body)
    with pytest.raises(InputError, match="blocking"):
        check(f"{body}\nreg late; {CLOCKED} late = a;")


def test_a_pragma_is_found_before_a_directive():
    with pytest.raises(InputError, match=r"mine\.v:3: .*translate_off"):
        check("// synthesis translate_off\n\n`resetall")


def test_only_some_files_need_a_timescale():
    inner = b"`timescale 1ns / 1ps\nmodule inner(input a, output reg q); always @* q = a; endmodule"
    outer = b"module top(input a, output q); inner one(a, q); endmodule"
    check_portable({"inner.v": inner, "top.v": outer}, "top")
    with pytest.raises(InputError, match=r"inner\.v:2: "):
        check_portable({"inner.v": inner.replace(b"q = a", b"q <= a"), "top.v": outer}, "top")


def test_verilog_that_does_not_compile_is_named():
    with pytest.raises(InputError, match=r"mine\.v:3: .*nowhere"):
        check("assign w = nowhere;")
    with pytest.raises(InputError, match="'top'"):
        check_portable({"mine.v": b"module other; endmodule"}, "top")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("y_bit0 <= y_below_bit0;", "y_bit0 = y_below_bit0;", "blocking assignment"),
        ("always @* begin", "always @(y_bit5) begin", "missing from the sensitivity list"),
        ("always @* begin", "always @* if (step) begin", "latch"),
        ("y_bit5 & ~y_bit4;", "y_bit5 / y_bit4;", "can give x"),
    ],
)
def test_an_edited_cell_is_refused(tmp_path, old, new, cause):
    design, cell = Array(life(), width=2, height=2), tmp_path / "life_row.v"
    design.write(tmp_path)
    line = cell.read_text().partition(old)[0].count("\n") + 1
    edit(cell, old, new)
    with pytest.raises(InputError, match=rf"{re.escape(str(cell))}:{line}: .*{cause}"):
        prove(design, rtl=tmp_path)


@pytest.mark.heavy
@pytest.mark.parametrize("name", template_names())
@pytest.mark.parametrize("architecture", [Array, Stream])
def test_every_design_of_the_library_is_taken(architecture, name):
    design = architecture(Network(load_template(name)), width=6, height=5)
    sources = {file: text.encode() for file, text in design.verilog.items()}
    check_portable(sources, design.top)
    sources["extra.v"] = b"module extra; initial; endmodule"
    with pytest.raises(InputError, match=r"extra\.v:1"):
        check_portable(sources, design.top)
