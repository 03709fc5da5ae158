"""Check receipts against the study as it is now."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from knnlab.tracking.receipts import digest, library_version, read_receipts, setting_at

NEVER_BUILT = "some results have not been built"


class Audit:
    """Which receipts hold in the current folder, at one moment, under these settings."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.receipts = read_receipts()
        self.digest = cache(digest)
        self._settings = settings
        self._version = cache(library_version)
        self.why_stale = cache(self._why_stale)
        self._makers = {path: job for job, each in self.receipts.items() for path in each.outputs}

    def _why_stale(self, job: str) -> str | None:
        """The first thing in the job's own receipt that is no longer so."""
        receipt = self.receipts.get(job)
        if receipt is None:
            return NEVER_BUILT
        for key, value in receipt.settings.items():
            # As text, because order matters in a report and Python takes True for 1.
            if json.dumps(setting_at(self._settings, key)) != json.dumps(value):
                return f"the setting {key} changed"
        for name, version in receipt.libraries.items():
            if self._version(name) != version:
                return f"{name} is no longer {version}"
        for path, recorded in receipt.files.items():
            if (found := self.digest(path)) != recorded:
                return f"{path} {'changed' if found else 'is missing'}"
        return None

    def upstream_of(self, job: str) -> set[str]:
        """The jobs that made what this one read."""
        read = self.receipts[job].inputs if job in self.receipts else {}
        return {self._makers[path] for path in read if path in self._makers}

    def is_up_to_date(self, job: str) -> bool:
        return not self.why_stale(job) and all(map(self.is_up_to_date, self.upstream_of(job)))
