// What a Zynq-7000's coherent port is told of each access, in place of what the DMA says, which
// would pass the caches by. hw/rtl/shell/shell.v has the same values, and the reasons for them.
module coherent_access (
    output wire [3:0] read_cache,
    output wire [3:0] write_cache,
    output wire [2:0] protection
);
  assign read_cache  = 4'b1010;
  assign write_cache = 4'b0110;
  assign protection  = 3'b000;
endmodule
