"""Notes on the columns of a finished table."""

from antrules.model.inspection.notes import REVERSED, ZIGZAG, noted

__all__ = ["REVERSED", "ZIGZAG", "noted"]
