"""A real board, through PYNQ. Nothing here imports pynq until it is needed."""
