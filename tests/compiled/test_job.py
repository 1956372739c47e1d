"""Maps on a job: their order, their errors, and how they share threads when nested."""

from concurrent.futures import CancelledError
from threading import Barrier, Event, get_ident

import pytest

from antrules.compiled.job import Job

PATIENCE = 120  # seconds; only a deadlock takes so long


@pytest.mark.parametrize("n_threads", [1, 2, 5])
def test_nested_maps_keep_their_order_on_no_more_than_the_threads_given(n_threads):
    threads = set()

    def tree(job, path):
        threads.add(get_ident())
        if len(path) == 4:
            return [path]
        branches = job.map(lambda step: tree(job, (*path, step)), range(4))
        return [leaf for branch in branches for leaf in branch]

    leaves = Job(n_threads).run(lambda job: tree(job, ()))
    assert leaves == sorted(set(leaves)) and len(leaves) == 4**4
    assert len(threads) <= n_threads


def test_all_the_threads_work_at_once():
    barrier = Barrier(5)
    arrivals = Job(5).run(lambda job: job.map(barrier.wait, [PATIENCE] * 10))
    assert sorted(arrivals) == sorted([*range(5)] * 2)


def test_a_caller_that_waits_takes_items_of_a_nested_map():
    job, started, barrier = Job(2), Event(), Barrier(2)

    def nested():
        started.set()
        return sorted(job.map(barrier.wait, [PATIENCE] * 2))

    assert job.run(lambda _: job.gather(lambda: started.wait(PATIENCE), nested)) == [True, [0, 1]]


def test_the_error_is_that_of_the_first_item_even_if_a_later_one_fails_sooner():
    failed, ran = Event(), []

    def fail(item):
        ran.append(item)
        if item:
            failed.set()
        failed.wait(PATIENCE)
        raise ValueError(item)

    with pytest.raises(ValueError, match=r"^0$"):
        Job(2).run(lambda job: job.map(fail, range(50)))
    assert sorted(ran) == [0, 1]


@pytest.mark.parametrize("n_threads", [1, 3])
def test_a_cancelled_job_starts_no_item(n_threads):
    job, ran = Job(n_threads), []
    job.signal[0] = 1
    with pytest.raises(CancelledError):
        job.map(ran.append, range(9))
    assert not ran
