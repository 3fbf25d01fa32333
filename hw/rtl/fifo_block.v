// A deep FIFO in block RAM. The RAM's read register and an output register follow the array, so an
// item is readable three cycles after it is written. It holds 2^ADDRESS_BITS + 2 items.
module fifo_block #(
    parameter WIDTH = 1,
    parameter ADDRESS_BITS = 9
) (
    input  wire             clk,
    input  wire             rst,
    input  wire [WIDTH-1:0] in_data,
    input  wire             in_valid,
    output reg              in_ready,
    output reg  [WIDTH-1:0] out_data,
    output reg              out_valid,
    input  wire             out_ready
);
  (* ram_style = "block", no_rw_check *) reg [WIDTH-1:0] items[0:2**ADDRESS_BITS-1];
  reg [WIDTH-1:0] fetched;
  reg fetched_valid;

  // Equal addresses mean an empty array while there is room, and a full one otherwise.
  reg [ADDRESS_BITS-1:0] write_at, read_at;
  wire [ADDRESS_BITS-1:0] write_next = write_at + 1'b1;
  wire stored = write_at != read_at || !in_ready;
  wire push = in_valid && in_ready;
  wire advance = !out_valid || out_ready;
  wire fetch = stored && (!fetched_valid || advance);

  always @(posedge clk) begin
    if (push) items[write_at] <= in_data;
    if (fetch) fetched <= items[read_at];
    if (advance) out_data <= fetched;

    if (rst) begin
      write_at <= 0;
      read_at <= 0;
      in_ready <= 1;
      fetched_valid <= 0;
      out_valid <= 0;
    end else begin
      if (push) write_at <= write_next;
      if (fetch) read_at <= read_at + 1'b1;
      if (push != fetch) in_ready <= fetch || write_next != read_at;
      if (!fetched_valid || advance) fetched_valid <= fetch;
      if (advance) out_valid <= fetched_valid;
    end
  end
endmodule
