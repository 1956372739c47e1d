"""How long a report and a monitoring page take, in seconds, for each kind of target.

    python -m benchmarks.report [--rows 10000,100000] [--columns 20] [--kinds rates] [--forms list]
                                [--parts page,peers,studies,monitor] [--jobs 1,2] [--memory]

Each is about a model that was fitted beforehand, to three quarters of a generated table. `page`
fits no further model, `peers` adds those two, and `studies` is the whole report. On one job the
time is the processor's, and on several the clock's. `--memory` gives the peak allocation instead.
"""

import argparse
import time
import tracemalloc
from functools import partial
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

from antrules.report import make_report
from antrules.report.monitoring import monitoring_page
from benchmarks.targets import FORMS, SUFFIXES, generated, learner

NO_STUDIES = {"resamples": 0, "curve": False}
OPTIONS = {"page": NO_STUDIES | {"peers": False}, "peers": NO_STUDIES, "studies": {}}


def pages(kind, form, n_rows, n_columns):
    """A function that gives any of them, for so many jobs."""
    data, rows = generated(kind, n_rows, n_columns), np.arange(n_rows)
    training, test = data.subset(rows[rows % 4 > 0]), data.subset(rows[::4])
    fitted = learner(kind, form).fit(training.table, training.y)
    later = data.X.assign(month=rows * 12 // n_rows)

    def page(part, n_jobs):
        if part == "monitor":
            return monitoring_page(fitted.rules_.check(later, data.y, time="month"), fitted.rules_)
        options = OPTIONS[part] | {"test": test, "by": "a", "n_jobs": n_jobs}
        return make_report(fitted, training, **options).html()

    return page


def seconds(work, clock):
    started = clock()
    return work(), f"{clock() - started:.2f}"


def megabytes(work):
    tracemalloc.start()
    result, (_, peak) = work(), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return result, f"{peak / 1e6:.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    listed = partial(parser.add_argument, type=lambda text: text.split(","))
    listed("--rows", default=["10000", "100000"])
    listed("--kinds", default=[*SUFFIXES])
    listed("--forms", default=[*FORMS])
    listed("--parts", default=["page", "peers", "monitor"])
    listed("--jobs", default=["1"])
    parser.add_argument("--columns", type=int, default=20)
    parser.add_argument("--memory", action="store_true")
    given = parser.parse_args()
    clock = time.process_time if given.jobs == ["1"] else time.perf_counter
    measured = megabytes if given.memory else partial(seconds, clock=clock)
    threadpool_limits(1)
    for kind, form in product(given.kinds, given.forms):
        warm = pages(kind, form, 2000, 20)
        warm("page", 1), warm("monitor", 1)  # which compiles the templates
        for n_rows in map(int, given.rows):
            page, figures = pages(kind, form, n_rows, given.columns), []
            for part in given.parts:
                runs = (measured(partial(page, part, int(n_jobs))) for n_jobs in given.jobs)
                htmls, found = zip(*runs, strict=True)
                assert len({*htmls}) == 1, "The page depends on the number of jobs."
                figures.append(f"{part} {' / '.join(found)}")
            print(f"{kind}, {form}, {n_rows:,} rows:", ", ".join(figures), flush=True)


if __name__ == "__main__":
    main()
