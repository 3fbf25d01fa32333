"""How a long reset clears every register, FIFO and RAM.

In reset the tasks' state is fixed, and each FIFO and RAM is written in every cycle, at one address
after another. So constants flow through the whole design, unless old data go round a loop. A
FIFO's output register is reset at no cost, which cuts most loops. A gate cuts each of the rest.
"""

from graphlib import CycleError, TopologicalSorter

from .lowering.network import Network, Ram, Stream, Task
from .pipeline.module import Module


def gated_stores(network: Network, modules: dict[Task, Module]) -> set[Stream | Ram]:
    """The streams and RAMs that must be given zeros in reset: the input, and one in each loop."""
    gated: set[Stream | Ram] = {network.input}
    registered = {stream for module in modules.values() for stream in module.registered}
    passing: dict[Stream | Ram, list[Stream | Ram]] = {}
    for module in modules.values():
        for store, sources in module.feeding.items():
            fifo = module.fifos[store].module if isinstance(store, Stream) else None
            if fifo is None or (fifo == "fifo_lut" and store not in registered):
                passing[store] = sources
    while True:
        try:
            TopologicalSorter(passing).prepare()
            return gated
        except CycleError as loop:
            narrowest = min(loop.args[1], key=lambda store: store.width)
            gated.add(narrowest)
            del passing[narrowest]
