// The cells around the shell, as bare wires with AXI4's names and widths, which the bus models
// drive and watch.
module BUFG (input wire I, output wire O);
  assign O = I;
endmodule

module fabric (
    input wire clk, rst_n, in_valid, in_last, out_ready,
    input wire [63:0] in_data,
    output wire in_ready, out_valid, out_last,
    output wire [63:0] out_data
);
  wire in_tvalid = in_valid, in_tlast = in_last, out_tready = out_ready;
  wire [63:0] in_tdata = in_data;
  reg in_tready = 0, out_tvalid = 0, out_tlast = 0;
  reg [63:0] out_tdata = 0;
  assign {in_ready, out_valid, out_last, out_data} = {in_tready, out_tvalid, out_tlast, out_tdata};
endmodule

module PS7 (
    output wire [3:0] FCLKCLK,
    input wire [3:0] FCLKCLKTRIGN, DDRARB,
    input wire [19:0] IRQF2P,
    input wire FPGAIDLEN, EMIOUART0RX, EMIOUART1RX, MAXIGP0ACLK, SAXIACPACLK,

    output wire MAXIGP0ARVALID, MAXIGP0AWVALID, MAXIGP0WVALID, MAXIGP0RREADY, MAXIGP0BREADY,
    output wire [1:0] MAXIGP0ARSIZE, MAXIGP0ARBURST, MAXIGP0AWSIZE, MAXIGP0AWBURST,
    output wire [3:0] MAXIGP0ARLEN, MAXIGP0AWLEN, MAXIGP0WSTRB,
    output wire [11:0] MAXIGP0ARID, MAXIGP0AWID,
    output wire [31:0] MAXIGP0ARADDR, MAXIGP0AWADDR, MAXIGP0WDATA,
    input wire MAXIGP0ARREADY, MAXIGP0AWREADY, MAXIGP0WREADY,
    input wire MAXIGP0RVALID, MAXIGP0RLAST, MAXIGP0BVALID,
    input wire [1:0] MAXIGP0RRESP, MAXIGP0BRESP,
    input wire [11:0] MAXIGP0RID, MAXIGP0BID,
    input wire [31:0] MAXIGP0RDATA,

    input wire SAXIACPARVALID, SAXIACPAWVALID, SAXIACPWVALID, SAXIACPWLAST,
    input wire SAXIACPRREADY, SAXIACPBREADY,
    input wire [1:0] SAXIACPARSIZE, SAXIACPARBURST, SAXIACPARLOCK,
    input wire [1:0] SAXIACPAWSIZE, SAXIACPAWBURST, SAXIACPAWLOCK,
    input wire [2:0] SAXIACPARID, SAXIACPARPROT, SAXIACPAWID, SAXIACPAWPROT, SAXIACPWID,
    input wire [3:0] SAXIACPARLEN, SAXIACPARCACHE, SAXIACPARQOS,
    input wire [3:0] SAXIACPAWLEN, SAXIACPAWCACHE, SAXIACPAWQOS,
    input wire [4:0] SAXIACPARUSER, SAXIACPAWUSER,
    input wire [7:0] SAXIACPWSTRB,
    input wire [31:0] SAXIACPARADDR, SAXIACPAWADDR,
    input wire [63:0] SAXIACPWDATA,
    output wire SAXIACPARREADY, SAXIACPAWREADY, SAXIACPWREADY,
    output wire SAXIACPRVALID, SAXIACPRLAST, SAXIACPBVALID,
    output wire [1:0] SAXIACPRRESP, SAXIACPBRESP,
    output wire [63:0] SAXIACPRDATA
);
  reg clock = 0;
  always #5 clock = !clock;
  assign FCLKCLK = {3'b000, clock};

  reg gp_arvalid = 0, gp_awvalid = 0, gp_wvalid = 0, gp_wlast = 0, gp_rready = 0, gp_bready = 0;
  reg [1:0] gp_arburst = 0, gp_awburst = 0;
  reg [2:0] gp_arsize = 0, gp_awsize = 0;
  reg [3:0] gp_wstrb = 0;
  reg [7:0] gp_arlen = 0, gp_awlen = 0;
  reg [11:0] gp_arid = 0, gp_awid = 0;
  reg [31:0] gp_araddr = 0, gp_awaddr = 0, gp_wdata = 0;
  wire gp_arready = MAXIGP0ARREADY, gp_awready = MAXIGP0AWREADY, gp_wready = MAXIGP0WREADY;
  wire gp_rvalid = MAXIGP0RVALID, gp_rlast = MAXIGP0RLAST, gp_bvalid = MAXIGP0BVALID;
  wire [1:0] gp_rresp = MAXIGP0RRESP, gp_bresp = MAXIGP0BRESP;
  wire [11:0] gp_rid = MAXIGP0RID, gp_bid = MAXIGP0BID;
  wire [31:0] gp_rdata = MAXIGP0RDATA;
  assign {MAXIGP0ARVALID, MAXIGP0ARID, MAXIGP0ARADDR} = {gp_arvalid, gp_arid, gp_araddr};
  assign {MAXIGP0ARLEN, MAXIGP0ARSIZE, MAXIGP0ARBURST} = {gp_arlen[3:0], gp_arsize[1:0], gp_arburst};
  assign {MAXIGP0AWVALID, MAXIGP0AWID, MAXIGP0AWADDR} = {gp_awvalid, gp_awid, gp_awaddr};
  assign {MAXIGP0AWLEN, MAXIGP0AWSIZE, MAXIGP0AWBURST} = {gp_awlen[3:0], gp_awsize[1:0], gp_awburst};
  assign {MAXIGP0WVALID, MAXIGP0WSTRB, MAXIGP0WDATA} = {gp_wvalid, gp_wstrb, gp_wdata};
  assign {MAXIGP0RREADY, MAXIGP0BREADY} = {gp_rready, gp_bready};

  reg acp_arready = 0, acp_awready = 0, acp_wready = 0;
  reg acp_rvalid = 0, acp_rlast = 0, acp_bvalid = 0;
  reg [1:0] acp_rresp = 0, acp_bresp = 0;
  reg [2:0] acp_rid = 0, acp_bid = 0;
  reg [63:0] acp_rdata = 0;
  reg decode_errors = 0;  // turns the models' SLVERR into DECERR
  wire acp_arvalid = SAXIACPARVALID, acp_awvalid = SAXIACPAWVALID, acp_wvalid = SAXIACPWVALID;
  wire acp_wlast = SAXIACPWLAST, acp_rready = SAXIACPRREADY, acp_bready = SAXIACPBREADY;
  wire [1:0] acp_arburst = SAXIACPARBURST, acp_awburst = SAXIACPAWBURST;
  wire [2:0] acp_arsize = SAXIACPARSIZE, acp_awsize = SAXIACPAWSIZE;
  wire [2:0] acp_arid = SAXIACPARID, acp_awid = SAXIACPAWID;
  wire [7:0] acp_arlen = SAXIACPARLEN, acp_awlen = SAXIACPAWLEN, acp_wstrb = SAXIACPWSTRB;
  wire [31:0] acp_araddr = SAXIACPARADDR, acp_awaddr = SAXIACPAWADDR;
  wire [63:0] acp_wdata = SAXIACPWDATA;
  assign {SAXIACPARREADY, SAXIACPAWREADY, SAXIACPWREADY} = {acp_arready, acp_awready, acp_wready};
  assign {SAXIACPRVALID, SAXIACPRLAST, SAXIACPRDATA} = {acp_rvalid, acp_rlast, acp_rdata};
  assign SAXIACPBVALID = acp_bvalid;
  assign SAXIACPRRESP = acp_rresp | (decode_errors && acp_rresp[1]);
  assign SAXIACPBRESP = acp_bresp | (decode_errors && acp_bresp[1]);
endmodule
