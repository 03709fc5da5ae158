"""Work in short tasks on the allowed threads, with progress and a prompt Ctrl-C."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, Generic, TypeVar

from threadpoolctl import LibController, ThreadpoolController

Progress = Callable[[float], None]
"""Called with the fraction of the work that is done, always from the caller's thread."""

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_THREADS = 0.003  # seconds of work; threads can take a millisecond to start
_worker = threading.local()


class lazy(Generic[Result]):
    """`functools.cached_property`, whose lock in Python 3.11 makes all instances take turns."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Result:
        if instance is None:
            return self  # type: ignore[return-value]
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value


def thread_count() -> int:
    """The usable cores, capped by OMP_NUM_THREADS and NUMBA_NUM_THREADS."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    caps = (os.environ.get(f"{name}_NUM_THREADS", "").split(",")[0] for name in ("OMP", "NUMBA"))
    return max(1, min([cores or 1, *(int(cap) for cap in caps if cap.isdigit())]))


def free_threads() -> int:
    """How many threads `run_all` would use here."""
    return 1 if hasattr(_worker, "abandoned") else thread_count()


def threads_for(seconds: float) -> int:
    """How many threads to give a job that would take about so long on one."""
    return free_threads() if seconds > _WORTH_THREADS else 1


def run_all(
    task: Callable[[Item], Result],
    items: Sequence[Item],
    progress: Progress | None = None,
    threaded: bool = True,
) -> list[Result]:
    """The task's result for each item. Inside another task, it starts no further threads."""
    abandoned = getattr(_worker, "abandoned", None)
    threads = min(free_threads(), len(items)) if threaded and len(items) > 1 else 1
    with ExitStack() as stack:
        stack.enter_context(one_blas_thread())
        outcomes: Iterator[Result] = map(task, items)
        if threads > 1:
            over = threading.Event()
            pool = ThreadPoolExecutor(threads, "knnlab", setattr, (_worker, "abandoned", over))
            stack.callback(pool.shutdown, cancel_futures=True)
            stack.callback(over.set)
            outcomes = pool.map(task, items)
        results = []
        for outcome in outcomes:
            if abandoned and abandoned.is_set():
                raise CancelledError
            results.append(outcome)
            if progress:
                progress(len(results) / len(items))
        return results


def blocks(count: int, size: float, threads: int = 1) -> list[slice]:
    """Equal slices of at most `size` that cover range(count), as many for each of the `threads`.

    >>> blocks(5, 4)
    [slice(0, 3, None), slice(3, 6, None)]
    """
    parts = -(-count // (max(1, int(size)) * threads)) * threads
    step = -(-count // parts) if parts else 1
    return [slice(start, start + step) for start in range(0, count, step)]


def stage(progress: Progress | None, start: float, end: float) -> Progress | None:
    """The progress of a stage that runs from `start` to `end` of the whole."""
    return progress and (lambda done: progress(start + (end - start) * done))


@cache
def _blas_libraries(with_scipy: bool) -> list[LibController]:
    """SciPy brings a BLAS of its own, so they are looked up again once it is loaded."""
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


_limit = ExitStack()
_limit_lock = threading.Lock()
_limit_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS from adding its threads to ours, or rounding by their number.

    The limit is the whole process's, so the last caller to leave lifts it.
    """
    global _limit_holders
    with _limit_lock:
        if not _limit_holders:
            for library in _blas_libraries("scipy.linalg" in sys.modules):
                if (threads := library.num_threads) != 1:
                    library.set_num_threads(1)
                    _limit.callback(library.set_num_threads, threads)
        _limit_holders += 1
    try:
        yield
    finally:
        with _limit_lock:
            _limit_holders -= 1
            if not _limit_holders:
                _limit.close()
