// One direction of the DMA: its registers, as in simple mode of AMD's AXI DMA (PG021), and its AXI
// address channel. It counts the beats of a transfer, and closes a burst at the end of each 32-byte
// cache line. A whole line is the burst for which the coherent port is made, and none can pass
// AXI3's limits of 16 beats and 4 KiB. A closed burst is always carried through, whatever error,
// stop or reset follows: the channel stays busy until the memory has answered it.
module shell_channel #(
    parameter RECEIVES = 0,
    parameter QUEUE_BITS = 5
) (
    input wire clk,
    input wire rst,
    input wire resetting,  // the DMA's reset, which lasts until no channel is busy

    input  wire        set_control,
    input  wire        set_address,
    input  wire        set_length,
    input  wire [31:0] value,
    output wire [31:0] control,
    output wire [31:0] status,
    output reg  [31:0] address,
    output wire [31:0] length,

    output reg                   busy = 0,
    output reg                   active,      // busy, and not giving up
    output reg                   wants_beats, // up to four more may follow its fall
    input  wire                  beat,
    input  wire                  beat_is_last,
    output wire                  beat_ends_line,
    output reg  [QUEUE_BITS-1:0] closed,      // the count of beats in closed bursts
    output reg                   ended,       // `closed` is final
    input  wire [QUEUE_BITS-1:0] dequeued,    // the count of beats that have left the data's queue
    input  wire                  offering,    // its output register holds another

    output wire        burst_valid,
    input  wire        burst_ready,
    output wire [31:0] burst_address,
    output wire [ 3:0] burst_length,
    input  wire        answer,
    input  wire        answer_ends_burst,
    input  wire [ 1:0] answer_code
);
  localparam [1:0] SLVERR = 2, DECERR = 3;

  // ---- Beats become bursts, in three stages, since comparing with the length takes one. ----

  reg [25:0] capacity;
  reg [22:0] count;
  reg [1:0] place_in_line, burst_beats, closed_length;
  reg [2:1] beats, lasts, line_ends;
  reg fills, close;

  wire counts = beats[2] && active && !ended;
  wire is_final = RECEIVES ? lasts[2] : fills;
  wire closes = counts && (is_final || line_ends[2]);
  assign beat_ends_line = place_in_line == 3;

  always @(posedge clk) begin
    beats <= {beats[1], beat};
    lasts <= {lasts[1], beat_is_last};
    line_ends <= {line_ends[1], beat_ends_line};
    fills <= count == capacity[25:3];
    closed_length <= burst_beats;
    close <= closes;
    if (!busy) begin
      place_in_line <= address[4:3];
      burst_beats <= 0;
      closed <= 0;
      ended <= 0;
    end else begin
      if (beat) place_in_line <= place_in_line + 1'b1;
      if (counts) burst_beats <= closes ? 2'd0 : burst_beats + 1'b1;
      if (closes) closed <= closed + {{QUEUE_BITS - 2{1'b0}}, burst_beats} + 1'b1;
      if (counts && fills || closes && is_final) ended <= 1;
    end
  end

  // ---- The address channel ----

  reg [26:0] line;
  reg [1:0] first_place;
  reg [4:0] unanswered;
  wire [4:0] queued_bursts;
  wire answered = answer && answer_ends_burst;
  wire [QUEUE_BITS-1:0] queued_beats = count[QUEUE_BITS-1:0] - dequeued;

  assign burst_address = {line, first_place, 3'b000};
  assign burst_length[3:2] = 0;

  shell_queue #(.WIDTH(2)) lengths (
      .clk(clk), .clear(rst), .push(close), .in_data(closed_length), .write_at(queued_bursts),
      .limit(queued_bursts), .read_at(), .out_data(burst_length[1:0]), .out_valid(burst_valid),
      .out_ready(burst_ready)
  );

  always @(posedge clk) begin
    if (!busy) {line, first_place} <= address[31:3];
    else if (burst_valid && burst_ready) {line, first_place} <= {line + 1'b1, 2'b00};
    if (rst) unanswered <= 0;
    else if (close != answered) unanswered <= unanswered + {{4{answered}}, 1'b1};
    // The data's queue is under three quarters full, and that of the lengths under half.
    wants_beats <= active && !ended && !(&queued_beats[QUEUE_BITS-1-:2]) && !unanswered[4];
  end

  // ---- The registers ----

  reg run, idle, started, delivered, done;
  reg [2:0] errors;  // decode, slave, internal

  wire start = set_length && run && !busy;
  wire misaligned = started && (address[2:0] != 0 || capacity[2:0] != 0);
  wire too_long = counts && fills && !is_final;
  wire [2:0] faults = {
    answer && answer_code == DECERR, answer && answer_code == SLVERR, misaligned || too_long
  };
  wire stops = resetting || faults != 0 || set_control && !value[0];

  assign control = {29'd0, resetting, 1'b0, run};
  assign status  = {25'd0, errors, 2'b00, idle, !run && !busy};
  assign length  = {6'd0, RECEIVES ? {count, 3'b000} : capacity};

  always @(posedge clk) begin
    if (resetting) address <= 0;
    else if (set_address) address <= value;
    if (resetting) capacity <= 0;
    else if (start) capacity <= value[25:0];
    if (resetting || start) count <= 0;
    else if (beat) count <= count + 1'b1;

    errors <= resetting ? 3'd0 : errors | faults;
    run <= !stops && (run || set_control && errors == 0);
    started <= start;
    active <= !stops && (start || active && !done);
    delivered <= ended && dequeued == closed && !offering;
    done <= busy && !done && unanswered == 0 && !close && (delivered || !active);
    busy <= !rst && (start || busy && !done);
    idle <= !stops && !start && (idle || done && active);
  end
endmodule
