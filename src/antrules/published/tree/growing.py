"""An ant grows a tree depth first, and prunes each node as C4.5 does when it leaves it."""

from antrules.compiled.bitsets import copy
from antrules.compiled.calls import call_int, part
from antrules.compiled.jit import as_int, inlined, subkernel
from antrules.published.ant_miner.drawing import draw, open_all
from antrules.published.ant_miner.lists import score_model
from antrules.published.ant_miner.rules import charge_cut
from antrules.published.ant_miner.solutions import LENGTH
from antrules.published.ant_miner.trails import START, mark_edge
from antrules.published.ant_miner.workspace import Workspace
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
    tree, depth = work.extra, as_int(0)
    nodes, figures, path = tree.nodes, tree.figures, tree.paths[0]
    open_all(work)
    start_at_root(work)
    tree.n_nodes[0], nodes[0, N_CHILDREN], path[0, BRANCH] = 1, UNDECIDED, ENTERING
    while depth >= 0:
        node = path[depth, NODE]
        if path[depth, BRANCH] == ENTERING:
            weight, label = count_node(work, depth, tree.counts[node])
            figures[node, WEIGHT], figures[node, WRONG] = weight, weight - tree.counts[node, label]
            nodes[node, LABEL] = label if weight else nodes[path[depth - 1, NODE], LABEL]
            path[depth, BRANCH], path[depth, N_BARRED] = 0, tree.barred[-1]
            if nodes[node, N_CHILDREN] == UNDECIDED:
                _expand(work, node, depth)
        branch = path[depth, BRANCH]
        if branch < nodes[node, N_CHILDREN]:
            term = descend(work, nodes[node, SPLIT], branch, depth)
            path[depth, BRANCH], path[depth + 1, POSITION] = branch + 1, position_below(term, depth)
            depth += 1
            path[depth, NODE], path[depth, BRANCH] = nodes[node, CHILD] + branch, ENTERING
            continue
        while tree.barred[-1] > path[depth, N_BARRED]:
            tree.barred[-1] -= 1
            column = tree.barred[tree.barred[-1]]
            work.ant.weights[column] = work.ant.sums[column] = work.ant.priors[column]
        if _prune(work, node, depth):
            path[depth, BRANCH] = ENTERING  # a raised branch has new cases, and is pruned again
        else:
            depth -= 1
    _hand_in(work, number)
    return 0


@inlined
def _expand(work: Workspace, node: int, depth: int) -> None:
    """Draw columns until one splits the node's cases. The node is a leaf if none does."""
    tree, ant, memo, settings = work.extra, work.ant, work.memo, work.settings
    nodes, weight = tree.nodes, tree.figures[node, WEIGHT]
    nodes[node, N_CHILDREN], tree.figures[node, ERRORS] = 0, -1.0
    if tree.figures[node, WRONG] <= TINY * weight or weight < 2 * settings.min_cases - TINY:
        return
    while depth < MAX_DEPTH and not work.signal[0]:
        column = draw(work, tree.paths[0, depth, POSITION], as_int(START))
        if column == START:
            return
        key = scramble(tree.keys[depth] + column)
        slot = key & len(memo.keys) - 1
        charge_cut(work, weight, column, memo.keys[slot] == key)
        if memo.keys[slot] != key:
            memo.keys[slot] = key
            memo.terms[slot] = call_int(work.parts.split, (work, depth, column))
        split = memo.terms[slot]
        if split == NO_CUT:
            return
        if not work.graph.is_open[column]:  # categories are tested once on a path, if at all
            ant.weights[column] = ant.sums[column] = 0.0
            tree.barred[tree.barred[-1]] = column
            tree.barred[-1] += 1
        first = tree.n_nodes[0]
        n_children = 2 if work.graph.is_open[column] else work.cases.n_levels[column] - 1
        if split >= 0 and first + n_children <= len(nodes):
            nodes[node, SPLIT], nodes[node, CHILD] = split, first
            nodes[node, N_CHILDREN] = n_children
            tree.n_nodes[0] += n_children
            for child in range(first, first + n_children):
                nodes[child, N_CHILDREN] = UNDECIDED
        if split >= 0:
            return


@inlined
def _prune(work: Workspace, node: int, depth: int) -> bool:
    """Keep the subtree, or put a leaf or its largest branch in its place. True for the last."""
    tree = work.extra
    nodes, figures, is_new = tree.nodes, tree.figures, tree.figures[node, ERRORS] < 0
    wrong, largest, errors, as_tree = figures[node, WRONG], nodes[node, CHILD], 0.0, 0.0
    as_leaf = figures[node, ESTIMATE] = pessimistic_errors(figures[node, WEIGHT], wrong)
    if nodes[node, N_CHILDREN] == 0:
        figures[node, ERRORS] = wrong if is_new else figures[node, ERRORS]
        return False
    for child in range(largest, largest + nodes[node, N_CHILDREN]):
        errors, as_tree = errors + figures[child, ERRORS], as_tree + figures[child, ESTIMATE]
        largest = child if figures[child, WEIGHT] > figures[largest, WEIGHT] else largest
    to_leaf, to_branch = is_new and errors >= wrong - TINY * figures[node, WEIGHT], False
    if is_new:
        figures[node, ERRORS] = min(errors, wrong)
    if tree.prunes and not to_leaf:
        as_branch = as_leaf
        if nodes[largest, N_CHILDREN]:
            as_branch = _estimate(work, largest, depth, as_tree + TOLERANCE)
        to_leaf = as_leaf <= min(as_tree, as_branch) + TOLERANCE
        to_branch = not to_leaf and as_branch <= as_tree + TOLERANCE
    if to_leaf:
        nodes[node, N_CHILDREN] = 0
        tree.n_nodes[0] = nodes[node, CHILD] if is_new else tree.n_nodes[0]
    elif to_branch:
        copy(nodes[largest], nodes[node])
    else:
        figures[node, ESTIMATE] = as_tree
    return to_branch


@subkernel
def _estimate(work: Workspace, top: int, top_depth: int, enough: float) -> float:
    """The pessimistic errors of a subtree on the cases at a depth, counted only up to `enough`."""
    tree, depth, errors = work.extra, top_depth, 0.0
    nodes, path, counts = tree.nodes, tree.paths[1], tree.counts[-1]
    path[depth, NODE], path[depth, BRANCH] = top, 0
    while depth >= top_depth and errors <= enough:
        node, branch = path[depth, NODE], path[depth, BRANCH]
        if branch == nodes[node, N_CHILDREN]:
            depth -= 1
            continue
        descend(work, nodes[node, SPLIT], branch, depth)
        path[depth, BRANCH], child = branch + 1, nodes[node, CHILD] + branch
        if nodes[child, N_CHILDREN]:
            depth += 1
            path[depth, NODE], path[depth, BRANCH] = child, 0
        else:
            weight, label = count_node(work, depth + 1, counts)
            errors += pessimistic_errors(weight, weight - counts[label])
    return errors


@subkernel
def _hand_in(work: Workspace, number: int) -> None:
    """Write the tree in preorder, and score its leaves.

    In `terms` a node is its split, and a leaf ~class, or ~(class + classes) if it has no cases.
    `vertices` has the position of each node's pheromone.
    """
    tree, model, solutions = work.extra, work.model, work.solutions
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
