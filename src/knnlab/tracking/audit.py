"""Check receipts against the study as it is now."""

import json
from collections.abc import Callable
from functools import cache

from knnlab.studies.params import Params
from knnlab.tracking.receipts import digest, library_version, read_receipts, setting_at

NEVER_BUILT = "some results have not been built"


class Audit:
    """Which receipts hold in the current folder, at one moment.

    `upstream_of` gives the jobs that the rules now put before a job.
    """

    def __init__(self, params: Params, upstream_of: Callable[[str], list[str]]) -> None:
        self.receipts = read_receipts()
        self._settings = params.model_dump(mode="json")
        self._upstream_of = upstream_of
        self._digest = cache(digest)
        self._version = cache(library_version)
        self.why_stale = cache(self._why_stale)

    def holds(self, job: str) -> bool:
        return self.why_stale(job) is None

    def _why_stale(self, job: str) -> str | None:
        """The earliest cause, which may lie in a job upstream."""
        receipt = self.receipts.get(job)
        if receipt is None:
            return NEVER_BUILT
        upstream = self._upstream_of(job)
        for cause in filter(None, map(self.why_stale, upstream)):
            return cause
        for key, value in receipt.settings.items():
            # As text, because order matters in a report and Python takes True for 1.
            if json.dumps(setting_at(self._settings, key)) != json.dumps(value):
                return f"the setting {key} changed"
        for name, version in receipt.libraries.items():
            if self._version(name) != version:
                return f"{name} is no longer {version}"
        for path, recorded in receipt.files.items():
            if (found := self._digest(path)) != recorded:
                return f"{path} {'changed' if found else 'is missing'}"
        if receipt.upstream != upstream:
            return f"the rules give {job} other inputs"
        return None
