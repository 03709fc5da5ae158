import pytest

from knnlab.neighbors import search, tiers


@pytest.fixture(params=["plain", "compiled"])
def tier(request, monkeypatch):
    """Every search runs in this tier, whatever its size."""
    monkeypatch.setattr(tiers, "WORTH_COMPILING", 0 if request.param == "compiled" else 1e99)
    if request.param == "compiled":
        monkeypatch.setattr(search, "FEW_QUERIES", 0)


@pytest.fixture
def compiled(monkeypatch):
    monkeypatch.setattr(tiers, "WORTH_COMPILING", 0)
