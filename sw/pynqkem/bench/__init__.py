"""What operations and single steps cost."""
