"""What the learners' docstrings have in common, written once."""

import inspect
import re
from typing import TypeVar

Learner = TypeVar("Learner", bound=type)
_HEADING = re.compile(r"^(\w+)\n-{3,}\n", re.MULTILINE)
_ENTRY = re.compile(r"^(\S.*?) : (.*)((?:\n    .*)+)", re.MULTILINE)

_PARAMETERS = """
detail : float
    Divides the penalty for a condition: 0.25 gives a terse model, 4 a generous one.
effort : float
    Multiplies the amount of search.
max_rules : int or None
    At most this many rules, pinned ones included.
max_conditions : int or None
    At most this many conditions in all. An interval is two, and a set one for each value.
max_rule_length : int or None
    At most this many conditions in a rule.
max_columns : int or None
    At most this many columns in all, those of pinned rules included.
quantile : float or None
    Predict this quantile of the amount, such as 0.9.
power : float or None
    For "tweedie", between 1 and 2: the variance grows as this power of the mean. None is 1.5.
costs : {true class: {predicted class: cost}}, a square array or None
    A mistake that is not listed costs 1.
min_precision : {class: share} or None
    Be right this often, on new rows, when predicting the class.
min_recall : {class: share} or None
    Find at least this share of the class among new rows.
max_share : {class: share} or None
    Predict the class for the likeliest rows, up to this share of them.
positive : label or None
    The event of interest. Of two classes, by default 1, true or yes, and otherwise the rarer.
forbid : list of column names
    Columns that no rule may test.
negations : bool
    Whether rules may use `!=`, `not in` and `is not missing`.
min_support : float or None
    The fewest training rows that a rule or a bin may rest on. None is 10, or fewer if the table has
    under 150 rows for each class.
monotone : dict or None
    By column, "increasing" or "decreasing"; for a scorecard also "peak", "valley" or "any". That is
    the trend of the amount or the event. For another class, give (class, direction).
bins : dict or None
    By column, the only cuts to use, such as [25, 40, 65], each the least value of a bin. For
    categories, groups of values that stay together.
special : dict or None
    By column, codes such as [-9, -8] that are no quantities. Each gets a bin outside the trend.
pinned : model, rule text or None
    Your own rules, which are kept as they are.
n_ants : int
    Ants in each iteration. The best of them deposits pheromone.
max_ants : int
    The most ants for one rule.
max_iterations : int
    The most iterations of a search.
convergence : int
    How long the search for a rule goes on without progress.
stagnation : int
    When more iterations than this have tied the best model, the pheromone is reset. The second
    time, the search ends.
max_work : float or None
    Ends long searches early, with a warning. 1 allows a few seconds on up to 100,000 rows. It
    counts steps, not time, so a machine's speed does not change the rules. None is no limit.
min_cases : float
    The fewest cases that a rule may cover. Row weights count as cases.
max_uncovered : float
    Cases that may be left to the default rule.
uncovered_share : float
    The share of the cases that may be left to the default rule.
alpha : float
    The exponent of the heuristic.
beta : float
    The exponent of the pheromone. 0 turns the pheromone off.
evaporation : float
    ρ, the share of the pheromone that is lost in each iteration.
p_best : float
    Sets the lower bound on pheromone: the chance that a converged colony builds its best solution.
quality : str or function
    The measure of a rule: a name such as "laplace" or "m_estimate", or a function of (tp, fp, fn,
    tn).
heuristic : str or function
    How promising a term looks by itself: "entropy", "information_gain", "majority", "none", or a
    function of (counts, totals, label).
pruner : str or function
    "greedy" tries to drop every term, and "backtrack" the last, while the quality does not fall.
    "single_pass" keeps the best beginning. Or "none", or a function of (rule, keep).
list_quality : str or function
    The measure of a whole model: "pessimistic_accuracy", "accuracy", or a function of (counts,
    labels, lengths).
update : function or None
    Replaces the pheromone update. See docs/research/extending.md.
choose : function or None
    Replaces the roulette wheel that draws each step. See docs/research/extending.md.
stopping : str
    With "paper", a colony stops after `convergence` equal rules in a row. With "myra", it stops
    when more iterations than that have tied the best, and ants stop at pure cases.
missing : str
    "impute" gives missing values the mode or the mean. With "no_match" they fail every test.
n_generations : int
    The number of generations.
max_derivations : int
    The most grammar steps in a rule. The paper's grammar takes two for each condition.
grammar : Grammar, str or None
    None is the paper's. "numeric" adds the tests <= and >.
cardinality : str
    "rules" draws a production by the rules that it leads to, as published. "lengths" counts only
    their lengths, which gives shorter rules.
initial_pheromone : float
    The pheromone on an edge that no ant has taken.
min_pheromone : float
    The lower bound on pheromone.
reinforcement : float
    Q, the factor on each deposit.
min_coverage : float
    The share of a class's cases that a rule must win to take any.
deposit_threshold : float
    Only ants whose fitness is above this deposit pheromone.
pheromone, local_search, teacher : bool
    Off only to study what it is worth.
class_weight : dict, "balanced" or None
    How much a row of each class counts in the search. Probabilities stay those of the rows as they
    are.
n_jobs : int or None
    Threads. None is one, and -1 is every core. The rules are the same.
random_state : int, RandomState or None
    The same seed gives the same rules, with the same kind of processor and library versions.
trace : bool
    Keep the course of the search in `trace_`, for the plots.
"""
_ATTRIBUTES = """
rules_ : RuleList
    The model. Its text is what `save` writes.
classes_ : ndarray
    The labels, sorted, in the order of `predict_proba`.
objective_ : str
    The objective that was used.
feature_importances_ : ndarray
    Each column's share in what the model tells apart. They sum to 1, unless there is no rule.
n_features_in_ : int
    The number of columns seen in `fit`.
feature_names_in_ : ndarray
    Their names, if the table had names.
trace_ : Trace
    With `trace=True`: the quality curves and snapshots of the pheromone.
"""
_ONLY_WITH = {  # the attributes that a learner has only if it takes a parameter
    "trace_": "trace",
    "classes_": "class_weight",
    "objective_": "quantile",
    "feature_importances_": "max_columns",
}
_EXAMPLE = """\
>>> from sklearn.datasets import load_iris
>>> from antrules import {name}
>>> X, y = load_iris(return_X_y=True)
>>> {name}().fit(X, y).predict(X[[0, 60, 100]]).tolist()
[0, 1, 2]
"""


def described(learner: Learner) -> Learner:
    """Complete a learner's docstring, which need only say what is particular to it."""
    summary, *rest = _HEADING.split(inspect.cleandoc(learner.__doc__ or ""))
    written = dict(zip(rest[::2], rest[1::2], strict=True))
    inherited = (vars(base).get("_described_parameters", "") for base in learner.__mro__)
    shared = "".join(inherited) + _PARAMETERS
    taken = inspect.signature(learner).parameters
    lacking = {attribute: parameter not in taken for attribute, parameter in _ONLY_WITH.items()}
    parameters = "\n".join(
        f"{name} : {kind}, default={taken[name].default!r}{meaning}"
        for name, (kind, meaning) in _entries(written.pop("Parameters", ""), shared).items()
        if name in taken
    )
    attributes = "\n".join(
        f"{name} : {kind}{meaning}"
        for name, (kind, meaning) in _entries(written.pop("Attributes", ""), _ATTRIBUTES).items()
        if not lacking.get(name)
    )
    example = _EXAMPLE.format(name=learner.__name__)
    sections = {"Parameters": parameters, "Attributes": attributes, "Examples": example} | written
    texts = (f"{title}\n{'-' * len(title)}\n{body}" for title, body in sections.items())
    learner.__doc__ = "\n\n".join(text.strip() for text in (summary, *texts))
    return learner


def _entries(written: str, shared: str) -> dict[str, tuple[str, str]]:
    """Each name's type and meaning. The written ones come first, and replace the shared ones."""
    entries: dict[str, tuple[str, str]] = {}
    for names, kind, meaning in _ENTRY.findall(f"{written}\n{shared}"):
        for name in names.split(", "):
            entries.setdefault(name, (kind, meaning))
    return entries
