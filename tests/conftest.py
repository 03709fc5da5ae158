import os
import signal

import pandas as pd
import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from studies_on_disk import REPOSITORY, Study

from knnlab.results.store import Store

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

collect_ignore = ["quick_start"]

# A suite started in the background ignores Ctrl-C, and so would the programs that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_sessionfinish(session):
    """CI has every browser, Python and dataset, so a skip there hides a test that should run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    skipped = reporter.stats.get("skipped", []) if reporter else []
    if skipped and os.environ.get("CI") == "true" and not hasattr(session.config, "workerinput"):
        reporter.line("")
        for report in skipped:
            reporter.line(f"FAILED {report.nodeid} may not skip in CI. {report.longrepr[-1]}")
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """One clean build of the default study, shared by all tests and workers. Do not change it."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with FileLock(shared / "built.lock"):
        if not (shared / "built").exists():
            study = Study.unbuilt(tmp_path_factory.mktemp("building"))
            study.build()
            study.root.rename(shared / "built")
    return Study(shared / "built")


@pytest.fixture(scope="session")
def results(built):
    """The clean build's metrics, tables and figures."""
    return Store(built.root)


@pytest.fixture
def study(built, tmp_path):
    """A copy of the clean build, to change."""
    return built.copy(tmp_path / "étude 1")


@pytest.fixture(scope="session")
def public_file():
    """The path of a public dataset that is not in the repository; skips the test without it."""
    folder = REPOSITORY / os.environ.get("KNNLAB_PUBLIC_DATA", "../shared/data")

    def find(name):
        return next(folder.glob(f"{name}.csv*"), None) or pytest.skip(f"no {name} in {folder}")

    return find


@pytest.fixture(scope="session")
def public_table(public_file):
    return lambda name: pd.read_csv(public_file(name))
