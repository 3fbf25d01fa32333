"""Which kernel each task of an engine belongs to."""

from collections.abc import Sequence

from hlsflow.probes import ProbedTask

PACKING, CONTROL = "Packing", "Control"

_KERNELS = {
    "Parser": "parse_jobs",
    "Mover": "move_words deal_jobs collect_results",
    "Keccak, hashes": "sponge_core",
    "Keccak, shared": "serial_sponge_core",
    "NTT": "fill_halves forward_butterflies",
    "Inverse NTT": "inverse_butterflies drain_halves",
    "AES, matrix A": "aes_matrix_step",
    "Trivium, matrix A": "trivium_matrix_step",
    "Uniform sampler": "uniform_sample uniform_sample_pairs",
    "Noise sampler": "sample_noise sample_bytes",
    "Sampler, unpacking": "read_operands feed_operands",
    "Multipliers": "multiply multiply_rows multiply_accumulate sum_rows",
    "Encoding, rounding": "encode decode round_results finish_results",
    PACKING: """pack unpack pack_sized pair_noise split_quads join_pairs split_into_pairs
        widen_coefs route_products spread_message gather_message gather_rows take_chosen_matrix
        expander_join steer_matrix steer_words deal_digests""",
    CONTROL: """schedule_jobs dispatch order_products plan_matrices share_request expander_fork
        request_noise request_public request_matrix request_rows request_samples
        request_chosen_matrix dispatch_folded take_turns""",
}
_BY_FUNCTION = {name: kernel for kernel, names in _KERNELS.items() for name in names.split()}
_GENERATORS = {"keccak_core": "Keccak", "trivium_expand": "Trivium"}
# By the task that feeds a generator.
_PURPOSES = {
    "request_noise": "noise",
    "request_public": "matrix A",
    "request_matrix": "matrix A",
    "request_rows": "matrix A",
    "request_samples": "samples",
}


def function_of(task: str) -> str:
    return task.rpartition("_")[0]


def is_buffer(task: str) -> bool:
    """It steps to fill and to drain, so its steps overstate its work."""
    return function_of(task) == "reorder"


def kernels_of(tasks: Sequence[ProbedTask]) -> list[str]:
    """A task that we do not know is a kernel of its own."""
    writers = {stream: task for task in tasks for stream in task.writes}
    readers = {stream: task for task in tasks for stream in task.reads}

    def upstream(task: ProbedTask, functions: Sequence[str]) -> str | None:
        for _ in tasks:
            if function_of(task.name) in functions:
                return task.name
            if not task.reads or task.reads[0] not in writers:
                break
            task = writers[task.reads[0]]
        return None

    def kernel(task: ProbedTask) -> str:
        function = function_of(task.name)
        if function in _GENERATORS and (feeder := upstream(task, list(_PURPOSES))):
            return f"{_GENERATORS[function]}, {_PURPOSES[function_of(feeder)]}"
        if function == "sponge_pad":
            return kernel(readers[task.writes[0]])
        if is_buffer(task.name):
            after = readers.get(task.writes[0], task)
            task = after if function_of(after.name) == "ntt_first_stage" else task
        in_ntt = function.startswith("ntt_") or function == "reorder"
        if in_ntt and (first := upstream(task, ["ntt_first_stage"])):
            # An engine declares each ring's NTT, and then its inverse.
            return "Inverse NTT" if int(first.rpartition("_")[2]) % 2 else "NTT"
        return _BY_FUNCTION.get(function, task.name)

    return [kernel(task) for task in tasks]
