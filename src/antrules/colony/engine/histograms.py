"""What a rule would gain and lose by column and bin, from one pass over a sample of its rows."""

import numpy as np

from antrules.colony.engine.problem import N_BINS, START
from antrules.colony.engine.rowsets import sample_rows
from antrules.colony.engine.scratch import ALL, GAINS, LOSSES, NET, PART, QUANTUM, Scratch
from antrules.colony.tallies import GROUP, QUANTA, STRIDE, high_half, low_half, tally
from antrules.compiled.bits import ALL_BITS, NO_BITS
from antrules.compiled.bitsets import count
from antrules.compiled.jit import as_double, as_index, as_int, as_single, kernel
from antrules.compiled.prefetching import prefetch
from antrules.compiled.streams import below


@kernel
def list_changes(scratch: Scratch, candidate: int, sample: int) -> int:
    """List the rows of ALL that a candidate would change, with their pairs and their totals.

    With more than `sample` rows, it lists a stratified sample and scales its changes up. The strata
    are the rows that the candidate suits, and the others. Returns the number of rows listed.
    """
    cover, stratum, rows = scratch.tests[ALL], scratch.tests[PART], scratch.rows
    utility, members = scratch.goal.utility[candidate], scratch.goal.members[candidate]
    changes, pairs, values = scratch.changes, scratch.pairs, scratch.state.values
    cells, start = scratch.features.cells, below(scratch.stream, len(cover))
    kept, absolute_change, whole = as_int(0), as_single(0), count(cover) <= sample
    for stratum_index in range(2 - whole):
        flip, unfiltered = ALL_BITS if stratum_index else NO_BITS, ALL_BITS if whole else NO_BITS
        for word in range(len(cover)):
            stratum[word] = cover[word] & (members[word] ^ flip | unfiltered)
        first, seen, stratum_change = kept, 0, as_single(0)
        while seen < len(cover) and kept <= first + sample:
            until, word = first + sample + sample // 4 + 1, (start + seen) % len(cover)
            listed, n_words = sample_rows(stratum, word, len(cover) - seen, rows, kept, until)
            scratch.work[0] += 2 * (listed - kept + n_words)
            seen += n_words
            for at in range(as_index(kept), as_index(listed)):
                row = rows[at]
                prefetch(cells, as_int(row) * cells.shape[1])  # for the histogram
                change = utility[row] - values[row]
                rows[as_index(kept)], changes[as_index(kept)] = row, change
                kept, stratum_change = kept + (change != 0), stratum_change + abs(change)
        scale = as_single(len(cover) / seen)
        for at in range(as_index(first), as_index(kept)):
            changes[at] *= scale
        absolute_change += stratum_change * scale
    quantum, total = max(absolute_change / QUANTA, as_single(1e-30)), 0
    for at in range(kept):
        quanta = as_int(np.int32(changes[at] * (as_single(1) / quantum)))
        pairs[at] = quanta << 32 if quanta > 0 else -quanta
        total += pairs[at]
    scratch.work[0] += len(cover) + 2 * kept
    scratch.totals[GAINS] = (total >> 32) * as_double(quantum)
    scratch.totals[LOSSES] = np.int32(total) * as_double(quantum)
    scratch.totals[QUANTUM] = quantum
    return kept


@kernel
def fill_histogram(scratch: Scratch, n_rows: int, n_columns: int, widened: int) -> None:
    """Sum what the listed rows gain and lose, in the drawn columns.

    The net gains go to the row NET. If `widened` is 1, they are added to those already there, and
    the sums go to the row NET + 1.
    """
    features, sums, tallies = scratch.features, scratch.histogram, scratch.tallies
    rows, quantum = scratch.rows[:n_rows], as_single(scratch.totals[QUANTUM])
    scratch.work[0] += n_rows * n_columns
    # Columns are tallied in twos. To sum one of them again changes nothing.
    scratch.columns[n_columns] = scratch.columns[0]
    columns = scratch.columns[: n_columns + n_columns % 2]
    for at in range(len(columns)):
        if at % GROUP == 0:
            tally(features.cells, columns[at:], rows, scratch.pairs, tallies)
        bin_tallies, layout = tallies[at % GROUP * STRIDE :], features.layout[columns[at]]
        gains, losses = sums[GAINS, layout[START] :], sums[LOSSES, layout[START] :]
        narrow, nets = sums[NET, layout[START] :], sums[NET + widened, layout[START] :]
        for bin in range(layout[N_BINS]):
            pair, bin_tallies[bin] = bin_tallies[bin], 0
            gain, loss = high_half(pair) * quantum, -low_half(pair) * quantum
            gains[bin], losses[bin] = gain, loss
            nets[bin] = gain + loss + (narrow[bin] if widened else as_single(0))
        scratch.work[0] += 3 * layout[N_BINS]
