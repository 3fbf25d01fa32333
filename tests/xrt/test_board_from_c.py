"""pqk_open_fpga and pqk_attach, through stand-ins for XRT and /dev/mem, on real engines."""

import hashlib
import subprocess
import threading

import pytest

from pynqkem import known_answers
from pynqkem._backends.simulated.board import Fault

UNSUPPORTED, DEVICE = 4, 5


def assert_known_answer(client, scheme):
    """The first record of the scheme's known-answer file."""
    (seed,) = known_answers.standard_seeds(1)
    coins = known_answers.digests.coins(scheme, seed)
    fields = map(bytes.fromhex, client.do("exchange", *(each.hex() for each in coins)).split())
    assert (
        known_answers.judge(scheme, [known_answers.ComputedRecord(seed, *fields)]).problems() == []
    )


def check_scheme(zynq, scheme):
    client = zynq.client()
    client.do("open", scheme)
    round_trips = int(client.do("traffic"))
    assert_known_answer(client, scheme)
    assert int(client.do("traffic")) >= round_trips + 3
    assert zynq.board.nonzero_bytes() == 0
    client.do("close")
    assert zynq.board.allocated_bytes() == 0


@pytest.mark.parametrize(
    ("overlay", "scheme", "chip"),
    [
        ("newhope", "NewHope512-CCA", "zynq"),
        ("frodo", "FrodoKEM-640-AES", "zynq"),
        ("mlkem", "ML-KEM-768", "zynqmp"),
        ("kernels", "NewHope512-CPA", "zynqmp"),
    ],
)
def test_known_answers(start_zynq, overlay, scheme, chip):
    check_scheme(start_zynq(overlay, chip=chip), scheme)


def test_known_answers_on_the_verilog(start_zynq, rtl):
    check_scheme(start_zynq("mlkem", rtl), "ML-KEM-512")


@pytest.mark.full
def test_known_answers_of_every_scheme(start_zynq, any_scheme):
    check_scheme(start_zynq(any_scheme.family), any_scheme.name)


def test_attaching_needs_no_record_and_leaves_none(start_zynq):
    zynq = start_zynq(loaded=False)
    client = zynq.client()
    client.do("attach", "Kyber512", *zynq.site)
    assert_known_answer(client, "Kyber512")
    assert client.ask("open", "Kyber512") == (
        DEVICE,
        "no overlay of pynqkem is loaded: run `pynqkem load mlkem`",
    )


def test_the_single_kernels(start_zynq, zynq):
    kernels = start_zynq("kernels")
    client = kernels.client()
    digest = hashlib.shake_128(b"abc").hexdigest(8)
    assert client.do("kernels", "open") == client.do("kernels", "attach", *kernels.site) == digest
    assert zynq.client().ask("kernels", "open") == (
        UNSUPPORTED,
        "the overlay mlkem in the fabric cannot run single kernels: run `pynqkem load kernels`",
    )


def test_the_example_runs_on_the_board(zynq):
    for site in [], [hex(number) for number in zynq.site]:
        command = [zynq.programs / "exchange", "ml-kem-512", *site]
        output = subprocess.check_output(command, env=zynq.environment, text=True)
        assert output == "ML-KEM-512: the two secrets agree\n"


# ---- Sharing the fabric ----


def test_two_threads_in_each_of_two_processes(zynq):
    clients = zynq.client(), zynq.client()
    clients[0].send("threads", "ML-KEM-512", "Kyber512")
    clients[1].send("threads", "ML-KEM-768", "ML-KEM-512")
    assert [client.receive() for client in clients] == [(0, ""), (0, "")]


def test_a_forked_child_leaves_its_parent_s_buffers_alone(zynq):
    client = zynq.client()
    client.do("open", "ML-KEM-512")
    client.do("fork")
    assert_known_answer(client, "ML-KEM-512")
    assert len(zynq.buffers) == 4


@pytest.mark.parametrize("accesses", [2, 5, 12])
def test_a_user_killed_in_a_transfer_harms_nobody(zynq, accesses):
    victim, survivor = zynq.client(), zynq.client()
    for client in victim, survivor:
        client.do("open", "ML-KEM-512")
    victim.do("test")
    fatal = zynq.register_accesses + accesses
    killed = threading.Event()

    def kill(_operation):
        if zynq.register_accesses == fatal and not killed.is_set():
            victim.process.kill()
            killed.set()

    zynq.before_reply = kill
    victim.send("test")
    assert killed.wait(60)
    assert_known_answer(survivor, "ML-KEM-512")


@pytest.mark.parametrize(
    ("overlay", "digest", "message"),
    [
        ("frodo", "5678", "the fabric now holds the overlay frodo: run `pynqkem load mlkem`"),
        ("mlkem", "5678", "the fabric now holds another build of the overlay mlkem: open the KEM"),
    ],
)
def test_another_overlay_is_refused_untouched(zynq, overlay, digest, message):
    client = zynq.client()
    client.do("open", "ML-KEM-512")
    client.do("load", overlay, digest, *zynq.site)
    accesses = zynq.register_accesses
    status, text = client.ask("test")
    assert (status, zynq.register_accesses) == (DEVICE, accesses)
    assert text.startswith(message)

    client.do("load", "mlkem", "1234", *zynq.site)
    assert_known_answer(client, "ML-KEM-512")


def test_a_design_loaded_by_another_program_is_left_untouched(zynq):
    client = zynq.client()
    client.do("open", "ML-KEM-512")
    zynq.program_without_a_turn()
    accesses = zynq.register_accesses
    for status, text in client.ask("test"), zynq.client().ask("open", "ML-KEM-512"):
        assert (status, zynq.register_accesses) == (DEVICE, accesses)
        assert text.endswith("run `pynqkem load mlkem`")

    client.do("load", "mlkem", "1234", *zynq.site)
    assert_known_answer(client, "ML-KEM-512")


@pytest.mark.parametrize("by_pynqkem", [True, False])
def test_programming_ends_an_attachment(zynq, by_pynqkem):
    client = zynq.client()
    client.do("attach", "ML-KEM-512", *zynq.site)
    client.do("load", "mlkem", "1234", *zynq.site)  # It was there already.
    client.do("test")
    if by_pynqkem:
        client.do("load", "frodo", "5678", *zynq.site)
    else:
        zynq.program_without_a_turn()
    accesses = zynq.register_accesses
    status, text = client.ask("test")
    assert (status, zynq.register_accesses) == (DEVICE, accesses)
    assert "attach again" in text


# ---- Faults ----


def test_an_overlay_of_another_family_names_the_right_one(zynq):
    assert zynq.client().ask("open", "FrodoKEM-640-AES") == (
        UNSUPPORTED,
        "the overlay mlkem in the fabric cannot run FrodoKEM-640-AES: run `pynqkem load frodo`",
    )
    assert zynq.board.allocated_bytes() == 0


def test_the_call_after_a_fault_succeeds(zynq):
    client = zynq.client()
    client.do("open", "ML-KEM-512")
    zynq.board.inject(Fault.RECEIVE_ERROR, 20)
    status, text = client.ask("test")
    assert (status, zynq.board.nonzero_bytes()) == (DEVICE, 0)
    assert "the DMA halted" in text
    assert_known_answer(client, "ML-KEM-512")


def test_wrong_bytes_fail_the_opening(zynq, monkeypatch):
    serve = zynq.serve

    def flip_a_bit(*request):
        result, given = serve(*request)
        if len(given) > 800:  # a key or a ciphertext
            given = bytes([given[0] ^ 1]) + given[1:]
        return result, given

    monkeypatch.setattr(zynq, "serve", flip_a_bit)
    status, text = zynq.client().ask("open", "ML-KEM-512")
    assert (status, zynq.board.allocated_bytes()) == (DEVICE, 0)
    assert "failed its checksum" in text


def test_closing_after_a_failed_reset_spares_the_next_overlay(zynq, monkeypatch):
    client = zynq.client()
    client.do("open", "ML-KEM-512")
    with monkeypatch.context() as patch:
        # For READ32, WRITE32 and CYCLES: a register's low bits are all ones, and time flies.
        clock = iter(range(2**32, 2**60, 2**20))
        serve = zynq.serve
        patch.setattr(
            zynq,
            "serve",
            lambda operation, *rest: (
                serve(operation, *rest) if operation > 2 else (next(clock) - 1, b"")
            ),
        )
        assert client.ask("test") == (DEVICE, "the DMA does not come out of reset")
    client.do("load", "frodo", "5678", *zynq.site)
    accesses = zynq.register_accesses
    client.do("close")
    assert (zynq.register_accesses, zynq.board.allocated_bytes()) == (accesses, 0)
