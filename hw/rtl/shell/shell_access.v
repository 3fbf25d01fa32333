// One of GP0's two address channels. It takes one burst at a time, at any address, and says for
// each beat which register it reaches. A wrapping burst is counted as an incrementing one: the
// processor makes them only for cached memory.
module shell_access (
    input  wire        clk,
    input  wire        rst,
    input  wire        valid,
    output reg         ready = 0,
    input  wire [11:0] burst_id,
    input  wire [31:0] burst_address,
    input  wire [ 3:0] burst_length,
    input  wire [ 1:0] burst_size,
    input  wire [ 1:0] burst_kind,

    output reg         due,      // a pulse: the outputs below describe a beat, until `served`
    output reg  [11:0] id,
    output reg         in_dma,
    output reg         in_gpio,
    output wire [ 6:0] offset,   // of a word, in either block
    output reg         last,
    input  wire        served    // a pulse
);
  localparam [31:0] DMA_BASE = 32'h4040_0000, GPIO_BASE = 32'h4120_0000;
  localparam [1:0] FIXED = 0;

  reg [31:0] address;
  reg [3:0] beats_to_come;
  reg [1:0] size, kind;
  reg [2:0] stride;
  reg busy, moved;

  assign offset = {address[6:2], 2'b00};

  always @(posedge clk) begin
    if (ready) begin
      id <= burst_id;
      address <= burst_address;
      beats_to_come <= burst_length;
      size <= burst_size;
      kind <= burst_kind;
    end else if (served) begin
      address[11:0] <= address[11:0] + {9'd0, stride};
      beats_to_come <= beats_to_come - 1'b1;
    end
    stride  <= kind == FIXED ? 3'd0 : 3'd1 << size;
    in_dma  <= address[31:7] == DMA_BASE[31:7];
    in_gpio <= address[31:7] == GPIO_BASE[31:7];
    last    <= beats_to_come == 0;

    if (rst) begin
      ready <= 0;
      busy  <= 0;
      moved <= 0;
      due   <= 0;
    end else begin
      ready <= ready ? !valid : !busy;
      busy  <= ready ? valid : busy && !(served && last);
      moved <= ready ? valid : served && !last;
      due   <= moved;
    end
  end
endmodule
