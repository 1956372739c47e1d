"""Hand-written rules, raw cells as people type them, and the rule that each row must reach."""

from dataclasses import dataclass
from itertools import chain

from antrules import RuleList

NO_VALUE = ["", "?", "N/A", "n/a", "#N/A", "<NA>", "NULL", "NaN", "\\N", "#DIV/0!"]
NO_NUMBER = [*NO_VALUE, "NA", "-", "--", ".", "None", "Unknown", "not recorded", "MISSING"]
SPACES = ["", " ", "  ", "\t", "\u00a0"]


@dataclass(frozen=True)
class Subject:
    """A condition on x, and texts that pass it, that fail it, and that mean no value."""

    test: str
    line: str
    passing: list
    failing: list
    blank: list

    def rules(self):
        line = f"column x: {self.line}" if self.line else ""
        return RuleList.parse(
            f"IF x {self.test} THEN passes\nIF x is missing THEN blank\nELSE fails\n{line}"
        )

    def columns(self):
        """Cells with their labels: each group alone, and all with every space on either side."""
        groups = {"passes": self.passing, "fails": self.failing, "blank": self.blank}
        alone = [[(text, label) for text in texts] for label, texts in groups.items()]
        sides = [*zip(SPACES, SPACES[1:] + SPACES[:1], strict=True), ("", "")]
        padded = [(a + text + b, label) for text, label in chain(*alone) for a, b in sides]
        return [[*map(list, zip(*rows, strict=True))] for rows in (*alone, padded)]


SUBJECTS = [
    Subject("> 5", "", ["5.5", "6", "+7", "1e3"], ["5", "5.0", "-3", "0", ".5"], NO_NUMBER),
    Subject("<= 5", 'number, missing {"-999", lost}', ["5", "-9"], ["6"], ["-999.0", "lost", "-"]),
    Subject("> 5", "number, missing {unreadable}", ["6"], ["4"], ["about 7", "< 1", "40*", "?"]),
    Subject("> 12.5%", "", ["13%", "12.6 %", "150%"], ["12.5%", "0%", "-20%"], NO_NUMBER),
    Subject("> 12.5", "number, percent", ["13%", "12.6 %"], ["12.5%", "1%"], NO_NUMBER),
    Subject("> 13:30", "", ["13:31", "13:30:01", "23:59"], ["13:30", "7:05", "00:00"], NO_NUMBER),
    Subject("> 26:30:00", "", ["26:30:01", "100:00:00"], ["26:30:00", "3:00:00"], NO_NUMBER),
    Subject("> 2024-01-31", "", ["2024-02-01"], ["2024-01-31", "1960-01-01"], NO_NUMBER),
    Subject("> 2014-02", "", ["2014-03", "2015-01"], ["2014-02", "1999-12"], NO_NUMBER),
    Subject("= true", "", ["true", "TRUE", "Yes", "y", "1"], ["False", "no", "0"], NO_NUMBER),
    Subject('= "Lyon"', "", ["Lyon", "lyon", "LYON", "Lyon."], ["Lyons", "None", "-"], NO_VALUE),
    Subject('!= "Lyon"', "", ["Paris", "Null", "unknown"], ["Lyon", "lyon"], [*NO_VALUE, "NA"]),
    Subject('= "Évry Sud"', "", ["évry sud", "ÉVRY  SUD"], ["Evry Sud", "ÉvrySud"], NO_VALUE),
    Subject('= "O\'Hare"', "", ["O’Hare", "o'hare"], ["OHare"], NO_VALUE),
    Subject('!= "EMEA"', "", ["NA", "LatAm"], ["EMEA", "emea"], NO_VALUE),
    Subject('= "x1"', "", ["x1"], ["X1", "x10"], NO_VALUE),
    Subject('= "12"', "", ["12", "12.0"], ["012", "120", "12.5"], NO_VALUE),
    Subject("= Aa", "category, values {AA, Aa}", ["Aa"], ["AA", "aa"], NO_VALUE),
    Subject("= yes", "category, values {no, yes}", ["YES", "y", "True"], ["No", "0"], NO_VALUE),
    Subject('= "?"', 'category, values {"?", red}', ["?"], ["red", "Red"], ["", "N/A"]),
    Subject("= red", 'category, spellings {rot: red}, missing {"-"}', ["ROT"], ["b"], ["-", "?"]),
    Subject(">= M", "ordered, values {S, M, XL}", ["M", "m", "xl"], ["S", "huge"], NO_VALUE),
]
