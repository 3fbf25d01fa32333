"""Co-simulation: the same packets through the C++ and the Verilog, against NumPy models."""
