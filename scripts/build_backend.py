"""scikit-build-core, with the packages that were installed for the build ahead of the system's.

PYNQ's images have pip 22.0.2 in an environment that sees the system's packages. That pip leaves
them first on the path of an isolated build, where Ubuntu's `packaging` 21.3 is too old for it.
"""

import importlib.util
import sys
from pathlib import Path

_spec = importlib.util.find_spec("scikit_build_core")
if _spec and _spec.origin:
    _ours = Path(_spec.origin).parents[1]
    # The standard library stays in front.
    _sites = [n for n, entry in enumerate(sys.path) if entry.endswith("-packages")]
    sys.path.insert(min(_sites, default=len(sys.path)), str(_ours))

from scikit_build_core.build import *  # noqa: E402, F403
