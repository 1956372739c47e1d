"""An ant grows a tree depth first, and prunes each node as C4.5 does when it leaves it."""

from antrules.compiled.bitsets import copy
from antrules.compiled.calls import call_int, part
from antrules.compiled.jit import as_index, as_int, inlined, subkernel
from antrules.published.ant_miner.drawing import UNCACHED, draw, open_all
from antrules.published.ant_miner.lists import score_model
from antrules.published.ant_miner.rules import charge_cut
from antrules.published.ant_miner.solutions import LENGTH
from antrules.published.ant_miner.trails import START, mark_edge
from antrules.published.ant_miner.workspace import Workspace, slot_of
from antrules.published.common.cuts import TINY
from antrules.published.common.digests import scramble
from antrules.published.common.measures import pessimistic_errors
from antrules.published.common.terms import term_parts
from antrules.published.tree.nodes import (
    BRANCH,
    CHILD,
    ERRORS,
    ESTIMATE,
    LABEL,
    MAX_DEPTH,
    N_BARRED,
    N_CHILDREN,
    NODE,
    POSITION,
    SPLIT,
    UNDECIDED,
    WEIGHT,
    WRONG,
    branch_term,
    count_node,
    descend,
    position_below,
    start_at_root,
)
from antrules.published.tree.splits import NO_CUT

ENTERING = -1  # in place of a branch
TOLERANCE = 0.1  # estimated errors that C4.5 gives up for a smaller tree


@part
def construct_tree(work: Workspace, number: int) -> int:
    tree, depth = work.tree, as_int(0)
    nodes, path, barred = tree.nodes, tree.paths[0], tree.barred
    open_all(work)
    start_at_root(work)
    tree.n_nodes[0], nodes[0, N_CHILDREN], path[0, BRANCH] = 1, UNDECIDED, ENTERING
    while depth >= 0:
        step = path[as_index(depth)]
        place = as_index(step[NODE])
        node = nodes[place]
        if step[BRANCH] == ENTERING:
            counts, figures = tree.counts[place], tree.figures[place]
            weight, label = count_node(work, depth, counts)
            figures[WEIGHT], figures[WRONG] = weight, weight - counts[as_index(label)]
            node[LABEL] = label if weight else nodes[path[depth - 1, NODE], LABEL]
            step[BRANCH], step[N_BARRED] = 0, barred[-1]
            if node[N_CHILDREN] == UNDECIDED:
                _expand(work, place, depth)
        branch = step[BRANCH]
        if branch < node[N_CHILDREN]:
            term, below = descend(work, node[SPLIT], branch, depth), path[as_index(depth + 1)]
            below[NODE], below[BRANCH] = node[CHILD] + branch, ENTERING
            step[BRANCH], below[POSITION] = branch + 1, position_below(term, depth)
            depth += 1
            continue
        while barred[-1] > step[N_BARRED]:
            barred[-1] -= 1
            column = barred[barred[-1]]
            work.ant.weights[column] = work.ant.priors[column]
        if _prune(work, place, depth):
            step[BRANCH] = ENTERING  # a raised branch has new cases, and is pruned again
        else:
            depth -= 1
    _hand_in(work, number)
    return 0


@inlined
def _expand(work: Workspace, place: int, depth: int) -> None:
    """Draw columns until one splits the node's cases. The node is a leaf if none does."""
    tree, memo, here = work.tree, work.memo, as_index(depth)
    node, figures = tree.nodes[place], tree.figures[place]
    node[N_CHILDREN], figures[ERRORS], weight = 0, -1.0, figures[WEIGHT]
    if (figures[WRONG] <= TINY * weight) | (weight < 2 * work.settings.min_cases - TINY):
        return
    first_key = scramble(tree.keys[here])  # a node's slots are neighbours
    while depth < MAX_DEPTH and not work.signal[0]:
        column = draw(work, tree.paths[0, here, POSITION], as_int(START), as_int(UNCACHED))
        if column == START:
            return
        key, is_open = first_key + column, work.graph.is_open[as_index(column)]
        entry = memo.entries[slot_of(memo, key)]
        charge_cut(work, weight, column, entry[0] == key)
        if entry[0] != key:
            entry[0], entry[1] = key, call_int(work.parts.split, (work, depth, column))
        split = entry[1]
        if split == NO_CUT:
            return
        if not is_open:  # categories are tested once on a path, if at all
            work.ant.weights[as_index(column)] = 0.0
            tree.barred[tree.barred[-1]] = column
            tree.barred[-1] += 1
        first = tree.n_nodes[0]
        n_children = 2 if is_open else work.cases.n_levels[as_index(column)] - 1
        if split >= 0 and first + n_children <= len(tree.nodes):
            node[SPLIT], node[CHILD], node[N_CHILDREN] = split, first, n_children
            tree.n_nodes[0] += n_children
            for child in range(as_index(first), as_index(first + n_children)):
                tree.nodes[child, N_CHILDREN] = UNDECIDED
        if split >= 0:
            return


@inlined
def _prune(work: Workspace, place: int, depth: int) -> bool:
    """Keep the subtree, or put a leaf or its largest branch in its place. True for the last."""
    tree = work.tree
    node, figures = tree.nodes[place], tree.figures[place]
    is_new, wrong = figures[ERRORS] < 0, figures[WRONG]
    as_leaf = figures[ESTIMATE] = pessimistic_errors(figures[WEIGHT], wrong)
    if node[N_CHILDREN] == 0:
        figures[ERRORS] = wrong if is_new else figures[ERRORS]
        return False
    largest, most, errors, as_tree = as_index(node[CHILD]), 0.0, 0.0, 0.0
    for child in range(largest, largest + as_index(node[N_CHILDREN])):
        below = tree.figures[child]
        errors, as_tree = errors + below[ERRORS], as_tree + below[ESTIMATE]
        largest, most = child if below[WEIGHT] > most else largest, max(most, below[WEIGHT])
    to_leaf, to_branch = is_new and errors >= wrong - TINY * figures[WEIGHT], False
    if is_new:
        figures[ERRORS] = min(errors, wrong)
    if tree.prunes and not to_leaf:
        as_branch = as_leaf
        if tree.nodes[largest, N_CHILDREN]:
            as_branch = _estimate(work, as_int(largest), depth, as_tree + TOLERANCE)
        to_leaf = as_leaf <= min(as_tree, as_branch) + TOLERANCE
        to_branch = not to_leaf and as_branch <= as_tree + TOLERANCE
    if to_leaf:
        node[N_CHILDREN] = 0
        tree.n_nodes[0] = node[CHILD] if is_new else tree.n_nodes[0]
    elif to_branch:
        copy(tree.nodes[largest], node)
    else:
        figures[ESTIMATE] = as_tree
    return to_branch


@subkernel
def _estimate(work: Workspace, top: int, top_depth: int, enough: float) -> float:
    """The pessimistic errors of a subtree on the cases at a depth, counted only up to `enough`."""
    tree, depth, errors = work.tree, top_depth, 0.0
    nodes, path, counts = tree.nodes, tree.paths[1], tree.counts[-1]
    path[depth, NODE], path[depth, BRANCH] = top, 0
    while depth >= top_depth and errors <= enough:
        step = path[as_index(depth)]
        node, branch = nodes[as_index(step[NODE])], step[BRANCH]
        if branch == node[N_CHILDREN]:
            depth -= 1
            continue
        descend(work, node[SPLIT], branch, depth)
        step[BRANCH], child = branch + 1, node[CHILD] + branch
        if nodes[as_index(child), N_CHILDREN]:
            depth += 1
            path[as_index(depth), NODE], path[as_index(depth), BRANCH] = child, 0
        else:
            weight, label = count_node(work, depth + 1, counts)
            errors += pessimistic_errors(weight, weight - counts[as_index(label)])
    return errors


@subkernel
def _hand_in(work: Workspace, number: int) -> None:
    """Write the tree in preorder, and score its leaves.

    In `terms` a node is its split, and a leaf ~class, or ~(class + classes) if it has no cases.
    `vertices` has the position of each node's pheromone.
    """
    tree, model, solutions = work.tree, work.model, work.solutions
    nodes, path, size, n_leaves, depth = tree.nodes, tree.paths[0], 0, as_int(0), 0
    path[0, BRANCH] = 0
    while depth >= 0:
        node, branch = path[depth, NODE], path[depth, BRANCH]
        if branch == 0:
            label, is_empty = nodes[node, LABEL], tree.figures[node, WEIGHT] == 0
            leaf = ~(label + is_empty * tree.counts.shape[1])
            solutions.terms[number, size] = nodes[node, SPLIT] if nodes[node, N_CHILDREN] else leaf
            solutions.vertices[number, size], size = path[depth, POSITION], size + 1
            if not nodes[node, N_CHILDREN] and not is_empty:
                copy(tree.counts[node], model.counts[n_leaves])
                model.labels[n_leaves], model.lengths[n_leaves] = label, depth
                n_leaves += 1
        if branch == nodes[node, N_CHILDREN]:
            depth -= 1
            continue
        position = position_below(branch_term(work.cases, nodes[node, SPLIT], branch), depth)
        path[depth, BRANCH], depth = branch + 1, depth + 1
        path[depth, NODE], path[depth, BRANCH] = nodes[node, CHILD] + branch, 0
        path[depth, POSITION] = position
    solutions.sizes[number, LENGTH] = size
    score_model(work, number, n_leaves)


@part
def mark_tree(work: Workspace, winner: int) -> int:
    terms, positions = work.solutions.terms[winner], work.solutions.vertices[winner]
    for index in range(work.solutions.sizes[winner, LENGTH]):
        if terms[index] >= 0:
            mark_edge(work.trails, positions[index], as_int(START), term_parts(terms[index])[0])
    return 0
