"""The loop that every colony of the Ant-Miner family runs."""

from antrules.compiled.calls import call_int
from antrules.compiled.jit import inlined, kernel
from antrules.compiled.streams import start_stream
from antrules.published.ant_miner import solutions as kept
from antrules.published.ant_miner.pheromone import update_pheromone
from antrules.published.ant_miner.solutions import ENDED, STAGNATION, select_best
from antrules.published.ant_miner.workspace import EPOCH, MEASURE, NEVER, WORK, Workspace
from antrules.published.common.digests import digest_rule


@kernel
def run_steps(work: Workspace, first_step: int, stop_step: int) -> None:
    """An iteration is one step for each ant, and then one for the update."""
    solutions, ant, settings = work.solutions, work.ant, work.settings
    n_ants, state, sizes = len(solutions.qualities) - 1, solutions.state, solutions.sizes
    for step in range(first_step, stop_step):
        iteration, number = step // (n_ants + 1), step % (n_ants + 1)
        if work.signal[0] or state[ENDED]:
            return
        if number == n_ants:
            winner, lead = select_best(solutions)
            update_pheromone(work, winner)
            _restart_or_end(work, winner, lead)
            continue
        ant.state[EPOCH] += step == first_step or number == 0
        start_stream(ant.stream, settings.seed, state[kept.SEARCH], iteration, number)
        ant.state[WORK], ant.state[MEASURE] = 0, settings.measures[0]
        sizes[number, kept.LENGTH] = sizes[number, kept.RULES] = 0
        call_int(work.parts.construct, (work, number))
        sizes[number, kept.COST] = ant.state[WORK]


@inlined
def _restart_or_end(work: Workspace, winner: int, lead: float) -> None:
    settings, solutions, trails = work.settings, work.solutions, work.trails
    state = solutions.state
    if settings.n_restarts == NEVER:  # the paper counts equal rules in a row
        rule = digest_rule(solutions.terms[winner], solutions.sizes[winner, kept.LENGTH])
        state[STAGNATION] = state[STAGNATION] + 1 if rule == state[kept.LAST_RULE] else 1
        state[kept.LAST_RULE], stagnant = rule, state[STAGNATION] >= settings.patience
    else:  # MYRA counts the ties with the best since it last improved
        state[STAGNATION] = 0 if lead > 0 else state[STAGNATION] + (lead == 0)
        stagnant = state[STAGNATION] > settings.patience
    if stagnant and state[kept.RESTARTS] < settings.n_restarts:
        state[kept.RESTARTS] += 1
        state[STAGNATION] = trails.size[0] = 0
        for bucket in range(len(trails.heads)):
            trails.heads[bucket] = 0
    elif stagnant:
        state[ENDED] = kept.CONVERGED
    elif (
        state[kept.SPENT] >= state[kept.ALLOWED] and state[kept.ITERATIONS] < settings.n_iterations
    ):
        state[ENDED] = kept.OUT_OF_WORK
    if settings.n_restarts > 0:  # one search is the whole fit
        done = state[kept.ITERATIONS] / settings.n_iterations
        work.signal[1] = min(max(done, state[kept.SPENT] / state[kept.ALLOWED]), 1.0)
