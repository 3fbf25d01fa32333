"""Why a design gives no bitstream, or a bitstream no circuit."""


class Xc7Error(Exception):
    """The message is meant for the user."""


class ToolMissing(Xc7Error):
    """The message says what to install."""


class DesignError(Xc7Error):
    """The design does not fit, route or meet timing. The message says where it is stuck."""


class BitstreamError(Xc7Error):
    """The file is damaged, is for another part, or does not describe a sound circuit."""
