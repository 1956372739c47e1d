"""Every source of rows gives the same cases, and a role needs nothing but its name."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from antrules.frames.cases import Cases
from antrules.frames.codings import AMOUNTS, CLASSES
from antrules.frames.dask_frames import DaskPasses
from antrules.frames.weights import WeightSums, read_weights
from antrules.partitioned.folder import Folder
from antrules.partitioned.labelled_folder import LabelledFolder
from antrules.partitioned.sample import Sample
from antrules.tables.labelled import Roles
from tests.partitioned.tables import cut, lazy, table

FRAME = table()[["y", "colour"]].assign(
    row=np.arange(6000), years=np.arange(6000) / 8, w=np.arange(6000) % 4 / 2
)
PIECES = cut(FRAME, [0, 10, 2500])
ROLES = {"duration": "years", "groups": "colour"}


def in_memory(target, coding, _):
    roles = {role: FRAME[name] for role, name in ROLES.items()}
    return Sample.of(Cases.of(FRAME[["row"]], FRAME[target], FRAME.w, coding, **roles))


def in_dask(target, coding, _):
    frame = lazy(PIECES)
    roles = {role: frame[name] for role, name in ROLES.items()}
    return Sample.drawn_from(DaskPasses(frame[["row"]], frame[target], frame.w, coding, **roles))


def in_files(target, coding, place):
    path, pool = place
    for number, piece in enumerate(PIECES):
        piece.to_parquet(path / f"{number}.parquet", index=False)
    roles, inputs = Roles(target, "w", None, ROLES, coding), {FRAME.columns.get_loc("row"): None}
    return Sample.drawn_from(LabelledFolder(Folder(path), roles, inputs, pool))


def duration_of(cases):
    return cases.role("duration") @ cases.weights


@pytest.mark.parametrize("source", [in_memory, in_dask, in_files])
@pytest.mark.parametrize(("target", "coding"), [("y", CLASSES), ("years", AMOUNTS)])
def test_roles_stay_with_their_rows(source, target, coding, tmp_path):
    weights = read_weights(FRAME.w, len(FRAME))
    with ThreadPoolExecutor(1) as pool:
        sample = source(target, coding, (tmp_path, pool))
        assert sample.passes.total(duration_of, []) == pytest.approx(FRAME.years @ weights)
    assert np.array_equal(sample.cases.y, in_memory(target, coding, None).cases.y)
    assert len(sample.cases.y) < 1700
    for cases in (sample.cases, sample.cases.in_bands().take(sample.cases.weights > 1)):
        rows = cases.table.cells(0).values.astype(int)
        assert len(rows)
        assert cases.labels().tolist() == FRAME[target][rows].tolist()
        assert cases.weights == pytest.approx(weights[rows])
        for role, name in ROLES.items():
            assert cases.role(role).tolist() == FRAME[name][rows].tolist()


@pytest.mark.parametrize("size", [1e-200, 1, 1e200])
def test_weights_in_batches_sum_to_the_effective_size_of_all(size):
    weights = np.random.default_rng(0).exponential(size=90) * np.repeat([0, 1, 30], 30)
    sums = sum(map(WeightSums.of, np.split(weights * size, [0, 30, 31, 70])), WeightSums())
    scaled = sums.scaled(weights * size)
    assert scaled == pytest.approx(weights * weights.sum() / np.square(weights).sum())
