// A FIFO of one item, with the ports of fifo_lut: flip-flops and no LUT a bit. It moves an item
// every second cycle at best, which suits wide items that come rarely. A claim comes with its push.
module fifo_register #(
    parameter WIDTH = 1
) (
    input  wire             clk,
    input  wire             rst,
    input  wire             rewind,
    input  wire [WIDTH-1:0] in_data,
    input  wire             in_claim,
    input  wire             in_push,
    output wire             in_room,
    output reg  [WIDTH-1:0] out_data,
    output reg              out_valid,
    input  wire             out_take
);
  assign in_room = !out_valid;

  always @(posedge clk) begin
    if (rst) out_data <= 0;
    else if (in_push) out_data <= in_data;
    if (rst) out_valid <= 0;
    else out_valid <= out_valid ? !out_take : in_push;
  end
endmodule
