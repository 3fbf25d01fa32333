// A FIFO of one item: flip-flops and no LUT a bit. It moves an item every second cycle at best,
// which suits wide items that come rarely.
module fifo_register #(
    parameter WIDTH = 1
) (
    input  wire             clk,
    input  wire             rst,
    input  wire [WIDTH-1:0] in_data,
    input  wire             in_valid,
    output wire             in_ready,
    output reg  [WIDTH-1:0] out_data,
    output reg              out_valid,
    input  wire             out_ready
);
  assign in_ready = !out_valid;

  always @(posedge clk) begin
    if (in_valid && in_ready) out_data <= in_data;
    if (rst) out_valid <= 0;
    else out_valid <= out_valid ? !out_ready : in_valid;
  end
endmodule
