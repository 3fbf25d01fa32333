"""The three files of a build. The .bit is no bitstream: it names what the chip is to hold."""

import json

from pynqkem import overlays
from pynqkem.overlays import bitstreams, sources

_BUS = '<BUSINTERFACE NAME="{}" TYPE="{}" VLNV="xilinx.com:interface:aximm:1.0"/>'
_DMA = {
    "c_include_sg": 0,
    "c_sg_length_width": 26,
    "c_include_mm2s": 1,
    "c_include_s2mm": 1,
    "c_m_axi_mm2s_data_width": 64,
    "c_m_axi_s2mm_data_width": 64,
}


def _module(name, kind, version, parameters, bus, more="", attributes=""):
    listed = "".join(f'<PARAMETER NAME="{k}" VALUE="{v}"/>' for k, v in parameters.items())
    return (
        f'<MODULE INSTANCE="{name}" FULLNAME="/{name}" MODTYPE="{kind}" {attributes}'
        f' VLNV="xilinx.com:ip:{kind}:{version}"><PARAMETERS>{listed}</PARAMETERS>'
        f"<BUSINTERFACES>{bus}</BUSINTERFACES>{more}</MODULE>"
    )


def _clocks(architecture, divisor):
    parameters = {}
    for n in range(4):
        if architecture == "zynq7000":
            enable, prefix = f"PCW_FPGA_FCLK{n}_ENABLE", f"PCW_FCLK{n}_PERIPHERAL_"
        else:
            enable, prefix = f"PSU__FPGA_PL{n}_ENABLE", f"PSU__CRL_APB__PL{n}_REF_CTRL__"
            parameters |= {f"{prefix}ACT_FREQMHZ": 1500 / divisor, f"{prefix}SRCSEL": "IOPLL"}
        parameters |= {enable: int(n == 0), f"{prefix}DIVISOR0": divisor, f"{prefix}DIVISOR1": 1}
    return parameters


def description(architecture, dma, reset, divisor):
    ranges = "".join(
        f'<MEMRANGE INSTANCE="{name}" BASEVALUE="{base:#x}" HIGHVALUE="{base + 0xFFFF:#x}"'
        f' MASTERBUSINTERFACE="M_AXI" SLAVEBUSINTERFACE="S_AXI" MEMTYPE="REGISTER"/>'
        for name, base in (("dma", dma), ("engine_reset", reset))
    )
    kind = ("processing_system7", 5.5) if architecture == "zynq7000" else ("zynq_ultra_ps_e", 3.4)
    master, slave = _BUS.format("M_AXI", "MASTER"), _BUS.format("S_AXI", "SLAVE")
    clocks, memory_map = _clocks(architecture, divisor), f"<MEMORYMAP>{ranges}</MEMORYMAP>"
    modules = (
        _module("ps", *kind, clocks, master, memory_map, 'IS_PL="FALSE"')
        + _module("dma", "axi_dma", 7.1, _DMA, slave)
        + _module("engine_reset", "axi_gpio", 2.0, {"C_GPIO_WIDTH": 1}, slave)
    )
    return f"<EDKSYSTEM><EXTERNALPORTS/><MODULES>{modules}</MODULES></EDKSYSTEM>"


def write(folder, board, name, *, engine=None, timed_mhz=100, divisor=16, dma=None):
    """A name that is no overlay's makes a foreign design, with no manifest."""
    folder.mkdir(parents=True, exist_ok=True)
    bit, dma, reset = folder / f"{name}.bit", dma or board.dma_base, board.reset_base
    holds = {"engine": engine or name, "timed_mhz": timed_mhz, "dma": dma, "reset": reset}
    bit.write_text(json.dumps(holds))
    bit.with_suffix(".hwh").write_text(description(board.architecture, dma, reset, divisor))
    if name in overlays.built_in():
        overlay = overlays.load(name)
        manifest = {
            "format": bitstreams.FORMAT,
            "overlay": name,
            "family": overlay.family,
            "board": board.name,
            "route": "open",
            "clock_mhz": timed_mhz,
            "source_sha256": sources.source_hash(overlay.design),
            "dma_base": board.dma_base,
            "reset_base": reset,
        }
        bit.with_suffix(".json").write_text(json.dumps(manifest))
    return bit
