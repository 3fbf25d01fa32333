// The slave on GP0, with the register map of sw/lib/src/fpga/registers.h. An access that gets no
// answer stops the processor, so every one is answered with OKAY, and waits on nothing but the
// processor. Where there is no register a read gives 0. A write of less than a word is dropped.
module shell_registers (
    input wire clk,
    input wire rst,

    input  wire        arvalid,
    output wire        arready,
    input  wire [11:0] arid,
    input  wire [31:0] araddr,
    input  wire [ 3:0] arlen,
    input  wire [ 1:0] arsize,
    input  wire [ 1:0] arburst,
    output reg         rvalid = 0,
    input  wire        rready,
    output wire [11:0] rid,
    output reg  [31:0] rdata,
    output wire        rlast,

    input  wire        awvalid,
    output wire        awready,
    input  wire [11:0] awid,
    input  wire [31:0] awaddr,
    input  wire [ 3:0] awlen,
    input  wire [ 1:0] awsize,
    input  wire [ 1:0] awburst,
    input  wire        wvalid,
    output reg         wready = 0,
    input  wire [31:0] wdata,
    input  wire [ 3:0] wstrb,
    output reg         bvalid = 0,
    input  wire        bready,
    output wire [11:0] bid,

    // Pulses that store `value`: bit 0 is for the send channel, bit 1 for the receive channel.
    output reg [ 1:0] set_control,
    output reg [ 1:0] set_address,
    output reg [ 1:0] set_length,
    output reg [31:0] value,
    output reg        hold_engine,

    input wire [31:0] send_control, send_status, send_address, send_length,
    input wire [31:0] receive_control, receive_status, receive_address, receive_length
);
  localparam [6:0] SEND = 7'h00, RECEIVE = 7'h30;
  localparam [6:0] CONTROL = 7'h00, STATUS = 7'h04, ADDRESS = 7'h18, LENGTH = 7'h28;
  localparam [6:0] GPIO_DATA = 7'h00;

  // ---- Reads ----

  wire read_due, reads_dma, reads_gpio;
  wire [6:0] read_offset;
  reg read_served, fetch, shows_gpio;
  reg [7:0] shows;

  shell_access reads (
      .clk(clk), .rst(rst), .valid(arvalid), .ready(arready), .burst_id(arid),
      .burst_address(araddr), .burst_length(arlen), .burst_size(arsize), .burst_kind(arburst),
      .due(read_due), .id(rid), .in_dma(reads_dma), .in_gpio(reads_gpio), .offset(read_offset),
      .last(rlast), .served(read_served)
  );

  // Which of the two channels has the register `name` at this offset.
  function [1:0] channels(input [6:0] offset, input [6:0] name);
    channels = {offset == RECEIVE + name, offset == SEND + name};
  endfunction

  function [31:0] either(input [1:0] channel, input [31:0] of_send, input [31:0] of_receive);
    either = {32{channel[0]}} & of_send | {32{channel[1]}} & of_receive;
  endfunction

  always @(posedge clk) begin
    shows <= {8{reads_dma}} & {channels(read_offset, LENGTH), channels(read_offset, ADDRESS),
                               channels(read_offset, STATUS), channels(read_offset, CONTROL)};
    shows_gpio <= reads_gpio && read_offset == GPIO_DATA;
    if (fetch) begin
      rdata <= either(shows[1:0], send_control, receive_control)
             | either(shows[3:2], send_status, receive_status)
             | either(shows[5:4], send_address, receive_address)
             | either(shows[7:6], send_length, receive_length)
             | {31'd0, shows_gpio && hold_engine};
    end
    fetch <= !rst && read_due;
    rvalid <= !rst && (rvalid ? !rready : fetch);
    read_served <= rvalid && rready;
  end

  // ---- Writes. Data that come before their address wait on the port. ----

  wire write_due, writes_dma, writes_gpio, write_is_last;
  wire [6:0] write_offset;
  reg write_served, written;
  reg [3:0] strobes;
  wire stores = written && &strobes;

  shell_access writes (
      .clk(clk), .rst(rst), .valid(awvalid), .ready(awready), .burst_id(awid),
      .burst_address(awaddr), .burst_length(awlen), .burst_size(awsize), .burst_kind(awburst),
      .due(write_due), .id(bid), .in_dma(writes_dma), .in_gpio(writes_gpio), .offset(write_offset),
      .last(write_is_last), .served(write_served)
  );

  always @(posedge clk) begin
    if (wready) {strobes, value} <= {wstrb, wdata};
    wready <= !rst && (wready ? !wvalid : write_due);
    written <= wready && wvalid;
    bvalid <= !rst && (bvalid ? !bready : written && write_is_last);
    write_served <= written && !write_is_last || bvalid && bready;

    set_control <= {2{stores && writes_dma}} & channels(write_offset, CONTROL);
    set_address <= {2{stores && writes_dma}} & channels(write_offset, ADDRESS);
    set_length <= {2{stores && writes_dma && value[25:0] != 0}} & channels(write_offset, LENGTH);
    if (rst) hold_engine <= 0;
    else if (stores && writes_gpio && write_offset == GPIO_DATA) hold_engine <= value[0];
  end
endmodule
