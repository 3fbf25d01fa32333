"""Post-quantum key encapsulation on a Zynq."""
