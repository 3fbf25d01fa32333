"""Schedules a proc and writes its Verilog. The only module that touches the XLS package."""

from pathlib import Path

from . import cache, tools
from .xls_ir import Proc

MODULE = "task_module"

# XLS's delay model is for an ASIC. The first period gives stages that Yosys puts near 6 ns on a
# 7-series part. A task whose state cannot be updated within it gets the next.
_PERIODS_PS = (2600, 3200, 4000, 6000, 12000, 100_000)
_ROM_DELAY_PS = 900


class ScheduleError(Exception):
    """No pipeline meets the constraints."""


def generate(proc: Proc) -> str:
    """A module named MODULE that starts a step in every cycle."""

    def build(folder: Path) -> None:
        (folder / "task.v").write_text(_schedule(proc))

    versions = str(tools.package_versions("xls-python"))
    key: list[bytes | str] = [proc.text, *proc.constraints, versions, Path(__file__).read_bytes()]
    return (cache.entry("task", key, build) / "task.v").read_text()


def _schedule(proc: Proc) -> str:
    from xls import c_api

    optimised = c_api.optimize_ir(proc.text)
    for period in _PERIODS_PS:
        try:
            result = c_api.Package.parse_ir(optimised).schedule_and_codegen(
                generator="pipeline",
                module_name=MODULE,
                with_delay_model=True,
                delay_model="sky130",
                clock_period_ps=period,
                ffi_fallback_delay_ps=_ROM_DELAY_PS,
                minimize_clock_on_failure=False,
                worst_case_throughput=1,
                io_constraints=proc.constraints,
                reset="rst",
                reset_data_path=False,
                flop_inputs=False,
                flop_outputs=False,
                gate_recvs=True,
                use_system_verilog=False,
                add_invariant_assertions=False,
                streaming_channel_data_suffix="_data",
                streaming_channel_valid_suffix="_valid",
                streaming_channel_ready_suffix="_ready",
            )
        except RuntimeError as error:
            refusal = str(error)
        else:
            return str(result.get_verilog_text())
    raise ScheduleError(refusal.splitlines()[0])
