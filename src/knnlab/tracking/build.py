"""Let receipts tell Snakemake which jobs to run.

Snakemake goes by dates and by its own notes, which miss edits and do not travel with the results.
So as it meets each tracked job, the job is forced if its receipt fails. If the receipt holds, the
dates and notes are made to agree. Everything else, such as rerunning what comes after a job, is
Snakemake's own doing.
"""

import atexit
import json
import logging
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from filelock import FileLock, Timeout

from knnlab.errors import InputError
from knnlab.studies.params import Params, load_params
from knnlab.studies.preflight import check_against_data
from knnlab.tracking.audit import NEVER_BUILT, Audit
from knnlab.tracking.captions import write_captions
from knnlab.tracking.jobs import SETTINGS, STAGING, Job, leave_job
from knnlab.tracking.leftovers import Results
from knnlab.tracking.own_rules import record_needs
from knnlab.tracking.receipts import (
    RECEIPTS,
    Receipts,
    in_result_folder,
    is_under,
    job_of,
    receipt_path,
)

_MOST_CAUSES = 5
_DISK_IS_FULL = "error: the disk is full, or nearly; free some space, then run again"
_LEAST_FREE_BYTES = 50 * 10**6  # about what the default study writes
# Unlike Snakemake's own lock, the operating system frees this one when the process dies.
_LOCK = FileLock(Path(".snakemake/building.lock"), thread_local=False)


class Build:
    """One run of Snakemake, made from the Snakefile's `workflow` and `config`."""

    def __init__(self, workflow: Any, config: Mapping[str, object]) -> None:
        self._workflow = workflow
        self._jobs: dict[str, Job] = {}
        self._causes: set[str] = set()
        self._settled: set[str] = set()
        self._is_expanding = False
        self._began = time.time()
        self._results: Results | None = None
        self._last_words: tuple[str, int] | None = None  # a line, and the exit status
        with self.in_one_line():
            if config:  # no job would see it
                raise InputError(
                    "--config has no effect here; edit params.yaml, or use `dvc exp run -S`"
                )
            self.settings: Params = load_params()
            if workflow.is_main_process:  # a cluster's jobs read the Snakefile too
                self._begin()

    def tracked(self, script: str) -> Callable[[Any], str]:
        """An input function that gives the script, and checks the receipt of each job."""

        def check_receipt(wildcards: Any) -> str:
            if self._results and not self._is_expanding:
                rule = next(rule for rule in self._workflow.rules if check_receipt in rule.input)
                with self.in_one_line():
                    self._check(rule, dict(wildcards.items()), script, self._results)
            return script

        return check_receipt

    def _begin(self) -> None:
        try:
            _LOCK.acquire(timeout=2)  # long enough for another's dry run
        except Timeout:
            raise InputError("Snakemake is already running in this folder; wait for it") from None
        if _disk_is_full():
            self._exit(_DISK_IS_FULL, 2)
        logging.raiseExceptions = False  # or a disk that fills gives a traceback for each log line
        logging.getLogger("snakemake.logging").addFilter(self._unless_disk_is_full)
        # A job that outlived a killed Snakemake publishes nothing once its folder here is gone.
        shutil.rmtree(STAGING, ignore_errors=True)
        SETTINGS.write_text(self.settings.model_dump_json(), encoding="utf-8")
        self._audit = Audit(json.loads(self.settings.model_dump_json()))
        check_against_data(self.settings, self._audit.is_up_to_date)
        self._results = Results(self._audit)
        atexit.register(self._end, self._results)  # with nothing to do, no `onsuccess` is called
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
            signal.signal(signal.SIGINT, self._on_ctrl_c)

    def _on_ctrl_c(self, *_: object) -> None:
        """Snakemake still cleans up, but does not report each stopped job as an error."""
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        logging.disable()
        self._last_words = "interrupted; run again to finish", 128 + signal.SIGINT
        raise KeyboardInterrupt

    def _unless_disk_is_full(self, record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR and _disk_is_full():
            logging.disable()
            self._last_words = _DISK_IS_FULL, 2
        return not self._last_words

    def _check(self, rule: Any, wildcards: dict[str, str], script: str, results: Results) -> None:
        receipt = rule.expand_output(wildcards)[0].get("receipt")
        if receipt is None or not is_under(receipt, RECEIPTS):
            raise InputError(
                f'rule {rule.name} needs the output receipt="{RECEIPTS}/{rule.name}.json"; add it'
            )
        name = job_of(receipt)
        self._jobs[name] = job = self._files_of(rule, wildcards, script, receipt)
        leave_job(name, job)
        results.protect(job.outputs)  # Snakemake deletes a job's outputs before it starts it
        write_captions(job.outputs)
        if cause := self._why_stale(name, self._audit):
            self._workflow.dag.forcefiles.add(receipt)
            _bring_back_from_the_future([script, *job.inputs])
            if all(map(self._audit.is_up_to_date, self._audit.upstream_of(name))):  # a first cause
                self._say_stale(cause)
            return
        self._settle_dates(name)
        # After a checkout, Snakemake's notes are about the version before it.
        notes = self._workflow.persistence
        if (noted := notes.input(receipt)) and set(noted) != {script, *job.inputs}:
            for output in rule.expand_output(wildcards)[0]:
                notes.cleanup_metadata(output)

    def _files_of(self, rule: Any, wildcards: dict[str, str], script: str, receipt: str) -> Job:
        self._is_expanding = True
        try:
            inputs = set(map(str, rule.expand_input(wildcards)[0])) - {script}
        finally:
            self._is_expanding = False
        outputs = set(map(str, rule.expand_output(wildcards)[0])) - {receipt}
        for path in sorted(outputs):
            if not in_result_folder(path):
                raise InputError(f"rule {rule.name} writes {path}; put it in figures/ or reports/")
            if path in map(os.path.normpath, inputs):
                raise InputError(f"a result would overwrite {path}; keep your files in data/raw/")
        return Job(script, sorted(inputs), sorted(outputs))

    def _why_stale(self, name: str, audit: Audit) -> str | None:
        if cause := audit.why_stale(name):
            return cause
        receipt = audit.receipts[name]
        as_run = Job(receipt.script, receipt.rule_inputs, list(receipt.outputs))
        return None if as_run == self._jobs[name] else f"the rule of {name} lists other files"

    def _say_stale(self, cause: str) -> None:
        if cause not in {NEVER_BUILT, *self._causes} and len(self._causes) < _MOST_CAUSES:
            self._causes.add(cause)
            print(f"stale: {cause}", file=sys.stderr)

    def _settle_dates(self, name: str) -> None:
        """Make a sound job's outputs no older than its inputs, as a checkout may leave them."""
        if name in self._settled or self._audit.why_stale(name):
            return
        self._settled.add(name)
        for upstream in self._audit.upstream_of(name):
            self._settle_dates(upstream)
        receipt = self._audit.receipts[name]
        inputs = [receipt.script, *receipt.rule_inputs]
        outputs = [*receipt.outputs, receipt_path(name)]
        _bring_back_from_the_future([*inputs, *outputs])
        with suppress(OSError):
            newest = max(Path(path).stat().st_mtime_ns for path in inputs)
            for path in outputs:
                if Path(path).stat().st_mtime_ns < newest:
                    os.utime(path, ns=(newest, newest))

    def _end(self, results: Results) -> None:
        if self._last_words:
            self._exit(*self._last_words)
        workflow = self._workflow
        # Only a build has a scheduler; --summary, --report and the like have none.
        is_build = workflow.scheduler is not None and not workflow.touch
        unfinished = list(workflow.dag.needrun_jobs()) if is_build else []
        with self.in_one_line():
            if is_build and workflow.dryrun:
                for path in self._leftovers(results)[:1]:
                    self._say_stale(f"{path} is left over")
            elif unfinished:
                _repeat_errors([Path(log) for job in unfinished for log in job.log], self._began)
            elif is_build:
                self._finish(results)
        self._say_what_is_set_aside()

    def _finish(self, results: Results) -> None:
        results.remove(self._leftovers(results))
        audit = Audit(json.loads(self.settings.model_dump_json()))
        results.remember(audit.receipts)
        if load_params().model_dump_json() != self.settings.model_dump_json():
            raise InputError("params.yaml changed during the run; run snakemake again")
        if self._is_partial:
            return
        for name, job in self._jobs.items():
            # Where an input has gone, Snakemake takes the old outputs for source files.
            for path in [job.script, *job.inputs]:
                if not Path(path).exists():
                    raise InputError(f"{name} needs {path}, which is missing; put it back")
            if cause := self._why_stale(name, audit):
                raise InputError(
                    f"results went stale during the run ({cause}); run snakemake again"
                )
        record_needs(self._workflow)
        if "DVC_STAGE" in os.environ:  # under `dvc repro` or `dvc exp run`
            command = [sys.executable, "-Pm", "knnlab.tracking.saving"]
            path = os.pathsep.join(["src", os.environ.get("PYTHONPATH", "src")])
            if subprocess.run(command, env=os.environ | {"PYTHONPATH": path}).returncode:
                raise InputError("DVC could not save the results; mend the error above")

    @property
    def _is_partial(self) -> bool:
        asked = self._workflow.dag_settings
        return bool(asked.until or asked.omit_from or asked.allowed_rules or asked.batch)

    def _leftovers(self, results: Results) -> list[str]:
        """What the jobs no longer write and, for the target `all`, whatever it does not need."""
        jobs = list(self._workflow.dag.jobs)
        if self._is_partial:
            return []
        planned = Receipts({n: each for n, each in self._audit.receipts.items() if n in self._jobs})
        is_whole = any(job.rule.name == "all" for job in jobs)
        found = results.all_files() if is_whole else planned.results
        needed = {path for job in jobs for path in [*job.input, *job.output]}
        needed |= {path for job in self._jobs.values() for path in job.outputs}
        return sorted(found - needed - set(map(receipt_path, self._jobs)))

    def _say_what_is_set_aside(self) -> None:
        for line in self._results.set_aside() if self._results else []:
            print(f"kept: {line}", file=sys.stderr)

    def _exit(self, line: str, status: int) -> NoReturn:
        self._say_what_is_set_aside()
        print(line, file=sys.stderr, flush=True)
        os._exit(status)

    @contextmanager
    def in_one_line(self) -> Iterator[None]:
        """Stop with the error alone, where Snakemake would print a traceback."""
        try:
            yield
        except InputError as error:
            self._exit(f"error: {error}", 2)
        except OSError:
            if not _disk_is_full():
                raise
            self._exit(_DISK_IS_FULL, 2)


def _disk_is_full() -> bool:
    return shutil.disk_usage(".").free < _LEAST_FREE_BYTES


def stop_timers() -> None:
    """Snakemake would idle for a second after its last job, until its rate limiter's timers end."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


def _repeat_errors(logs: list[Path], since: float) -> None:
    """End on each failed job's last line, which Snakemake's account has pushed off the screen."""
    for log in logs:
        if log.is_file() and log.stat().st_mtime >= since:
            for line in log.read_text(errors="replace").splitlines()[-1:]:
                print(f"{line} (see {log})", file=sys.stderr)


def _bring_back_from_the_future(paths: list[str]) -> None:
    """Snakemake fails a job whose input is dated later than its new output."""
    for path in paths:
        with suppress(OSError):
            if Path(path).stat().st_mtime > time.time():
                os.utime(path)
