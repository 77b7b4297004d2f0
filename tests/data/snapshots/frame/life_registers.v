// life_registers: the AXI4-Lite registers, which the top module lists.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_registers (
    input  wire        clk,
    input  wire        rst,
    input  wire        error,
    input  wire        settled,
    input  wire        busy,
    input  wire [31:0] done,
    input  wire [31:0] clocks,
    input  wire [5:0]  population,
    output wire [31:0] steps,          // the register STEPS
    output reg  [5:0]  command,        // CONTROL, for one clock
    input  wire [4:0]  s_axil_awaddr,
    input  wire        s_axil_awvalid,
    input  wire [31:0] s_axil_wdata,
    input  wire [3:0]  s_axil_wstrb,
    input  wire        s_axil_wvalid,
    input  wire        s_axil_bready,
    input  wire [4:0]  s_axil_araddr,
    input  wire        s_axil_arvalid,
    input  wire        s_axil_rready,
    output wire [1:0]  s_axil_bresp,
    output reg  [31:0] s_axil_rdata,
    output wire [1:0]  s_axil_rresp,
    output wire        s_axil_awready,
    output wire        s_axil_wready,
    output wire        s_axil_bvalid,
    output wire        s_axil_arready,
    output wire        s_axil_rvalid
);

    reg         writes;         // the address and the data are taken now
    reg         bvalid;
    wire        arready;
    reg         rvalid;
    wire        to_steps;
    wire        strobe;
    wire        writes_steps;
    reg  [7:0]  steps_byte3;
    wire        to_steps_2;
    wire        strobe_2;
    wire        writes_steps_2;
    reg  [7:0]  steps_byte2;
    wire        to_steps_3;
    wire        strobe_3;
    wire        writes_steps_3;
    reg  [7:0]  steps_byte1;
    wire        to_steps_4;
    wire        strobe_4;
    wire        writes_steps_4;
    reg  [7:0]  steps_byte0;
    wire        to_control;
    wire        strobe_5;
    wire        writes_control;
    wire [5:0]  command_now;
    wire [2:0]  chosen;
    wire [31:0] chosen_2;
    wire [31:0] chosen_3;
    wire [3:0]  chosen_4;
    wire [31:0] chosen_5;
    wire [31:0] chosen_6;
    wire [31:0] chosen_7;
    wire        not_rst;

    assign arready = !rvalid;

    always @(posedge clk) begin
        writes <= (s_axil_awvalid && s_axil_wvalid && (!writes) && (!bvalid));
        bvalid <= (writes || (bvalid && (!s_axil_bready)));
        rvalid <= ((s_axil_arvalid && (!rvalid)) || (rvalid && (!s_axil_rready)));
        if (rst) begin
            writes <= 0;
            bvalid <= 0;
            rvalid <= 0;
        end
    end

    assign to_steps = s_axil_awaddr[4:2] == 3'd2;
    assign strobe = writes && s_axil_wstrb[3];
    assign writes_steps = to_steps && strobe;

    always @(posedge clk) begin
        if (rst) begin
            steps_byte3 <= 8'd0;
        end else if (writes_steps) begin
            steps_byte3 <= s_axil_wdata[31:24];
        end
    end

    assign to_steps_2 = s_axil_awaddr[4:2] == 3'd2;
    assign strobe_2 = writes && s_axil_wstrb[2];
    assign writes_steps_2 = to_steps_2 && strobe_2;

    always @(posedge clk) begin
        if (rst) begin
            steps_byte2 <= 8'd0;
        end else if (writes_steps_2) begin
            steps_byte2 <= s_axil_wdata[23:16];
        end
    end

    assign to_steps_3 = s_axil_awaddr[4:2] == 3'd2;
    assign strobe_3 = writes && s_axil_wstrb[1];
    assign writes_steps_3 = to_steps_3 && strobe_3;

    always @(posedge clk) begin
        if (rst) begin
            steps_byte1 <= 8'd0;
        end else if (writes_steps_3) begin
            steps_byte1 <= s_axil_wdata[15:8];
        end
    end

    assign to_steps_4 = s_axil_awaddr[4:2] == 3'd2;
    assign strobe_4 = writes && s_axil_wstrb[0];
    assign writes_steps_4 = to_steps_4 && strobe_4;

    always @(posedge clk) begin
        if (rst) begin
            steps_byte0 <= 8'd0;
        end else if (writes_steps_4) begin
            steps_byte0 <= s_axil_wdata[7:0];
        end
    end

    assign steps = {steps_byte3, steps_byte2, steps_byte1, steps_byte0};
    assign to_control = s_axil_awaddr[4:2] == 3'd0;
    assign strobe_5 = writes && s_axil_wstrb[0];
    assign writes_control = to_control && strobe_5;
    assign command_now = writes_control ? s_axil_wdata[5:0] : 6'd0;

    always @(posedge clk) begin
        if (rst) begin
            command <= 6'd0;
        end else begin
            command <= command_now;
        end
    end

    assign chosen = s_axil_araddr[2] ? {error, settled, busy} : 3'd0;
    assign chosen_2 = s_axil_araddr[2] ? done : {steps_byte3, steps_byte2, steps_byte1, steps_byte0};
    assign chosen_3 = s_axil_araddr[2] ? clocks : {26'd0, population};
    assign chosen_4 = s_axil_araddr[2] ? 4'd6 : 4'd8;
    assign chosen_5 = s_axil_araddr[3] ? chosen_2 : {29'd0, chosen};
    assign chosen_6 = s_axil_araddr[3] ? {28'd0, chosen_4} : chosen_3;
    assign chosen_7 = s_axil_araddr[4] ? chosen_6 : chosen_5;

    always @(posedge clk) begin
        if (arready) begin
            s_axil_rdata <= chosen_7;
        end
    end

    assign not_rst = !rst;
    assign s_axil_awready = writes && not_rst;
    assign s_axil_wready = writes && not_rst;
    assign s_axil_bvalid = bvalid && not_rst;
    assign s_axil_arready = arready && not_rst;
    assign s_axil_rvalid = rvalid && not_rst;
    assign s_axil_bresp = 2'd0;
    assign s_axil_rresp = 2'd0;

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &{s_axil_awaddr[1:0], s_axil_araddr[1:0]};

endmodule

`default_nettype wire
