"""Running the work of a fit on its job."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from antrules.constraints.problem import Problem

Result = TypeVar("Result")
_libraries = cache(ThreadpoolController)


def run_on_job(work: Callable[[Problem], Result], problem: Problem) -> Result:
    """BLAS gets one thread: more would change the rounding, and so the rules, and slow ours."""
    with _libraries().limit(limits=1, user_api="blas"):
        return problem.job.run(lambda _: work(problem))
