"""What can go wrong in the flow."""


class FlowError(Exception):
    """A step of the flow failed."""


class ToolMissing(FlowError):
    """A tool is not installed, or cannot run on this machine. The message says what to do."""


class CompileError(FlowError):
    """The C++ is wrong or unsupported. The message gives the file and the line."""
