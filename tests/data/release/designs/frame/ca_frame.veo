// Copy this into your module, and drive the inputs. ca_frame.v has the timing.

wire        ca_clk;            // input
wire        ca_rst;            // input
wire [4:0]  ca_s_axil_awaddr;  // input
wire        ca_s_axil_awvalid; // input
wire [31:0] ca_s_axil_wdata;   // input
wire [3:0]  ca_s_axil_wstrb;   // input
wire        ca_s_axil_wvalid;  // input
wire        ca_s_axil_bready;  // input
wire [4:0]  ca_s_axil_araddr;  // input
wire        ca_s_axil_arvalid; // input
wire        ca_s_axil_rready;  // input
wire        ca_s_axil_bvalid;  // output
wire        ca_s_axil_arready; // output
wire        ca_s_axil_rvalid;  // output
wire        ca_s_axil_awready; // output: the address and the data are taken now
wire        ca_s_axil_wready;  // output
wire [1:0]  ca_s_axil_bresp;   // output
wire [31:0] ca_s_axil_rdata;   // output
wire [1:0]  ca_s_axil_rresp;   // output
wire [31:0] ca_s_axis_tdata;   // input
wire        ca_s_axis_tvalid;  // input
wire        ca_s_axis_tready;  // output
wire        ca_s_axis_tuser;   // input
wire        ca_s_axis_tlast;   // input
wire [31:0] ca_m_axis_tdata;   // output
wire        ca_m_axis_tvalid;  // output
wire        ca_m_axis_tready;  // input
wire        ca_m_axis_tuser;   // output
wire        ca_m_axis_tlast;   // output

ca_frame ca_core (
    .clk(ca_clk),
    .rst(ca_rst),
    .s_axil_awaddr(ca_s_axil_awaddr),
    .s_axil_awvalid(ca_s_axil_awvalid),
    .s_axil_wdata(ca_s_axil_wdata),
    .s_axil_wstrb(ca_s_axil_wstrb),
    .s_axil_wvalid(ca_s_axil_wvalid),
    .s_axil_bready(ca_s_axil_bready),
    .s_axil_araddr(ca_s_axil_araddr),
    .s_axil_arvalid(ca_s_axil_arvalid),
    .s_axil_rready(ca_s_axil_rready),
    .s_axil_bvalid(ca_s_axil_bvalid),
    .s_axil_arready(ca_s_axil_arready),
    .s_axil_rvalid(ca_s_axil_rvalid),
    .s_axil_awready(ca_s_axil_awready),
    .s_axil_wready(ca_s_axil_wready),
    .s_axil_bresp(ca_s_axil_bresp),
    .s_axil_rdata(ca_s_axil_rdata),
    .s_axil_rresp(ca_s_axil_rresp),
    .s_axis_tdata(ca_s_axis_tdata),
    .s_axis_tvalid(ca_s_axis_tvalid),
    .s_axis_tready(ca_s_axis_tready),
    .s_axis_tuser(ca_s_axis_tuser),
    .s_axis_tlast(ca_s_axis_tlast),
    .m_axis_tdata(ca_m_axis_tdata),
    .m_axis_tvalid(ca_m_axis_tvalid),
    .m_axis_tready(ca_m_axis_tready),
    .m_axis_tuser(ca_m_axis_tuser),
    .m_axis_tlast(ca_m_axis_tlast)
);
