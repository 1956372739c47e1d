"""The public rule list: a decision list with its text, inspection and exports."""

from antrules.model.decision_list import DecisionList, Rule
from antrules.model.public import PublicModel

__all__ = ["Rule", "RuleList"]


class RuleList(PublicModel, DecisionList):
    """An ordered list of IF-THEN rules, in which the first rule that matches a row decides it.

    A list is immutable, and its text is the saved model. Get one from a fitted estimator's
    `rules_`, or from `parse` or `load`.

    Parameters
    ----------
    rules : tuple of Rule
        In order. Each has `conditions`, all of which must hold, and the `label` or amount
        that it gives.
    default : str, int, float or bool
        The label or amount of rows that match no rule.
    target : Target
        The `name` and the `classes` of what is predicted. An amount has no classes.
    columns : tuple of Column
        How each column is read. Those that no rule uses are dropped.
    counts : tuple of tuple of float, optional
        For each rule, and last for the default, the rows of each class that it decides. For
        amounts: its rows, their mean and their standard deviation.
    learned_rows : int, optional
        The size of the training data.
    goal : Goal, optional
        The positive class, and the objective, costs and floors that the model was fitted for.
    interval : Interval, optional
        For amounts, how far the true amount may lie from the prediction.
    profile : Profile, optional
        The counted rows column by column, which `check` compares later rows with.
    version : int, optional
        The rule file format to write. A list from a format 1 file keeps that format.
    **recorded
        Whatever else its kind of target takes from the counted rows.

    Attributes
    ----------
    n_conditions : int
        The list's size. A set counts once for each of its values.
    positive : label or None
        The event of interest: as given, or else the rarer of two classes.
    labels : tuple
        What each rule predicts, and last the default.

    Examples
    --------
    >>> from antrules import RuleList
    >>> rules = RuleList.parse("IF duration > 22 THEN bad ELSE good")
    >>> rules.predict_one({"duration": 36})
    'bad'
    >>> len(rules), rules.n_conditions
    (1, 1)
    """
