"""The processors of the boards, under QEMU: an operation's instructions, and its time."""

from .assumptions import LINKS, Assumptions
from .counts import MAX_BATCH, Cost, Counts, count
from .estimates import BoardTime, board_times, figures
from .peers import Peer, peer_of
from .processors import TARGETS, Target, find, obstacle, require

__all__ = [
    "LINKS",
    "MAX_BATCH",
    "TARGETS",
    "Assumptions",
    "BoardTime",
    "Cost",
    "Counts",
    "Peer",
    "Target",
    "board_times",
    "count",
    "figures",
    "find",
    "obstacle",
    "peer_of",
    "require",
]
