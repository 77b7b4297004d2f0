localparam RUN = 1, SEND = 4;  // in CONTROL
localparam BUSY = 1;           // in STATUS

reg [4:0] s_axil_awaddr = 0, s_axil_araddr = 0;
reg [31:0] s_axil_wdata = 0;
reg [3:0] s_axil_wstrb = 4'b1111;
reg s_axil_awvalid = 0, s_axil_wvalid = 0, s_axil_bready = 1, s_axil_arvalid = 0, s_axil_rready = 1;
wire [31:0] s_axil_rdata;
wire [1:0] s_axil_bresp, s_axil_rresp;
wire s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid;

reg [31:0] answer;  // to the last read

// Holds each request until it is taken, and returns after the response.
task transact;
    reg [2:0] taken;
    reg answered;
    begin
        answered = 0;
        while (!answered) begin
            settle;
            taken = {s_axil_awready, s_axil_wready, s_axil_arready};
            answered = s_axil_bvalid || s_axil_rvalid;
            answer = s_axil_rdata;
            if (^{taken, s_axil_bvalid, s_axil_rvalid} === 1'bx) fail("a handshake is X or Z");
            if (answered && (s_axil_bvalid ? s_axil_bresp : s_axil_rresp) !== 0)
                fail("a response on s_axil is not OKAY");
            tick;
            {s_axil_awvalid, s_axil_wvalid, s_axil_arvalid} =
                {s_axil_awvalid, s_axil_wvalid, s_axil_arvalid} & ~taken;
        end
    end
endtask

task write_register(input [4:0] address, input [31:0] value);
    begin
        {s_axil_awaddr, s_axil_wdata, s_axil_awvalid, s_axil_wvalid} = {address, value, 2'b11};
        transact;
    end
endtask

task read_register(input [4:0] address);
    begin
        {s_axil_araddr, s_axil_arvalid} = {address, 1'b1};
        transact;
    end
endtask

task start;
    begin
        reset;
        exchange(1, 0);
    end
endtask

task check_at(input integer target);
    integer count;
    begin
        count = (target - at_step) / STEPS_AT_A_TIME;
        at_step = target;
        write_register(STEPS_ADDRESS, count);
        write_register(CONTROL_ADDRESS, RUN | SEND);
        exchange(0, 1);
        answer = BUSY;
        while (answer & BUSY) read_register(STATUS_ADDRESS);
        if (answer !== 0) fail("STATUS is not 0 after a run");
        read_register(DONE_ADDRESS);
        if (answer !== count) fail("DONE is not the number of steps asked for");
    end
endtask
