"""Where the time goes: by step in software, and by kernel in the simulated fabric.

from pynqkem import profiling

encaps = profiling.profile_software("FrodoKEM-640-AES").operations["encaps"]
encaps.share("matrix_a"), encaps.bound("matrix_a", "matmul")

encaps = profiling.profile_fabric("ML-KEM-768").operations["encaps"]
encaps.bottleneck.kernel, encaps.kernels["NTT"].starved, encaps.worst_stall
"""

from .activity import TaskActivity, Wait
from .fabric import FabricProfile, OperationProfile, Span, Stall, profile_fabric
from .software import STEPS, SoftwareProfile, StepTimes, profile_software

__all__ = [
    "STEPS",
    "FabricProfile",
    "OperationProfile",
    "SoftwareProfile",
    "Span",
    "Stall",
    "StepTimes",
    "TaskActivity",
    "Wait",
    "profile_fabric",
    "profile_software",
]
