"""The .hwh file, from which PYNQ learns the clock and the addresses of a bitstream in our shell."""

from collections.abc import Mapping
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from ..overlays.boards import BoardType

_BLOCK_BYTES = 0x1_0000
_MASTER, _SLAVE = "M_AXI_GP0", "S_AXI"


def hwh(board: BoardType, divisor: int) -> bytes:
    """With the fabric's clock at the IO PLL's rate over ``divisor``."""
    root = Element("EDKSYSTEM", EDWVERSION="1.2")
    SubElement(root, "EXTERNALPORTS")
    modules = SubElement(root, "MODULES")
    # PYNQ wants divisors for all four clocks, and sets the three that are unused to 100 MHz.
    clocks: dict[str, int] = {}
    for n in range(4):
        clocks[f"PCW_FPGA_FCLK{n}_ENABLE"] = int(n == 0)
        clocks[f"PCW_FCLK{n}_PERIPHERAL_DIVISOR0"] = divisor
        clocks[f"PCW_FCLK{n}_PERIPHERAL_DIVISOR1"] = 1
    processor = _module(modules, "ps", "xilinx.com:ip:processing_system7:5.5", _MASTER, clocks)
    processor.set("IS_PL", "FALSE")
    memory_map = SubElement(processor, "MEMORYMAP")
    for name, base in (("dma", board.dma_base), ("engine_reset", board.reset_base)):
        # Under AMD's names PYNQ would bind its own drivers, which expect registers that we lack.
        _module(modules, name, f"pynqkem:shell:{name}:1.0", _SLAVE, {})
        SubElement(
            memory_map,
            "MEMRANGE",
            INSTANCE=name,
            BASEVALUE=f"0x{base:08X}",
            HIGHVALUE=f"0x{base + _BLOCK_BYTES - 1:08X}",
            MASTERBUSINTERFACE=_MASTER,
            SLAVEBUSINTERFACE=_SLAVE,
            MEMTYPE="REGISTER",
        )
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "UTF-8", xml_declaration=True)) + b"\n"


def _module(
    modules: Element, name: str, vlnv: str, bus: str, parameters: Mapping[str, int]
) -> Element:
    kind = vlnv.split(":")[2]
    module = SubElement(
        modules, "MODULE", INSTANCE=name, FULLNAME=f"/{name}", MODTYPE=kind, VLNV=vlnv
    )
    listed = SubElement(module, "PARAMETERS")
    for key, value in parameters.items():
        SubElement(listed, "PARAMETER", NAME=key, VALUE=str(value))
    SubElement(
        SubElement(module, "BUSINTERFACES"),
        "BUSINTERFACE",
        NAME=bus,
        TYPE="MASTER" if bus == _MASTER else "SLAVE",
        VLNV="xilinx.com:interface:aximm:1.0",
    )
    return module
