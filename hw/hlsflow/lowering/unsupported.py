"""The error that every part of the lowering raises."""


class UnsupportedError(Exception):
    """C++ that has no hardware form. The interpreter adds the file and the line."""
