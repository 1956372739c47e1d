"""A part of some rows, with its confidence interval."""

from dataclasses import dataclass, field

from antrules.stats.intervals import wilson_interval


@dataclass(frozen=True)
class Share:
    """`part` of `whole` (weighted) rows."""

    part: float
    whole: float
    squares: float | None = field(default=None, compare=False)  # of the whole's sampling weights

    @property
    def value(self) -> float | None:
        return self.part / self.whole if self.whole else None

    @property
    def rest(self) -> "Share":
        return Share(self.whole - self.part, self.whole, self.squares)

    @property
    def cases(self) -> float:
        """The effective number of cases in the whole."""
        return self.whole**2 / self.squares if self.squares else self.whole

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, for the effective number of cases."""
        scale = self.whole / self.squares if self.squares else 1
        return wilson_interval(min(self.part, self.whole) * scale, self.whole * scale)
