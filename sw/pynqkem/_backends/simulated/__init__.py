"""The simulated board, around C++, Verilog or the circuit of a bitstream."""
