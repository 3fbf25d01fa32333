"""The open route's Verilog, under a top level from which Vivado can infer the interfaces."""

import re

_SIGNALS = {"TDATA": "[63:0] ", "TKEEP": "[7:0] ", "TLAST": "", "TVALID": "", "TREADY": ""}


def module_name(top: str) -> str:
    return f"{top}_ip"


def _port(declaration: str, interface: str, parameter: str = "") -> str:
    attributes = {"INFO": f"xilinx.com:{interface}", "PARAMETER": parameter}
    lines = [f'(* X_INTERFACE_{name} = "{text}" *)' for name, text in attributes.items() if text]
    return "\n".join(f"    {line}" for line in (*lines, declaration))


def wrap(top: str, verilog: str) -> str:
    """Whatever the design calls its streams, they become `requests` and `responses`."""
    header = verilog.partition(");")[0]
    inner = dict(re.findall(r"(input|output) wire (\w+)_TVALID", header))
    ports = [
        _port(
            "input wire ap_clk",
            "signal:clock:1.0 ap_clk CLK",
            "ASSOCIATED_BUSIF requests:responses, ASSOCIATED_RESET ap_rst_n",
        ),
        _port("input wire ap_rst_n", "signal:reset:1.0 ap_rst_n RST", "POLARITY ACTIVE_LOW"),
    ]
    # The DMA has no TSTRB. Where it is absent, AXI gives it the value of TKEEP.
    links = {
        "ap_clk": "ap_clk",
        "ap_rst_n": "ap_rst_n",
        f"{inner['input']}_TSTRB": "requests_TKEEP",
        f"{inner['output']}_TSTRB": "",
    }
    for stream, way, back in (("requests", "input", "output"), ("responses", "output", "input")):
        for signal, width in _SIGNALS.items():
            declaration = f"{back if signal == 'TREADY' else way} wire {width}{stream}_{signal}"
            ports.append(_port(declaration, f"interface:axis:1.0 {stream} {signal}"))
            links[f"{inner[way]}_{signal}"] = f"{stream}_{signal}"
    declarations = ",\n".join(ports)
    connections = ",\n".join(f"    .{port}({wire})" for port, wire in links.items())
    return (
        f"module {module_name(top)} (\n{declarations}\n);\n"
        f"  \\{top} engine (\n{connections}\n  );\nendmodule\n"
    )
