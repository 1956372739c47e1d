"""Running the work of a fit on its job."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from antrules import progress
from antrules.constraints.problem import Problem

Result = TypeVar("Result")
_libraries = cache(ThreadpoolController)


def run_on_job(
    work: Callable[[Problem], Result], problem: Problem, has_brief_kernels: bool = False
) -> Result:
    """BLAS gets one thread: more would change the rounding, and so the rules, and slow ours."""
    job = problem.job
    run = job.run_here if has_brief_kernels and not progress.is_followed() else job.run
    with _libraries().limit(limits=1, user_api="blas"):
        return run(lambda _: work(problem))
