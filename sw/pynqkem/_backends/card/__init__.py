"""An NVIDIA card, through the C library."""
