"""Joins the modules of the tasks with FIFOs and RAMs, under a top level with Vitis's port names."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeVar

from .lowering.network import Network, Ram, Stream, Task
from .xls_codegen import MODULE
from .xls_ir import identifier

# Up to this depth LUT RAM costs less than a block RAM and its control.
_DEEPEST_LUT_FIFO = 64
_SIGNALS = ("data", "valid", "ready")

_Named = TypeVar("_Named", Stream, Task)


def _unique_names(things: Iterable[_Named]) -> dict[_Named, str]:
    seen: Counter[str] = Counter()
    names = {}
    for thing in things:
        name = identifier(thing.name.split("<")[0])
        names[thing] = f"{name}_{seen[name]}"
        seen[name] += 1
    return names


def _top_module(network: Network) -> str:
    """Escaped, since the name may be a keyword of Verilog. That does not change the name."""
    return f"\\{network.name} "


def _instance(module: str, name: str, parameters: dict[str, int], ports: dict[str, str]) -> str:
    settings = ", ".join(f".{key}({value})" for key, value in parameters.items())
    connections = ",\n".join(f"    .{port}({wire})" for port, wire in ports.items())
    return f"  {module}{f' #({settings})' if settings else ''} {name} (\n{connections}\n  );"


def _wires(name: str, width: int) -> str:
    return f"  wire [{width - 1}:0] {name}_data;\n  wire {name}_valid, {name}_ready;"


def _link(port: str, wire: str) -> dict[str, str]:
    return {f"{port}_{signal}": f"{wire}_{signal}" for signal in _SIGNALS}


def _reader(port: str, wire: str) -> dict[str, str]:
    """The two channels by which a task reads; see xls_ir."""
    return {
        f"{port}_data": f"{wire}_data",
        f"{port}_valid": "1'b1",
        f"{port}_ready": "",
        **_link(f"{port}_take", wire),
        f"{port}_take_data": "1'b0",
    }


_CLOCK = {"clk": "ap_clk", "rst": "rst"}


def _fifo(stream: Stream, name: str) -> Iterator[str]:
    parameters = {"WIDTH": stream.width}
    module = "fifo_register"
    if stream.depth > 1:
        module = "fifo_lut" if stream.depth <= _DEEPEST_LUT_FIFO else "fifo_block"
        parameters["ADDRESS_BITS"] = (stream.depth - 1).bit_length()
    yield _wires(f"{name}_in", stream.width)
    yield _wires(f"{name}_out", stream.width)
    ports = _CLOCK | _link("in", f"{name}_in") | _link("out", f"{name}_out")
    yield _instance(module, f"{name}_fifo", parameters, ports)


def _ram(ram: Ram, name: str) -> Iterator[str]:
    address = ram.read_address.width
    ports = dict(_CLOCK)
    for port, width in (
        ("request", address),
        ("answer", ram.width),
        ("write", address + ram.width),
    ):
        yield _wires(f"{name}_{port}", width)
        ports |= _link(port, f"{name}_{port}")
    yield _instance("ram", name, {"WIDTH": ram.width, "ADDRESS_BITS": address}, ports)


def _task(task: Task, name: str, module: str, streams: dict[Stream, str]) -> Iterator[str]:
    ports = dict(_CLOCK)
    for i, read in enumerate(task.reads):
        wire = f"{streams[read.stream]}_out"
        ports |= _reader(f"in{i}", wire)
        ports[f"in{i}_data"] = f"{{{f'{wire}_data, ' if read.fields else ''}!{wire}_valid}}"
    for i, write in enumerate(task.writes):
        ports |= _link(f"out{i}", f"{streams[write.stream]}_in")
    for i, ram in enumerate(task.rams):
        wire = f"{name}_{identifier(ram.name)}_ram{i}"
        yield from _ram(ram, wire)
        ports |= _link(f"ram{i}_request", f"{wire}_request") | _link(
            f"ram{i}_write", f"{wire}_write"
        )
        ports |= _reader(f"ram{i}_answer", f"{wire}_answer")
    yield _instance(module, f"{name}_task", {}, ports)


def _axi_ports(network: Network, streams: dict[Stream, str]) -> tuple[list[str], list[str]]:
    """The declarations of the two ports, and the assignments that join them to their FIFOs."""
    declarations, assignments = ["input wire ap_clk", "input wire ap_rst_n"], []
    for stream, way, back in (
        (network.input, "input", "output"),
        (network.output, "output", "input"),
    ):
        port = identifier(stream.name)
        signals = {"TLAST": "", "TSTRB": "[7:0] ", "TKEEP": "[7:0] ", "TDATA": "[63:0] "}
        declarations += [f"{way} wire {width}{port}_{signal}" for signal, width in signals.items()]
        declarations += [f"{way} wire {port}_TVALID", f"{back} wire {port}_TREADY"]
        outside = "{" + ", ".join(f"{port}_{signal}" for signal in signals) + "}"
        fifo = f"{streams[stream]}_{'in' if way == 'input' else 'out'}"
        flows = [
            (f"{fifo}_data", outside),
            (f"{fifo}_valid", f"{port}_TVALID"),
            (f"{port}_TREADY", f"{fifo}_ready"),
        ]
        for flow in flows:
            target, source = flow if way == "input" else flow[::-1]
            assignments.append(f"  assign {target} = {source};")
    return declarations, assignments


def stitch(network: Network, task_modules: dict[Task, str]) -> str:
    """The top level and the modules of its tasks. Tasks with equal Verilog share a module."""
    streams, tasks = _unique_names(network.streams), _unique_names(network.tasks)
    declarations, assignments = _axi_ports(network, streams)
    lines = [f"module {_top_module(network)}(", ",\n".join(f"    {d}" for d in declarations), ");"]
    lines.append("  wire rst = !ap_rst_n;")
    for stream, name in streams.items():
        lines += _fifo(stream, name)
    modules: dict[str, str] = {}
    for task, name in tasks.items():
        module = modules.setdefault(task_modules[task], f"{network.name}_{name}")
        lines += _task(task, name, module, streams)
    lines += [*assignments, "endmodule", ""]
    lines += [text.replace(MODULE, module) for text, module in modules.items()]
    return "\n".join(lines)


def harness_wrapper(network: Network) -> str:
    """The module ``fabric``, which gives any design the port names that rtl_fabric.cpp drives."""
    source, sink = identifier(network.input.name), identifier(network.output.name)
    ports = {"ap_clk": "clk", "ap_rst_n": "rst_n"}
    for port, side, keep in ((source, "in", "8'hFF"), (sink, "out", "")):
        ports |= {f"{port}_T{s.upper()}": f"{side}_{s}" for s in (*_SIGNALS, "last")}
        ports |= {f"{port}_TKEEP": keep, f"{port}_TSTRB": keep}
    return (
        "module fabric (\n"
        "    input wire clk, rst_n, in_valid, in_last, out_ready,\n"
        "    input wire [63:0] in_data,\n"
        "    output wire in_ready, out_valid, out_last,\n"
        "    output wire [63:0] out_data\n"
        f");\n{_instance(_top_module(network), 'top', {}, ports)}\nendmodule\n"
    )
