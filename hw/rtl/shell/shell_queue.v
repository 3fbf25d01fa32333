// A queue in LUT RAM, with a register at its output. It has no full flag: its user compares the
// positions, and keeps fewer than 2^ADDRESS_BITS items in it. Items before `limit` may leave.
module shell_queue #(
    parameter WIDTH = 1,
    parameter ADDRESS_BITS = 5
) (
    input  wire                    clk,
    input  wire                    clear,
    input  wire                    push,
    input  wire [       WIDTH-1:0] in_data,
    output reg  [ADDRESS_BITS-1:0] write_at,
    input  wire [ADDRESS_BITS-1:0] limit,
    output reg  [ADDRESS_BITS-1:0] read_at,
    output reg  [       WIDTH-1:0] out_data,
    output reg                     out_valid = 0,
    input  wire                    out_ready
);
  (* ram_style = "distributed" *) reg [WIDTH-1:0] items[0:2**ADDRESS_BITS-1];
  reg [ADDRESS_BITS-1:0] read_next;
  reg stored = 0;
  wire advance = !out_valid || out_ready;
  wire pop = stored && advance;

  always @(posedge clk) begin
    if (push) items[write_at] <= in_data;
    if (advance) out_data <= items[read_at];

    if (clear) begin
      write_at <= 0;
      read_at <= 0;
      read_next <= 1;
      stored <= 0;
      out_valid <= 0;
    end else begin
      if (push) write_at <= write_at + 1'b1;
      if (pop) read_at <= read_next;
      if (pop) read_next <= read_next + 1'b1;
      stored <= pop ? read_next != limit : read_at != limit;
      if (advance) out_valid <= stored;
    end
  end
endmodule
