localparam ALL_BYTES = 4'b1111, OKAY = 2'b00;

reg [ADDRESS_BITS-1:0] s_axil_awaddr = 0, s_axil_araddr = 0;
reg [31:0] s_axil_wdata = 0;
reg [3:0] s_axil_wstrb = 0;
reg s_axil_awvalid = 0, s_axil_wvalid = 0, s_axil_arvalid = 0, s_axil_bready = 0, s_axil_rready = 0;
wire [31:0] s_axil_rdata;
wire [1:0] s_axil_bresp, s_axil_rresp;
wire s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid;
wire [4:0] handshakes =
    {s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid};

integer response_stall = 0;           // clocks that each response is kept waiting
integer b_stalled_for = 0, r_stalled_for = 0;
integer aw_open = 0, w_open = 0, ar_open = 0;  // taken, and not yet answered
reg aw_taken = 0, w_taken = 0, ar_taken = 0;   // in the last clock
reg [31:0] last_rdata, answer, earlier_answer;

always @(clock_begins) begin
    s_axil_bready = b_stalled_for >= response_stall;
    s_axil_rready = r_stalled_for >= response_stall;
    #3 watch_bus;
    count_transfers;
end

task watch_bus;
    begin
        if (is_unknown(handshakes)) fail("a handshake is X or Z");
        if (rst && handshakes != 0) fail("a ready or valid of s_axil is high in a reset");
        if (s_axil_bvalid && (aw_open == 0 || w_open == 0))
            fail("bvalid is high without both an address and data");
        if (s_axil_rvalid && ar_open == 0) fail("rvalid is high without an address");
        if (s_axil_bvalid && s_axil_bresp !== OKAY) fail("bresp is not OKAY");
        if (s_axil_rvalid && s_axil_rresp !== OKAY) fail("rresp is not OKAY");
        if (!rst && b_stalled_for > 0 && !s_axil_bvalid) fail("bvalid fell before bready");
        if (!rst && r_stalled_for > 0 && !s_axil_rvalid) fail("rvalid fell before rready");
        if (!rst && r_stalled_for > 0 && s_axil_rdata !== last_rdata)
            fail("rdata changed while stalled");
    end
endtask

task count_transfers;
    reg b_taken, r_taken;
    begin
        aw_taken = s_axil_awvalid && s_axil_awready;
        w_taken = s_axil_wvalid && s_axil_wready;
        b_taken = s_axil_bvalid && s_axil_bready;
        ar_taken = s_axil_arvalid && s_axil_arready;
        r_taken = s_axil_rvalid && s_axil_rready;
        aw_open = rst ? 0 : aw_open + aw_taken - b_taken;
        w_open = rst ? 0 : w_open + w_taken - b_taken;
        ar_open = rst ? 0 : ar_open + ar_taken - r_taken;
        b_stalled_for = s_axil_bvalid && !b_taken ? b_stalled_for + 1 : 0;
        r_stalled_for = s_axil_rvalid && !r_taken ? r_stalled_for + 1 : 0;
        last_rdata = s_axil_rdata;
        if (r_taken) {earlier_answer, answer} = {answer, s_axil_rdata};
    end
endtask

// The data follows the address by `skew` clocks, or leads it if that is negative.
// A channel that is not valid carries the opposite of its value, to mislead a careless design.
task request_write(
    input [ADDRESS_BITS-1:0] address, input [31:0] value, input [3:0] bytes, input integer skew
);
    integer clocks;
    reg address_due, data_due;
    begin
        waited = 0;
        {address_due, data_due} = 2'b11;
        for (clocks = 0; address_due || data_due; clocks = clocks + 1) begin
            s_axil_awvalid = address_due && clocks >= -skew;
            s_axil_wvalid = data_due && clocks >= skew;
            s_axil_awaddr = s_axil_awvalid ? address : ~address;
            {s_axil_wstrb, s_axil_wdata} = s_axil_wvalid ? {bytes, value} : ~{bytes, value};
            cycle;
            if (aw_taken) address_due = 0;
            if (w_taken) data_due = 0;
        end
        {s_axil_awvalid, s_axil_wvalid} = 0;
        {s_axil_awaddr, s_axil_wstrb, s_axil_wdata} = ~{address, bytes, value};
    end
endtask

task request_read(input [ADDRESS_BITS-1:0] address);
    begin
        {s_axil_arvalid, s_axil_araddr} = {1'b1, address};
        cycle;
        while (!ar_taken) cycle;
        {s_axil_arvalid, s_axil_araddr} = {1'b0, ~address};
    end
endtask

task await_responses;
    while (aw_open > 0 || ar_open > 0) cycle;
endtask

task write_register(input [ADDRESS_BITS-1:0] address, input [31:0] value);
    begin
        request_write(address, value, ALL_BYTES, 0);
        await_responses;
    end
endtask

task read_register(input [ADDRESS_BITS-1:0] address);
    begin
        request_read(address);
        await_responses;
    end
endtask

task check_value(input [8*40-1:0] name, input [31:0] wanted, input [31:0] got);
    if (got !== wanted) begin
        $display("FAIL at step %0d, register %0s: expected %0d, got %0d",
            at_step, name, wanted, got);
        give_up;
    end
endtask

task check_register(input [8*40-1:0] name, input [ADDRESS_BITS-1:0] address, input [31:0] wanted);
    begin
        read_register(address);
        check_value(name, wanted, answer);
    end
endtask
