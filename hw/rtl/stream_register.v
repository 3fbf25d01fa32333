// Goes after a fifo_lut whose reader has no time for the LUT RAM's delay. It adds a cycle of
// latency, and keeps the rate.
module stream_register #(
    parameter WIDTH = 1
) (
    input  wire             clk,
    input  wire             rst,
    input  wire [WIDTH-1:0] in_data,
    input  wire             in_valid,
    output wire             in_take,
    output reg  [WIDTH-1:0] out_data,
    output reg              out_valid,
    input  wire             out_take
);
  wire advance = !out_valid || out_take;

  assign in_take = in_valid && advance;

  always @(posedge clk) begin
    if (rst) out_data <= 0;
    else if (advance) out_data <= in_data;
    if (rst) out_valid <= 0;
    else out_valid <= in_valid || !advance;
  end
endmodule
