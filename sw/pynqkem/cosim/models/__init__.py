"""Short NumPy models of what the hardware computes. They are plain, and not constant-time."""
