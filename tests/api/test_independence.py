"""Two KEM objects never disturb each other, and threads may share one."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from pynqkem import KEM, DeviceError, InvalidInput, known_answers
from pynqkem._backends.simulated.board import Fault


def test_interleaved_calls_and_closing_the_other(backend):
    first, second = KEM("NewHope512-CPA", backend), KEM("NewHope1024-CCA", backend)
    pk, sk = first.keygen()
    cycles, traffic = first.cycles, first.traffic
    other_pk, other_sk = second.keygen()
    other_ct, other_ss = second.encaps(other_pk)
    assert (first.cycles, first.traffic) == (cycles, traffic)
    ct, ss = first.encaps(pk)
    assert second.decaps(other_sk, other_ct) == other_ss
    second.close()
    assert first.decaps(sk, ct) == ss
    first.close()


def test_a_fault_stays_on_its_own_board(simulated_backend, kem_on_board):
    faulty, board = kem_on_board("NewHope512-CPA", simulated_backend)
    healthy, _ = kem_on_board("NewHope512-CPA", simulated_backend)
    board.inject(Fault.STUCK_ENGINE)
    assert known_answers.check(healthy, 1).passed
    with pytest.raises(DeviceError):
        faulty.keygen()
    assert known_answers.check(healthy, 1).passed


def test_threads_with_a_kem_each_get_the_answers_and_cycles_of_one_alone(backend):
    def run(name):
        with KEM(name, backend) as kem:
            return known_answers.check(kem, 10).passed, kem.cycles

    names = ["NewHope512-CPA", "NewHope512-CCA"]
    alone = [run(name) for name in names]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, names * 2)) == alone * 2
    assert all(passed for passed, _ in alone)


def test_threads_share_a_kem(backend):
    records = 100 if backend == "cpu" else 1
    with KEM("NewHope512-CCA", backend) as kem, ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda _: known_answers.check(kem, records).passed, range(12)))


def test_a_kem_may_be_opened_used_and_closed_by_different_threads(backend):
    def in_new_thread(function, *arguments):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(function, *arguments).result()

    kems = [in_new_thread(KEM, "NewHope512-CPA", backend) for _ in range(3)]
    assert all(known_answers.check(kem, 1).passed for kem in kems)
    in_new_thread(kems[2].close)
    kems[1].close()
    assert in_new_thread(known_answers.check, kems[0], 1).passed
    in_new_thread(kems[0].close)


def test_closing_during_another_threads_calls_is_a_clean_error(backend):
    kem = KEM("NewHope512-CPA", backend)

    def work_until_closed():
        while True:
            kem.keygen_batch(4)

    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(work_until_closed)
        kem.keygen_batch(8)
        kem.close()
        with pytest.raises(InvalidInput, match="closed"):
            work.result()
