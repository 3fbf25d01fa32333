// The top level of a bitstream for a Zynq-7000: the processor, registers on its port GP0, a DMA on
// its coherent port (ACP), and the engine, which is the module `fabric`. It uses no package pin.
module shell;
  // Write-through and no-allocate, in AXI4's names. The L2 cache looks both up, so they are
  // coherent with no cache work. They never leave a line dirty, which an invalidation by the
  // driver would throw away, nor bring one in, which would go stale under an uncached mapping.
  // See "Cache operation" in the L2C-310's manual (DDI 0246).
  localparam [3:0] READ_CACHE = 4'b1010, WRITE_CACHE = 4'b0110;
  // Bit 0 has the L1 caches snooped (UG585, 3.5.1). The rest are as Vivado ties them.
  localparam [4:0] SHARED = 5'b11111;
  // The caches keep secure and other lines apart, and Linux runs in the secure state here.
  localparam [2:0] SECURE = 3'b000;
  localparam [1:0] EIGHT_BYTES = 3, INCREMENTING = 1, OKAY = 0;

  wire [3:0] fabric_clocks;
  wire clk;
  BUFG clock_buffer (.I(fabric_clocks[0]), .O(clk));

  // Programming is the only reset. FCLKRESETN is not used, since the registers must answer whatever
  // it does. A shift register is safe though the flip-flops do not all wake in the same cycle.
  reg [7:0] awake = 0;
  reg [7:0] engine_awake = 0;
  reg rst = 1, engine_runs = 0, engine_rst_n = 0;
  wire hold_engine;

  always @(posedge clk) begin
    awake <= {awake[6:0], 1'b1};
    rst <= !(&awake);
    engine_awake <= rst || hold_engine ? 8'd0 : {engine_awake[6:0], 1'b1};
    engine_rst_n <= engine_awake[7];
    engine_runs <= engine_awake[7] && !hold_engine;
  end

  wire gp_arvalid, gp_arready, gp_rvalid, gp_rready, gp_rlast;
  wire gp_awvalid, gp_awready, gp_wvalid, gp_wready, gp_bvalid, gp_bready;
  wire [1:0] gp_arsize, gp_arburst, gp_awsize, gp_awburst;
  wire [3:0] gp_arlen, gp_awlen, gp_wstrb;
  wire [11:0] gp_arid, gp_rid, gp_awid, gp_bid;
  wire [31:0] gp_araddr, gp_rdata, gp_awaddr, gp_wdata;

  wire arvalid, arready, rvalid, rlast, awvalid, awready, wvalid, wready, wlast, bvalid;
  wire [1:0] rresp, bresp;
  wire [3:0] arlen, awlen;
  wire [31:0] araddr, awaddr;
  wire [63:0] rdata, wdata;

  // Unused inputs are tied as Vivado ties them. nextpnr gives 0 to those that are not named here,
  // but would skip DDRARB.
  PS7 processor (
      .FCLKCLK(fabric_clocks), .FCLKCLKTRIGN(4'd0), .FPGAIDLEN(1'b0), .DDRARB(4'd0), .IRQF2P(20'd0),
      .EMIOUART0RX(1'b1), .EMIOUART1RX(1'b1),

      .MAXIGP0ACLK(clk),
      .MAXIGP0ARVALID(gp_arvalid), .MAXIGP0ARREADY(gp_arready), .MAXIGP0ARID(gp_arid),
      .MAXIGP0ARADDR(gp_araddr), .MAXIGP0ARLEN(gp_arlen), .MAXIGP0ARSIZE(gp_arsize),
      .MAXIGP0ARBURST(gp_arburst),
      .MAXIGP0RVALID(gp_rvalid), .MAXIGP0RREADY(gp_rready), .MAXIGP0RID(gp_rid),
      .MAXIGP0RDATA(gp_rdata), .MAXIGP0RLAST(gp_rlast), .MAXIGP0RRESP(OKAY),
      .MAXIGP0AWVALID(gp_awvalid), .MAXIGP0AWREADY(gp_awready), .MAXIGP0AWID(gp_awid),
      .MAXIGP0AWADDR(gp_awaddr), .MAXIGP0AWLEN(gp_awlen), .MAXIGP0AWSIZE(gp_awsize),
      .MAXIGP0AWBURST(gp_awburst),
      .MAXIGP0WVALID(gp_wvalid), .MAXIGP0WREADY(gp_wready), .MAXIGP0WDATA(gp_wdata),
      .MAXIGP0WSTRB(gp_wstrb),
      .MAXIGP0BVALID(gp_bvalid), .MAXIGP0BREADY(gp_bready), .MAXIGP0BID(gp_bid),
      .MAXIGP0BRESP(OKAY),

      .SAXIACPACLK(clk),
      .SAXIACPARVALID(arvalid), .SAXIACPARREADY(arready), .SAXIACPARID(3'd0),
      .SAXIACPARADDR(araddr), .SAXIACPARLEN(arlen), .SAXIACPARSIZE(EIGHT_BYTES),
      .SAXIACPARBURST(INCREMENTING), .SAXIACPARLOCK(2'd0), .SAXIACPARCACHE(READ_CACHE),
      .SAXIACPARPROT(SECURE), .SAXIACPARQOS(4'd0), .SAXIACPARUSER(SHARED),
      .SAXIACPRVALID(rvalid), .SAXIACPRREADY(1'b1), .SAXIACPRDATA(rdata), .SAXIACPRRESP(rresp),
      .SAXIACPRLAST(rlast),
      .SAXIACPAWVALID(awvalid), .SAXIACPAWREADY(awready), .SAXIACPAWID(3'd0),
      .SAXIACPAWADDR(awaddr), .SAXIACPAWLEN(awlen), .SAXIACPAWSIZE(EIGHT_BYTES),
      .SAXIACPAWBURST(INCREMENTING), .SAXIACPAWLOCK(2'd0), .SAXIACPAWCACHE(WRITE_CACHE),
      .SAXIACPAWPROT(SECURE), .SAXIACPAWQOS(4'd0), .SAXIACPAWUSER(SHARED),
      // A clear strobe could corrupt a line of L1 (UG585, 3.5.1).
      .SAXIACPWVALID(wvalid), .SAXIACPWREADY(wready), .SAXIACPWID(3'd0), .SAXIACPWDATA(wdata),
      .SAXIACPWSTRB(8'hFF), .SAXIACPWLAST(wlast),
      .SAXIACPBVALID(bvalid), .SAXIACPBREADY(1'b1), .SAXIACPBRESP(bresp)
  );

  wire [1:0] set_control, set_address, set_length;
  wire [31:0] value, send_control, send_status, send_address, send_length;
  wire [31:0] receive_control, receive_status, receive_address, receive_length;

  shell_registers registers (
      .clk(clk), .rst(rst),
      .arvalid(gp_arvalid), .arready(gp_arready), .arid(gp_arid), .araddr(gp_araddr),
      .arlen(gp_arlen), .arsize(gp_arsize), .arburst(gp_arburst),
      .rvalid(gp_rvalid), .rready(gp_rready), .rid(gp_rid), .rdata(gp_rdata), .rlast(gp_rlast),
      .awvalid(gp_awvalid), .awready(gp_awready), .awid(gp_awid), .awaddr(gp_awaddr),
      .awlen(gp_awlen), .awsize(gp_awsize), .awburst(gp_awburst),
      .wvalid(gp_wvalid), .wready(gp_wready), .wdata(gp_wdata), .wstrb(gp_wstrb),
      .bvalid(gp_bvalid), .bready(gp_bready), .bid(gp_bid),
      .set_control(set_control), .set_address(set_address), .set_length(set_length), .value(value),
      .hold_engine(hold_engine),
      .send_control(send_control), .send_status(send_status), .send_address(send_address),
      .send_length(send_length), .receive_control(receive_control), .receive_status(receive_status),
      .receive_address(receive_address), .receive_length(receive_length)
  );

  wire in_valid, in_ready, in_last, out_valid, out_ready, out_last;
  wire [63:0] in_data, out_data;

  shell_dma dma (
      .clk(clk), .rst(rst), .engine_runs(engine_runs),
      .set_control(set_control), .set_address(set_address), .set_length(set_length), .value(value),
      .send_control(send_control), .send_status(send_status), .send_address(send_address),
      .send_length(send_length), .receive_control(receive_control), .receive_status(receive_status),
      .receive_address(receive_address), .receive_length(receive_length),
      .arvalid(arvalid), .arready(arready), .araddr(araddr), .arlen(arlen),
      .rvalid(rvalid), .rdata(rdata), .rresp(rresp), .rlast(rlast),
      .awvalid(awvalid), .awready(awready), .awaddr(awaddr), .awlen(awlen),
      .wvalid(wvalid), .wready(wready), .wdata(wdata), .wlast(wlast), .bvalid(bvalid), .bresp(bresp),
      .in_valid(in_valid), .in_ready(in_ready), .in_data(in_data), .in_last(in_last),
      .out_valid(out_valid), .out_ready(out_ready), .out_data(out_data), .out_last(out_last)
  );

  fabric engine (
      .clk(clk), .rst_n(engine_rst_n),
      .in_valid(in_valid), .in_ready(in_ready), .in_data(in_data), .in_last(in_last),
      .out_valid(out_valid), .out_ready(out_ready), .out_data(out_data), .out_last(out_last)
  );
endmodule
