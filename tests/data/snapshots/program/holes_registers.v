// holes_registers: the AXI4-Lite registers, which the top module lists.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_registers (
    input  wire        clk,
    input  wire        rst,            // synchronous reset, active high
    input  wire        busy,           // a load, run or send is not over
    input  wire        gave_up,        // a loop or a call reached LIMIT
    input  wire        error,          // the last frame was malformed
    input  wire        done,           // a run has ended; irq shows this too
    input  wire        stopped,        // a stop cut the last run short
    input  wire [15:0] statement,      // running now, or left unfinished
    input  wire [31:0] clocks,         // how long the last run took
    output reg         run,            // a pulse: run the program
    output reg         acknowledge,    // a pulse: lower done and irq
    output reg         send,           // a pulse: send the result
    output reg         stop,           // a pulse: stop the run, or give up the load
    output reg  [31:0] limit_register, // the most rounds of a while loop or of a call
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

    localparam [4:0] CONTROL_ADDRESS = 5'd0;
    localparam [4:0] STATUS_ADDRESS  = 5'd4;
    localparam [4:0] LIMIT_ADDRESS   = 5'd8;
    localparam [4:0] ID_ADDRESS      = 5'd12;
    localparam [4:0] CLOCKS_ADDRESS  = 5'd16;
    localparam [4:0] WIDTH_ADDRESS   = 5'd20;
    localparam [4:0] HEIGHT_ADDRESS  = 5'd24;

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
            acknowledge <= s_axil_wdata[1];
            send <= s_axil_wdata[2];
            stop <= s_axil_wdata[3];
        end else begin
            run <= 0;
            acknowledge <= 0;
            send <= 0;
            stop <= 0;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            limit_register <= 32'd1000;
        end else if (writing && write_address == LIMIT_ADDRESS) begin
            if (s_axil_wstrb[0]) begin
                limit_register[7:0] <= s_axil_wdata[7:0];
            end
            if (s_axil_wstrb[1]) begin
                limit_register[15:8] <= s_axil_wdata[15:8];
            end
            if (s_axil_wstrb[2]) begin
                limit_register[23:16] <= s_axil_wdata[23:16];
            end
            if (s_axil_wstrb[3]) begin
                limit_register[31:24] <= s_axil_wdata[31:24];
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
            STATUS_ADDRESS: addressed = {statement, 11'd0, stopped, done, error, gave_up, busy};
            LIMIT_ADDRESS: addressed = limit_register;
            ID_ADDRESS: addressed = 32'd3789449378;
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
