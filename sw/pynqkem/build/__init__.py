"""AMD's tools and what they make: IP from Vitis HLS, and bitstreams from Vivado."""
