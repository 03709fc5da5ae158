"""What may be published. The Snakefile imports this, so it loads no heavy library."""

from collections.abc import Mapping
from typing import NamedTuple

from pydantic import Field

from knnlab.io.bundled import BUNDLED
from knnlab.params.base import Name, Settings, SliceSettings

FOLDER = "reports/public"


class Handout(NamedTuple):
    """A result that is copied to `path` in the public folder."""

    section: str
    label: str
    source: str

    @property
    def path(self) -> str:
        return f"sections/{self.section}/{self.source.rpartition('/')[2]}"


class PublicSettings(Settings):
    datasets: list[Name] = Field(default_factory=list)  # the user's own, whose rows may be shown

    def allows(self, dataset: str) -> bool:
        return dataset in BUNDLED or dataset in self.datasets

    def handouts(self, sections: Mapping[str, SliceSettings]) -> list[Handout]:
        """Each file is named, so that no other can be swept up with it."""
        found = []
        for name, section in sections.items():
            found.append(Handout(name, "Notebook", f"reports/kit/{name}/student/activity.ipynb"))
            if self.allows(section.dataset):
                found.append(Handout(name, "Data", f"reports/kit/{name}/student/data.csv"))
            found.append(Handout(name, "Problems", f"reports/worksheets/{name}/problems.html"))
        return found
