// A deep FIFO in block RAM, with the ports of fifo_lut. The RAM's read register and an output
// register follow the array, so an item is readable three cycles after it is pushed.
module fifo_block #(
    parameter WIDTH = 1,
    parameter ADDRESS_BITS = 9,
    parameter ROOM = 512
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
  (* ram_style = "block", no_rw_check *) reg [WIDTH-1:0] items[0:2**ADDRESS_BITS-1];
  reg [WIDTH-1:0] fetched;
  reg [ADDRESS_BITS-1:0] write_at, read_at;
  wire [ADDRESS_BITS-1:0] read_next = read_at + 1'b1;
  reg [ADDRESS_BITS:0] spare;
  reg stored, fetched_valid, freed;

  wire advance = !out_valid || out_take;
  wire fetch = rst || stored && (!fetched_valid || advance);

  assign in_room = !spare[ADDRESS_BITS];

  always @(posedge clk) begin
    if (in_push) items[write_at] <= in_data;
    if (fetch) fetched <= items[read_at];
    if (rst) out_data <= 0;
    else if (advance) out_data <= fetched;
    if (rewind) write_at <= 0;
    else if (in_push) write_at <= write_at + 1'b1;

    if (rst) begin
      read_at <= 0;
      spare <= ROOM - 1;
      freed <= 0;
      stored <= 0;
      fetched_valid <= 0;
      out_valid <= 0;
    end else begin
      if (fetch) read_at <= read_next;
      if (in_claim != freed) spare <= spare + {{ADDRESS_BITS{!freed}}, 1'b1};
      freed <= fetch;
      stored <= in_push || (fetch ? read_next != write_at : stored);
      fetched_valid <= fetch || (fetched_valid && !advance);
      out_valid <= fetched_valid || !advance;
    end
  end
endmodule
