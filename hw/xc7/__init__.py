"""An open route from a mapped netlist to a bitstream for the xc7z020, and back to a circuit."""
