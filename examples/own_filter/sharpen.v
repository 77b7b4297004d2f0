// Sharpens 8-bit grey video: 5 times a pixel less its four neighbours, clamped to 0..255.
// The edge pixels repeat. Output lags input by a line, and the last line follows by itself.
// Define BUG to break it.

module sharpen #(
    parameter WIDTH = 16,
    parameter HEIGHT = 12
) (
    input  wire       clock,
    input  wire       reset,
    input  wire       in_valid,
    output wire       in_ready,
    input  wire [7:0] in_pixel,
    output reg        out_valid,
    output reg  [7:0] out_pixel
);
    // Where in_pixel lies. Line HEIGHT takes no input, and only empties the buffers.
    reg [$clog2(WIDTH)-1:0] x;
    reg [$clog2(HEIGHT+1)-1:0] y;

    assign in_ready = y != HEIGHT;
    wire move = in_valid || !in_ready;

    // The last two lines, with the newest pixel first.
    reg [7:0] past [1:2*WIDTH];

    wire [7:0] centre = past[WIDTH];
    wire [7:0] north = y == 1 ? centre : past[2*WIDTH];
    wire [7:0] south = y == HEIGHT ? centre : in_pixel;
    wire [7:0] west = x == 0 ? centre : past[WIDTH+1];
    wire [7:0] east = x == WIDTH - 1 ? centre : past[WIDTH-1];

`ifdef BUG
    wire signed [10:0] sum = 5 * centre - north - south - west - east;
`else
    wire signed [11:0] sum = 5 * centre - north - south - west - east;
`endif

    integer i;
    always @(posedge clock) begin
        out_valid <= move && y != 0;
        out_pixel <= sum < 0 ? 8'd0 : sum > 255 ? 8'd255 : sum[7:0];
        if (move) begin
            past[1] <= in_pixel;
            for (i = 2; i <= 2 * WIDTH; i = i + 1)
                past[i] <= past[i-1];
            x <= x == WIDTH - 1 ? 0 : x + 1;
            if (x == WIDTH - 1)
                y <= y == HEIGHT ? 0 : y + 1;
        end
        if (reset) begin
            x <= 0;
            y <= 0;
            out_valid <= 0;
        end
    end
endmodule
