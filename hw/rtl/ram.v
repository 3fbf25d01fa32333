// A RAM with one read port and one write port. A read is answered in the next cycle, and the answer
// stays until it is taken. Writes are never refused. Reset does not clear the contents.
module ram #(
    parameter WIDTH = 1,
    parameter ADDRESS_BITS = 1
) (
    input  wire                          clk,
    input  wire                          rst,
    input  wire [      ADDRESS_BITS-1:0] request_data,
    input  wire                          request_valid,
    output wire                          request_ready,
    output reg  [             WIDTH-1:0] answer_data,
    output reg                           answer_valid,
    input  wire                          answer_ready,
    input  wire [ADDRESS_BITS+WIDTH-1:0] write_data,     // {address, word}
    input  wire                          write_valid,
    output wire                          write_ready
);
  (* no_rw_check *) reg [WIDTH-1:0] words[0:2**ADDRESS_BITS-1];
  wire [ADDRESS_BITS-1:0] write_address = write_data[WIDTH+:ADDRESS_BITS];
  wire read = request_valid && request_ready;

  assign request_ready = !answer_valid || answer_ready;
  assign write_ready   = 1;

  always @(posedge clk) begin
    if (write_valid) words[write_address] <= write_data[WIDTH-1:0];
    if (read) answer_data <= words[request_data];
    if (rst) answer_valid <= 0;
    else if (request_ready) answer_valid <= request_valid;
  end

`ifdef VERILATOR
  // A step's write meets the next step's read here. Tasks promise that the addresses differ.
  always @(posedge clk) if (!rst && read && write_valid && request_data == write_address) $finish;
`endif
endmodule
