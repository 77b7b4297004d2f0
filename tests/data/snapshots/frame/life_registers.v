// life_registers: the AXI4-Lite registers, which the top module lists.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_registers (
    input  wire        clk,
    input  wire        rst,            // synchronous reset, active high
    input  wire        busy,           // a load, run or send is not over
    input  wire        settled,        // the last run ended on no change
    input  wire        error,          // the last frame was malformed
    input  wire [31:0] done,           // how many generations the last run took
    input  wire [5:0]  population,     // the cells above 0, when not busy
    input  wire [31:0] clocks,         // how long the last run took
    output reg         run,            // a pulse: start a run
    output reg         until_settled,  // a pulse: end the run if it settles
    output reg         send,           // a pulse: send the picture
    output reg         stop,           // a pulse: stop the run, or give up the load
    output reg         resume,         // a pulse: count on from DONE and CLOCKS
    output reg         preset,         // a pulse: set DONE and CLOCKS to STEPS
    output reg  [31:0] steps_register, // a run ends when DONE reaches this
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

    localparam [4:0] CONTROL_ADDRESS    = 5'd0;
    localparam [4:0] STATUS_ADDRESS     = 5'd4;
    localparam [4:0] STEPS_ADDRESS      = 5'd8;
    localparam [4:0] DONE_ADDRESS       = 5'd12;
    localparam [4:0] POPULATION_ADDRESS = 5'd16;
    localparam [4:0] CLOCKS_ADDRESS     = 5'd20;
    localparam [4:0] WIDTH_ADDRESS      = 5'd24;
    localparam [4:0] HEIGHT_ADDRESS     = 5'd28;

    // The handshakes. Every response is OKAY.
    reg writing;        // the address and the data are taken now
    reg write_answered; // a write's response waits for bready
    reg read_answered;  // a read's data wait for rready

    assign s_axil_awready = writing && !rst;
    assign s_axil_wready = writing && !rst;
    assign s_axil_bvalid = write_answered && !rst;
    assign s_axil_arready = !read_answered && !rst;
    assign s_axil_rvalid = read_answered && !rst;

    assign s_axil_bresp = 2'd0;
    assign s_axil_rresp = 2'd0;

    // A write waits for both its address and its data, and for the last response to go.
    always @(posedge clk) begin
        if (rst) begin
            writing <= 0;
            write_answered <= 0;
        end else if (writing) begin
            writing <= 0;
            write_answered <= 1;
        end else if (write_answered) begin
            write_answered <= !s_axil_bready;
        end else begin
            writing <= s_axil_awvalid && s_axil_wvalid;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            read_answered <= 0;
        end else if (read_answered) begin
            read_answered <= !s_axil_rready;
        end else begin
            read_answered <= s_axil_arvalid;
        end
    end

    // Writes. An address's low two bits mean nothing.
    wire [4:0] write_address;

    assign write_address = {s_axil_awaddr[4:2], 2'd0};

    always @(posedge clk) begin
        if (writing && write_address == CONTROL_ADDRESS && s_axil_wstrb[0] && !rst) begin
            run <= s_axil_wdata[0];
            until_settled <= s_axil_wdata[1];
            send <= s_axil_wdata[2];
            stop <= s_axil_wdata[3];
            resume <= s_axil_wdata[4];
            preset <= s_axil_wdata[5];
        end else begin
            run <= 0;
            until_settled <= 0;
            send <= 0;
            stop <= 0;
            resume <= 0;
            preset <= 0;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            steps_register <= 32'd0;
        end else if (writing && write_address == STEPS_ADDRESS) begin
            if (s_axil_wstrb[0]) begin
                steps_register[7:0] <= s_axil_wdata[7:0];
            end
            if (s_axil_wstrb[1]) begin
                steps_register[15:8] <= s_axil_wdata[15:8];
            end
            if (s_axil_wstrb[2]) begin
                steps_register[23:16] <= s_axil_wdata[23:16];
            end
            if (s_axil_wstrb[3]) begin
                steps_register[31:24] <= s_axil_wdata[31:24];
            end
        end
    end

    // Reads.
    wire [4:0]  read_address;
    reg  [31:0] addressed;
    wire        may_read;

    assign read_address = {s_axil_araddr[4:2], 2'd0};

    always @* begin
        case (read_address)
            STATUS_ADDRESS: addressed = {29'd0, error, settled, busy};
            STEPS_ADDRESS: addressed = steps_register;
            DONE_ADDRESS: addressed = done;
            POPULATION_ADDRESS: addressed = {26'd0, population};
            CLOCKS_ADDRESS: addressed = clocks;
            WIDTH_ADDRESS: addressed = 32'd8;
            HEIGHT_ADDRESS: addressed = 32'd6;
            default: addressed = 0;
        endcase
    end

    assign may_read = !read_answered;

    always @(posedge clk) begin
        if (may_read) begin
            s_axil_rdata <= addressed;
        end
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &{s_axil_awaddr[1:0], s_axil_araddr[1:0]};

endmodule

`default_nettype wire
