// A shallow FIFO of 2^ADDRESS_BITS items in LUT RAM. An item is readable one cycle after it is
// pushed. Both flags are registers, so no path runs from one side to the other.
//
// The writer claims a place for each item, with its push or before it. `in_room` says that fewer
// than ROOM places are claimed. The reader takes only what is valid. In reset, pushes still
// overwrite the items in turn, and `rewind` must come last.
module fifo_lut #(
    parameter WIDTH = 1,
    parameter ADDRESS_BITS = 2,  // 2 to 6
    parameter ROOM = 4
) (
    input  wire             clk,
    input  wire             rst,
    input  wire             rewind,
    input  wire [WIDTH-1:0] in_data,
    input  wire             in_claim,
    input  wire             in_push,
    output wire             in_room,
    output wire [WIDTH-1:0] out_data,
    output reg              out_valid,
    input  wire             out_take
);
  (* ram_style = "distributed" *) reg [WIDTH-1:0] items[0:2**ADDRESS_BITS-1];
  reg [ADDRESS_BITS-1:0] write_at, read_at;

  // A de Bruijn sequence visits every address with one LUT, where a counter takes a carry chain.
  localparam TAP = ADDRESS_BITS == 5 ? 2 : ADDRESS_BITS - 2;
  function [ADDRESS_BITS-1:0] after(input [ADDRESS_BITS-1:0] at);
    after = {at[ADDRESS_BITS-2:0], at[ADDRESS_BITS-1] ^ at[TAP] ^ (at[ADDRESS_BITS-2:0] == 0)};
  endfunction

  // The places to spare, less one, so that the sign is the flag.
  reg [ADDRESS_BITS:0] spare;
  reg freed;

  assign out_data = items[read_at];
  assign in_room  = !spare[ADDRESS_BITS];

  always @(posedge clk) begin
    if (in_push) items[write_at] <= in_data;
    if (rewind) write_at <= 0;
    else if (in_push) write_at <= after(write_at);

    if (rst) begin
      read_at <= 0;
      spare <= ROOM - 1;
      freed <= 0;
      out_valid <= 0;
    end else begin
      if (out_take) read_at <= after(read_at);
      if (in_claim != freed) spare <= spare + {{ADDRESS_BITS{!freed}}, 1'b1};
      freed <= out_take;
      out_valid <= in_push || (out_take ? after(read_at) != write_at : out_valid);
    end
  end
endmodule
