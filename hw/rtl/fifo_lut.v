// A shallow FIFO of 2^ADDRESS_BITS items in LUT RAM. An item is readable one cycle after it is
// written. Both flags are registers, so no path runs from one side to the other.
module fifo_lut #(
    parameter WIDTH = 1,
    parameter ADDRESS_BITS = 1
) (
    input  wire             clk,
    input  wire             rst,
    input  wire [WIDTH-1:0] in_data,
    input  wire             in_valid,
    output reg              in_ready,
    output wire [WIDTH-1:0] out_data,
    output reg              out_valid,
    input  wire             out_ready
);
  (* ram_style = "distributed" *) reg [WIDTH-1:0] items[0:2**ADDRESS_BITS-1];
  reg [ADDRESS_BITS-1:0] write_at, read_at;
  wire [ADDRESS_BITS-1:0] write_next = write_at + 1'b1;
  wire [ADDRESS_BITS-1:0] read_next = read_at + 1'b1;
  wire push = in_valid && in_ready;
  wire pop = out_valid && out_ready;

  assign out_data = items[read_at];

  always @(posedge clk) begin
    if (push) items[write_at] <= in_data;

    if (rst) begin
      write_at <= 0;
      read_at <= 0;
      in_ready <= 1;
      out_valid <= 0;
    end else begin
      if (push) write_at <= write_next;
      if (pop) read_at <= read_next;
      if (push != pop) begin
        in_ready  <= pop || write_next != read_at;
        out_valid <= push || read_next != write_at;
      end
    end
  end
endmodule
