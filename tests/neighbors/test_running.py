"""Threads, progress, interruption, and when and how the compiled code is loaded."""

import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from slow_neighbors import METRICS, make_table, random_splits, slow_nearest
from threadpoolctl import threadpool_info

import knnlab
from knnlab.neighbors import plain, threads, tiers
from knnlab.neighbors.leave_one_out import LeaveOneOut
from knnlab.neighbors.search import Searcher, split_neighbors
from knnlab.neighbors.threads import run_all, thread_count


def python(code, **environment):
    environment = {"PYTHONPATH": str(Path(knnlab.__file__).parents[1])} | environment
    run = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return run.stdout.strip()


@pytest.fixture
def three_threads(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 3)


@pytest.mark.parametrize("variable", ["OMP_NUM_THREADS", "NUMBA_NUM_THREADS"])
def test_either_variable_keeps_the_work_on_one_thread(monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    assert thread_count() == 1
    assert set(run_all(lambda _: threading.get_ident(), range(9))) == {threading.get_ident()}


def test_tasks_inside_tasks_and_blas_add_no_threads(three_threads):
    def blas():
        return [each["num_threads"] for each in threadpool_info() if "numpy" in each["filepath"]]

    def task(_):
        return {*run_all(lambda _: threading.get_ident(), range(5))} == {
            threading.get_ident()
        }, blas()

    before = blas()
    assert run_all(task, range(4)) == [(True, [1] * len(before))] * 4
    assert blas() == before


def test_an_interrupt_abandons_even_the_tasks_inside_tasks(three_threads):
    steps = []

    def task(length):
        run_all(lambda _: steps.append(time.sleep(0.001)), range(length))

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_all(task, [1] + [5000] * 9, interrupt)
    assert len(steps) < 5000
    assert not any(thread.name.startswith("knnlab") for thread in threading.enumerate())


@pytest.mark.parametrize("scale", [None, "standard"])
@pytest.mark.parametrize(
    "splits",
    [random_splits(1500, 1), random_splits(1500, 12), LeaveOneOut(1500)],
    ids=["one", "many", "loo"],
)
def test_threads_change_no_answer_and_progress_rises_to_1(tier, monkeypatch, scale, splits):
    X, answers = make_table("tenths", 1500, 4), []
    for count in (1, 3):
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        done = []
        answers.append(
            np.vstack([*split_neighbors(X, splits, 9, scale=scale, progress=done.append)])
        )
        assert done[0] > 0
        assert done[-1] == pytest.approx(1)
        assert (np.diff(done) > -1e-9).all()
    np.testing.assert_array_equal(*answers)


@pytest.mark.parametrize("metric", METRICS)
def test_threads_that_score_each_pair_once_lose_no_neighbour(compiled, three_threads, metric):
    X = make_table("small integers", 2301, 130)
    found = Searcher(X, metric).left_out(9).indices
    np.testing.assert_array_equal(found[::19], slow_nearest(X, X[::19], 10, metric)[:, 1:])


def test_a_small_sweep_loads_no_heavy_library():
    code = """if True:
        import sys, numpy as np
        from knnlab import sweep_k
        for scale in (None, "standard"):
            X = np.random.default_rng(0).normal(size=(1797, 64))
            sweep_k(X, np.arange(1797) % 10, scale=scale)
        print({"numba", "sklearn", "pandas"} & set(sys.modules))
    """
    assert python(code) == "set()"


def test_searches_add_up_until_compiled_code_pays_and_then_all_use_it(monkeypatch):
    monkeypatch.setattr(tiers, "_spent", 0)
    jobs = np.array([0.4, 0.4, 0.4, 0]) * tiers.WORTH_COMPILING
    assert [tiers.choose_backend(job) is plain for job in jobs] == [True, True, False, False]


def test_repeated_searches_count_together(monkeypatch):
    monkeypatch.setattr(tiers, "_spent", 0)
    assert tiers.choose_backend(0.01) is plain
    with tiers.repeated(100):
        assert tiers.choose_backend(0.01) is not plain


def test_without_numba_a_large_job_runs_in_numpy():
    code = """if True:
        import sys, numpy as np
        sys.modules["numba"] = None
        from knnlab.neighbors import search, tiers
        with tiers.repeated(1e12):
            print(search.nearest(np.arange(99.0)[:, None], None, 1).indices[-1])
    """
    assert python(code) == "[97]"


def test_the_warm_up_compiles_all_that_searches_need():
    code = """if True:
        import sys, numpy as np, knnlab
        from knnlab.neighbors.compiled.__main__ import run_every_kernel
        from knnlab.neighbors.search import Searcher

        def versions_of_each_kernel():
            modules = [each for name, each in sys.modules.items() if "neighbors.compiled." in name]
            functions = [each for module in modules for each in vars(module).values()]
            cached = [f for f in functions if getattr(getattr(f, "stats", 0), "cache_path", 0)]
            return {len(kernel.signatures) for kernel in cached}

        run_every_kernel()
        before, rng, y = versions_of_each_kernel(), np.random.default_rng(0), np.arange(400) % 3
        splits = [np.split(rng.permutation(400), [250]) for _ in range(12)]
        for metric, density in {"euclidean": 1, "manhattan": 0.02, "cosine": 0.5}.items():
            X = rng.normal(size=(400, 120)) * (rng.random((400, 120)) < density)
            for cv in (3, "loo", splits):
                knnlab.sweep_k(X, y, 4, cv, metric, "standard", ties="nearest")
                knnlab.sweep_k(X[:, :3], y, 4, cv, metric, None)
            Searcher(X, metric, labels=y).nearest(X[::2], 4).first(3).winners(by_distance=True)
        print(before, versions_of_each_kernel())
    """
    assert python(code) == "{1} {1}"


def test_a_cached_kernel_notices_an_edit_to_another_file_and_needs_no_cache(tmp_path):
    copy = tmp_path / "knnlab"
    shutil.copytree(
        Path(knnlab.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__")
    )
    code = """if True:
        import numpy as np
        from knnlab.neighbors.compiled.ranking import distances
        from knnlab.neighbors.space import Space, Table
        from knnlab.neighbors.voters import Queries
        space = Space(Table(np.array([[1.0], [4.0]]), "manhattan"))
        print(distances(space, Queries.of(space.table.X, np.array([0])), np.array([[1]])).item())
    """
    assert python(code, PYTHONPATH=str(tmp_path), NUMBA_CACHE_DIR="") == "3.0"
    cache = copy / "neighbors/compiled/__pycache__"
    assert list(cache.glob("*.nbc"))
    rule = copy / "neighbors/rule.py"
    rule.write_text(rule.read_text().replace("weight * abs(a - b)", "2 * weight * abs(a - b)"))
    assert python(code, PYTHONPATH=str(tmp_path), NUMBA_CACHE_DIR="") == "6.0"
    shutil.rmtree(cache)
    cache.touch()  # no folder can be made here, whoever runs the test
    nowhere = {"XDG_CACHE_HOME": str(cache), "HOME": str(cache), "NUMBA_CACHE_DIR": ""}
    assert python(code, PYTHONPATH=str(tmp_path), **nowhere) == "6.0"


def test_a_processor_with_narrow_vectors_gives_the_same_neighbours(tmp_path):
    code = """if True:
        import numpy as np
        from knnlab.neighbors import tiers
        from knnlab.neighbors.compiled.vectors import LANES
        from knnlab.neighbors.search import split_neighbors
        rng = np.random.default_rng(0)
        X = rng.integers(9, size=(2500, 4)) @ rng.integers(3, size=(4, 70))
        splits = [np.split(rng.permutation(2500), [1700]) for _ in range(11)]
        found = []
        for tiers.WORTH_COMPILING in (0, 99):
            found.append(list(split_neighbors(X, splits, 7, scale="standard")))
        print(LANES, np.array_equal(*found))
    """
    assert python(code, NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=str(tmp_path)) == "16 True"
