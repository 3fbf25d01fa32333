// One or more of each cell that timing knows, between the processor's GP0 pins.
module every_cell;
  wire [3:0] fclk;
  wire clk, valid;
  wire [31:0] control, data;
  reg [31:0] result;

  BUFG buffer (.I(fclk[0]), .O(clk));
  PS7 processor (
      .FCLKCLK(fclk), .MAXIGP0ACLK(clk), .MAXIGP0ARVALID(valid), .MAXIGP0ARADDR(control),
      .MAXIGP0WDATA(data), .MAXIGP0RDATA(result)
  );

  reg [15:0] a, count, narrow_word, narrow[0:1023];
  reg [31:0] product, wide_word, wide[0:1023];
  reg [5:0] shallow[0:31];
  wire chosen, delayed, low, high;

  LUT6 #(.INIT(64'h6996_9669_9669_6996)) parity (low, a[0], a[1], a[2], a[3], a[4], a[5]);
  LUT6 #(.INIT(64'h8000_0000_0000_0001)) same (high, a[0], a[1], a[2], a[3], a[4], a[6]);
  MUXF7 mux (.O(chosen), .I0(low), .I1(high), .S(count[0]));
  SRLC32E shift (.CLK(clk), .CE(control[1]), .D(chosen), .A(count[4:0]), .Q(delayed));

  always @(posedge clk) begin
    if (valid) a <= data[15:0];
    count <= control[20] ? 0 : count + a;
    product <= narrow_word * data[31:16];
    if (control[0]) narrow[control[11:2]] <= a;
    if (control[12]) wide[control[11:2]] <= product;
    if (control[1]) shallow[count[4:0]] <= data[5:0];
    narrow_word <= narrow[count[9:0]];
    wide_word <= wide[count[15:6]];
    result <= wide_word + {delayed, shallow[a[4:0]]};
  end
endmodule
