"""From the graph of a step to a pipelined Verilog module for a 7-series part."""
