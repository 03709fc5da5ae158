import os

import pytest
from filelock import FileLock
from toy_study import Toy

collect_ignore = ["toy"]


@pytest.fixture(scope="session")
def saved_toys(tmp_path_factory):
    """`one` has the snapshot v1; `two` has v2 as well, in which B1's seed is 800."""
    base = tmp_path_factory.getbasetemp()
    shared = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "toys"
    with FileLock(f"{shared}.lock"):
        if not (shared / "ready").exists():
            toy = Toy.start(shared / "two", shared)
            toy.knnlab("snapshot", "v1")
            toy.copy(shared / "one")
            toy.set("sections.B1.seed", 800)
            toy.knnlab("snapshot", "v2")
            (shared / "ready").touch()
    return {name: Toy(shared / name, shared) for name in ("one", "two")}


@pytest.fixture
def toy(saved_toys, tmp_path):
    """A built toy study, saved as v1."""
    return saved_toys["one"].copy(tmp_path / "étude 1")


@pytest.fixture
def toy_at_v2(saved_toys, tmp_path):
    return saved_toys["two"].copy(tmp_path / "étude 2")
