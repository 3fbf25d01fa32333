// Cells in many modes, on inputs that are random. Each specimen has 64 bits of `shown`.
module zoo (
    input  wire          clk,
    input  wire [  63:0] random,
    output wire [2047:0] shown
);
  reg [127:0] past = 0;
  always @(posedge clk) past <= {past[63:0], random};
  wire [191:0] r = {past, random};
  // Mostly on, as an enable, and mostly off, as a reset.
  wire [7:0] on = r[135:128] | r[143:136], off = r[151:144] & r[159:152] & r[167:160];

  wire [63:0] out[0:31];
  for (genvar i = 0; i < 32; i = i + 1) assign shown[64*i+:64] = out[i];

  // ---- 0 to 7: DSPs. 6 continues the cascades of 5. ----

  localparam [15:0] OPERAND_REGISTERS = {2'd0, 2'd1, 2'd2, 2'd1, 2'd0, 2'd2, 2'd1, 2'd0};
  localparam [7:0] MREG = 8'b01100110, PREG = 8'b11101010, CREG = 8'b00010010;
  wire [6:0] opmode[0:7];
  assign opmode[0] = 7'b000_0101;  // A B
  assign opmode[1] = 7'b011_0101;  // A B + C
  assign opmode[2] = 7'b011_0101;  // C - A B - CARRYIN
  assign opmode[3] = {1'b0, on[7], 5'b0_0101};  // A B, mostly added to P
  assign opmode[4] = 7'b000_1111;  // A:B + C
  assign opmode[5] = 7'b000_0101;
  assign opmode[6] = 7'b101_0101;  // A B + (PCIN >> 17)
  assign opmode[7] = 7'b011_0101;  // A B - C - 1

  for (genvar i = 0; i < 8; i = i + 1) begin : dsp
    localparam integer DEPTH = OPERAND_REGISTERS[2*i+:2];
    localparam MULTIPLIES = i != 4;
    wire [29:0] a = r[i+:30];
    wire [17:0] b = r[40+i+:18];
    wire [47:0] c = r[70+i+:48];
    wire [17:0] bcout;
    wire [47:0] p, pcout;
    wire [6:0] operation = opmode[i];
    wire [3:0] alu = i == 2 ? 4'b0011 : i == 7 ? 4'b0001 : 4'b0000;
    wire carry = i == 2 && r[63];
    assign out[i] = p;
`define ZOO_DSP(source, cascades) \
    DSP48E1 #( \
        .AREG(DEPTH), .ACASCREG(DEPTH), .BREG(DEPTH), .BCASCREG(DEPTH), .B_INPUT(source), \
        .MREG(MREG[i] + 0), .PREG(PREG[i] + 0), .CREG(CREG[i] + 0), .DREG(0), .ADREG(0), \
        .OPMODEREG(0), .ALUMODEREG(0), .INMODEREG(0), .CARRYINREG(0), .CARRYINSELREG(0), \
        .USE_MULT(MULTIPLIES ? "MULTIPLY" : "NONE") \
    ) unit ( \
        .CLK(clk), .A(a), .B(b), .C(c), .D(25'd0), .P(p), .OPMODE(operation), .ALUMODE(alu), \
        .INMODE(5'd0), .CARRYIN(carry), .CARRYINSEL(3'd0), \
        .CEA1(DEPTH == 2 && on[0]), .CEA2(on[1]), .CEB1(DEPTH == 2 && on[2]), .CEB2(on[3]), \
        .CEC(on[4]), .CEM(on[5]), .CEP(on[6]), \
        .RSTA(off[0]), .RSTB(off[1]), .RSTC(off[2]), .RSTM(off[3]), .RSTP(off[4]), \
        .CEAD(1'b0), .CEALUMODE(1'b0), .CECARRYIN(1'b0), .CECTRL(1'b0), .CED(1'b0), \
        .CEINMODE(1'b0), .RSTALLCARRYIN(1'b0), .RSTALUMODE(1'b0), .RSTCTRL(1'b0), .RSTD(1'b0), \
        .RSTINMODE(1'b0), .PCOUT(pcout), .BCOUT(bcout) cascades);
`define ZOO_CASCADES , .PCIN(dsp[5].pcout), .BCIN(dsp[5].bcout)
    if (i == 6) begin : cascaded
      `ZOO_DSP("CASCADE", `ZOO_CASCADES)
    end else begin : direct
      `ZOO_DSP("DIRECT", )
    end
  end

  // ---- 8 to 11: carry chains, flip-flops and LUT RAM ----

  wire [7:0] sums, carries;
  CARRY4 low (.CI(1'b0), .CYINIT(r[0]), .DI(r[4:1]), .S(on[3:0]), .O(sums[3:0]), .CO(carries[3:0]));
  CARRY4 high (.CI(carries[3]), .CYINIT(1'b0), .DI(r[8:5] ^ r[12:9]), .S(on[7:4]), .O(sums[7:4]),
               .CO(carries[7:4]));
  wire [20:0] sum = r[19:0] + r[39:20], difference = r[59:40] - r[79:60];
  assign out[8] = {r[89:80] < r[99:90], sum, difference, carries[7], carries[5], sums};

  wire [3:0] q;
  for (genvar i = 0; i < 2; i = i + 1) begin : flops
    FDRE #(.INIT(i == 1)) reset (.C(clk), .D(r[i]), .CE(on[0]), .R(off[0]), .Q(q[i]));
    FDSE #(.INIT(i == 1)) set (.C(clk), .D(r[2+i]), .CE(on[1]), .S(off[1]), .Q(q[2+i]));
  end
  assign out[9] = q;

  wire [7:0] of_32;
  wire [3:0] of_64;
  RAM32M ram32 (
      .WCLK(clk), .WE(r[0]), .ADDRA(r[5:1]), .ADDRB(r[10:6]), .ADDRC(r[15:11]), .ADDRD(r[20:16]),
      .DIA(r[22:21]), .DIB(r[24:23]), .DIC(r[26:25]), .DID(r[28:27]),
      .DOA(of_32[1:0]), .DOB(of_32[3:2]), .DOC(of_32[5:4]), .DOD(of_32[7:6]));
  RAM64M ram64 (
      .WCLK(clk), .WE(r[0]), .ADDRA(r[6:1]), .ADDRB(r[12:7]), .ADDRC(r[18:13]), .ADDRD(r[24:19]),
      .DIA(r[25]), .DIB(r[26]), .DIC(r[27]), .DID(r[28]),
      .DOA(of_64[0]), .DOB(of_64[1]), .DOC(of_64[2]), .DOD(of_64[3]));
  assign out[10] = {of_64, of_32};

  wire [2:0] deep;
  RAM128X1D ram128 (.WCLK(clk), .WE(r[0]), .A(r[7:1]), .DPRA(r[14:8]), .D(r[15]), .SPO(deep[0]),
                    .DPO(deep[1]));
  RAM256X1S ram256 (.WCLK(clk), .WE(r[0]), .A(r[8:1]), .D(r[9]), .O(deep[2]));
  assign out[11] = deep;

  // ---- 12 to 31: block RAMs, two words of `out` each. Few addresses, so that they recur. ----

  wire [15:0] at_a = {1'b1, {3{r[4:0]}}}, at_b = {1'b1, {3{r[9:5]}}};
  localparam [79:0] WIDTHS = {8'd72, 8'd36, 8'd18, 8'd4, 8'd36, 8'd18, 8'd9, 8'd4, 8'd2, 8'd1};

  for (genvar i = 0; i < 10; i = i + 1) begin : ram
    localparam integer WIDTH = WIDTHS[8*i+:8], BYTES = i < 6 ? 2 : 4, LANES = (WIDTH + 8) / 9;
    localparam WIDE = LANES > BYTES;
    localparam MODE = WIDE || i % 3 == 2 ? "READ_FIRST" : "WRITE_FIRST";
    // The ports never write together, and only READ_FIRST allows a read beside a write.
    wire enable_a = on[0], enable_b = on[1] && (MODE == "READ_FIRST" || !enable_a);
    wire [7:0] lanes = {8{r[10+:LANES]}};
    // A RAMB18E1 whose port B has an enable for each byte is refused.
    wire [BYTES-1:0] lanes_b = BYTES == 2 ? {2{lanes[0]}} : lanes[BYTES-1:0];
    wire [BYTES-1:0] write_a = WIDE || r[20] ? 0 : lanes;
    wire [2*BYTES-1:0] write_b = WIDE ? lanes : r[20] ? lanes_b : 0;
    wire [8*BYTES-1:0] a, b;
    wire [BYTES-1:0] parity_a, parity_b;
    localparam [31:0] DATA = WIDTH < 9 ? 2 ** WIDTH - 1 : 64'd256 ** LANES - 1;
    localparam [3:0] PARITY = 2 ** (WIDTH / 9) - 1;
    assign out[12+2*i] = {parity_a & PARITY, a & DATA};
    assign out[13+2*i] = {parity_b & PARITY, b & DATA};
`define ZOO_RAM(kind, top_bit) \
    kind #( \
        .RAM_MODE(WIDE ? "SDP" : "TDP"), .WRITE_MODE_A(MODE), .WRITE_MODE_B(MODE), \
        .READ_WIDTH_A(WIDTH), .READ_WIDTH_B(WIDE ? 0 : WIDTH), \
        .WRITE_WIDTH_A(WIDE ? 0 : WIDTH), .WRITE_WIDTH_B(WIDTH) \
    ) unit ( \
        .CLKARDCLK(clk), .CLKBWRCLK(clk), .ENARDEN(enable_a), .ENBWREN(enable_b), \
        .RSTRAMARSTRAM(!WIDE && off[0]), .RSTRAMB(!WIDE && off[1]), .REGCEAREGCE(1'b0), \
        .REGCEB(1'b0), .RSTREGARSTREG(1'b0), .RSTREGB(1'b0), .WEA(write_a), .WEBWE(write_b), \
        .ADDRARDADDR(at_a[top_bit:0]), .ADDRBWRADDR(at_b[top_bit:0]), \
        .DIADI(r[24+:8*BYTES]), .DIBDI(r[64+:8*BYTES]), .DIPADIP(r[56+:BYTES]), \
        .DIPBDIP(r[60+:BYTES]), .DOADO(a), .DOBDO(b), .DOPADOP(parity_a), .DOPBDOP(parity_b));
    if (BYTES == 2) begin
      `ZOO_RAM(RAMB18E1, 13)
    end else begin
      `ZOO_RAM(RAMB36E1, 15)
    end
  end
endmodule

`ifdef SYNTHESIS
// On the chip, the processor's GPIO gives the inputs and chooses which specimen it reads.
module chip;
  wire [3:0] clocks;
  wire clk;
  wire [63:0] random, choice;
  wire [2047:0] shown;
  BUFG buffer (.I(clocks[0]), .O(clk));
  PS7 processor (.FCLKCLK(clocks), .EMIOGPIOO(random), .EMIOGPIOTN(choice),
                 .EMIOGPIOI(shown[64*choice[4:0]+:64]));
  zoo zoo (.clk(clk), .random(random), .shown(shown));
endmodule
`else
`timescale 1ns / 1ps
// In a simulator, each line of inputs.txt is a cycle, and gives a line of outputs.txt.
module bench;
  reg clk = 0;
  reg [63:0] random = 0, next;
  wire [2047:0] shown;
  zoo zoo (.clk(clk), .random(random), .shown(shown));

  integer inputs, outputs;
  initial begin
    inputs = $fopen("inputs.txt", "r");
    outputs = $fopen("outputs.txt", "w");
    #200;
    while ($fscanf(inputs, "%h", next) == 1) begin
      random = next;
      #10 $fdisplay(outputs, "%h", shown);
      clk = 1;
      #10 clk = 0;
    end
    $fclose(outputs);
    $finish;
  end
endmodule
`endif
