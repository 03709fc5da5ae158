"""Read from Snakemake's rules which jobs come before which.

Snakemake looks no further than a stamp that exists, so it would miss an input added to a rule.
"""

from collections.abc import Iterable
from functools import cache
from types import SimpleNamespace
from typing import Any

from snakemake.io import expand, glob_wildcards

from knnlab.tracking.stamps import done, jobs_among


class Wiring:
    """Made from the Snakefile's `workflow` and `rules`."""

    def __init__(self, workflow: Any, rules: Any) -> None:
        self._workflow = workflow
        self._rules = rules
        self.upstream_of = cache(self._upstream_of)

    def leading_to(self, stamps: Iterable[str]) -> list[str]:
        """The jobs behind the stamps, and all the jobs before them."""
        found: set[str] = set()
        waiting = jobs_among(stamps)
        while waiting:
            if (job := waiting.pop()) not in found:
                found.add(job)
                waiting += self.upstream_of(job)
        return sorted(found)

    def _upstream_of(self, job: str) -> list[str]:
        script = job.partition("/")[0]
        for rule in self._workflow.rules:
            for pattern in rule.output:
                if not pattern.startswith(done(script)):
                    continue
                matched = glob_wildcards(pattern, files=[done(job)])._asdict()
                if all(matched.values()) if matched else pattern == done(job):
                    wildcards = {name: values[0] for name, values in matched.items()}
                    return jobs_among(self._inputs(rule.name, wildcards))
        return []

    def _inputs(self, rule: str, wildcards: dict[str, str]) -> Iterable[str]:
        for item in getattr(self._rules, rule).input:
            if isinstance(item, str):
                yield from expand(str(item), **wildcards)
                continue
            try:
                chosen = item(SimpleNamespace(**wildcards))
            except LookupError:  # the receipt of a section or dataset that is gone
                continue
            yield from [chosen] if isinstance(chosen, str) else chosen
