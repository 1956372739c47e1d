"""Parameter checks. scikit-learn has no public API for them, so only this module uses its own."""

from functools import lru_cache
from typing import Any

from sklearn.utils._param_validation import Interval, StrOptions, validate_parameter_constraints

from antrules.errors import AntrulesError

__all__ = ["Interval", "StrOptions", "check_parameters"]
_IMMUTABLE = (bool, int, float, str, type(None))


def check_parameters(estimator: Any) -> None:
    """Hold the estimator's parameters against the `_parameter_constraints` of all its classes."""
    learner: Any = type(estimator)
    constraints = _constraints_of(learner)
    for name, value in vars(estimator).items():
        if name in constraints:
            (_check_once if type(value) in _IMMUTABLE else _check)(learner, name, value)


@lru_cache(maxsize=64)
def _constraints_of(learner: type) -> dict[str, Any]:
    constraints: dict[str, Any] = {}
    for base in reversed(learner.__mro__):
        constraints |= vars(base).get("_parameter_constraints", {})
    return constraints


def _check(learner: Any, name: str, value: Any) -> None:
    try:
        validate_parameter_constraints(_constraints_of(learner), {name: value}, learner.__name__)
    except ValueError as error:
        raise AntrulesError(str(error)) from None


_check_once = lru_cache(maxsize=1024, typed=True)(_check)
