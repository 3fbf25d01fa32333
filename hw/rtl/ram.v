// A RAM with one read port and one write port. A read is answered in the next cycle.
module ram #(
    parameter WIDTH = 1,
    parameter ADDRESS_BITS = 1
) (
    input  wire                    clk,
    input  wire                    rst,
    input  wire                    read,
    input  wire [ADDRESS_BITS-1:0] read_address,
    output reg  [       WIDTH-1:0] read_data,
    input  wire                    write,
    input  wire [ADDRESS_BITS-1:0] write_address,
    input  wire [       WIDTH-1:0] write_data
);
  (* no_rw_check *) reg [WIDTH-1:0] words[0:2**ADDRESS_BITS-1];

  always @(posedge clk) begin
    if (write) words[write_address] <= write_data;
    if (read) read_data <= words[read_address];
  end

`ifdef VERILATOR
  // A step's write meets the next step's read here. Tasks promise that the addresses differ.
  always @(posedge clk) if (!rst && read && write && read_address == write_address) $finish;
`endif
endmodule
