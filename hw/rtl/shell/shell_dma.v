// The DMA: an AXI3 master of 64 bits, with one ID, and the engine's two streams. The directions
// share only their reset, so a read never waits on a write. A read is asked for only when there is
// room for its data, and a write only when all its data are here, so neither RREADY nor BREADY is
// ever low, and a burst never waits on the engine.
module shell_dma (
    input wire clk,
    input wire rst,
    input wire engine_runs,

    input  wire [ 1:0] set_control,
    input  wire [ 1:0] set_address,
    input  wire [ 1:0] set_length,
    input  wire [31:0] value,
    output wire [31:0] send_control, send_status, send_address, send_length,
    output wire [31:0] receive_control, receive_status, receive_address, receive_length,

    output wire        arvalid,
    input  wire        arready,
    output wire [31:0] araddr,
    output wire [ 3:0] arlen,
    input  wire        rvalid,
    input  wire [63:0] rdata,
    input  wire [ 1:0] rresp,
    input  wire        rlast,

    output wire        awvalid,
    input  wire        awready,
    output wire [31:0] awaddr,
    output wire [ 3:0] awlen,
    output wire        wvalid,
    input  wire        wready,
    output wire [63:0] wdata,
    output wire        wlast,
    input  wire        bvalid,
    input  wire [ 1:0] bresp,

    output wire        in_valid,
    input  wire        in_ready,
    output wire [63:0] in_data,
    output wire        in_last,
    input  wire        out_valid,
    output reg         out_ready,
    input  wire [63:0] out_data,
    input  wire        out_last
);
  // The send queue covers the memory's latency.
  localparam SEND_BITS = 6, RECEIVE_BITS = 5;

  wire sending, receiving;
  reg resetting;

  always @(posedge clk) begin
    resetting <= rst || set_control != 0 && value[2] || resetting && (sending || receiving);
  end

  // ---- From memory to the engine ----

  wire send_is_active, wants_reads, all_asked;
  wire [SEND_BITS-1:0] asked, arrived, sent;
  reg ask, read, read_ends_burst;
  reg [1:0] read_code;
  reg [63:0] read_data;

  always @(posedge clk) begin
    ask <= wants_reads && engine_runs;
    {read, read_ends_burst, read_code, read_data} <= {rvalid, rlast, rresp, rdata};
  end

  shell_channel #(.RECEIVES(0), .QUEUE_BITS(SEND_BITS)) send (
      .clk(clk), .rst(rst), .resetting(resetting),
      .set_control(set_control[0]), .set_address(set_address[0]), .set_length(set_length[0]),
      .value(value), .control(send_control), .status(send_status), .address(send_address),
      .length(send_length), .busy(sending), .active(send_is_active), .wants_beats(wants_reads),
      .beat(ask), .beat_is_last(1'b0), .beat_ends_line(), .closed(asked), .ended(all_asked),
      .dequeued(sent), .offering(in_valid),
      .burst_valid(arvalid), .burst_ready(arready), .burst_address(araddr), .burst_length(arlen),
      .answer(read), .answer_ends_burst(read_ends_burst), .answer_code(read_code)
  );

  // An error clears the queue before the beat that it came with can leave.
  shell_queue #(.WIDTH(65), .ADDRESS_BITS(SEND_BITS)) requests (
      .clk(clk), .clear(!send_is_active), .push(read),
      .in_data({all_asked && arrived + 1'b1 == asked, read_data}), .write_at(arrived),
      .limit(arrived), .read_at(sent), .out_data({in_last, in_data}), .out_valid(in_valid),
      .out_ready(in_ready)
  );

  // ---- From the engine to memory ----

  wire wants_response, ends_line;
  wire [RECEIVE_BITS-1:0] announced, written;
  reg took, took_last, has_whole_packet, confirmed;
  reg [1:0] write_code;
  reg [63:0] taken_data;
  wire takes_last = out_valid && out_ready && out_last;

  always @(posedge clk) begin
    out_ready <= wants_response && engine_runs && !has_whole_packet && !takes_last;
    has_whole_packet <= receiving && (has_whole_packet || takes_last);
    {took, took_last, taken_data} <= {out_valid && out_ready, out_last, out_data};
    {confirmed, write_code} <= {bvalid, bresp};
  end

  shell_channel #(.RECEIVES(1), .QUEUE_BITS(RECEIVE_BITS)) receive (
      .clk(clk), .rst(rst), .resetting(resetting),
      .set_control(set_control[1]), .set_address(set_address[1]), .set_length(set_length[1]),
      .value(value), .control(receive_control), .status(receive_status), .address(receive_address),
      .length(receive_length), .busy(receiving), .active(), .wants_beats(wants_response),
      .beat(took), .beat_is_last(took_last), .beat_ends_line(ends_line), .closed(announced),
      .ended(), .dequeued(written), .offering(wvalid),
      .burst_valid(awvalid), .burst_ready(awready), .burst_address(awaddr), .burst_length(awlen),
      .answer(confirmed), .answer_ends_burst(1'b1), .answer_code(write_code)
  );

  shell_queue #(.WIDTH(65), .ADDRESS_BITS(RECEIVE_BITS)) responses (
      .clk(clk), .clear(!receiving), .push(took), .in_data({took_last || ends_line, taken_data}),
      .write_at(), .limit(announced), .read_at(written), .out_data({wlast, wdata}),
      .out_valid(wvalid), .out_ready(wready)
  );
endmodule
