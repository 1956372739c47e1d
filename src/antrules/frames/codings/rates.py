"""A target of amounts that arose over each row's exposure, such as claims over years insured."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.amounts import UNNAMED_AMOUNT
from antrules.frames.codings.compound import Compound, Fault
from antrules.frames.columns import Label, Target


class _Rates(Compound):
    name, noun, unnamed = "rates", "an amount and an exposure", UNNAMED_AMOUNT
    title = "An amount over an exposure"
    dtype = np.dtype([("amount", np.float64), ("exposure", np.float64)])
    marker = "exposure"
    strata_words = ("none", "some")
    usage = "Pass the amounts as y, and exposure= as well."

    def faults(self, parts: Mapping[str, np.ndarray]) -> Iterator[Fault]:
        amount, exposure = parts["amount"], parts["exposure"]
        yield exposure < 0, "exposure", "the exposure is negative. It must be zero or more."
        yield amount < 0, "amount", "the amount is negative. A rate needs amounts of zero or more."
        yield (
            (exposure == 0) & (amount > 0),
            "exposure",
            "the exposure is zero but the amount is not, so the rate would be infinite. Correct "
            "the exposure, or leave the row out.",
        )

    def strata(self, y: np.ndarray) -> np.ndarray:
        return (y["amount"] > 0).astype(np.int32)

    def summary(self, y: np.ndarray) -> np.ndarray:
        return y["amount"]

    def require_events(self, y: np.ndarray) -> None:
        if not y["amount"].any():
            raise AntrulesError(
                "Every amount is zero, so there is no rate to learn. Check that the target is the "
                "column with the claims or counts."
            )

    def overview(self, target: Target, y: np.ndarray, spell: Callable[[Label], str]) -> list[str]:
        amount, exposure = y["amount"].sum(), y["exposure"].sum()
        sizes = [f"{float(f'{x:.6g}'):,.15g}" for x in (amount, exposure)]
        rate = [f"a rate of {float(f'{amount / exposure:.3g}'):,.15g}"] if exposure else []
        return [f"{sizes[0]} in all over {sizes[1]} of {spell(target.exposure or '')}", *rate]

    def rates(self, y: np.ndarray) -> np.ndarray:
        """Each row's amount for one unit; 0 where there is no exposure."""
        return np.divide(y["amount"], y["exposure"], np.zeros(len(y)), where=y["exposure"] > 0)


RATES = _Rates()
