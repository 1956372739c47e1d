import pytest

from antrules.colony import tuning


@pytest.fixture
def in_batches(monkeypatch):
    """Search a small table as a large one is searched."""
    monkeypatch.setattr(tuning, "BATCHED_ROWS", 0)
