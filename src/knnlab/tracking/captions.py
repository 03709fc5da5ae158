"""The figures' captions for `snakemake --report`, which wants each as a template in a file."""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

from knnlab.tracking.receipts import read_if_there

# A rule gives one template for all its jobs, so figures of one name share it.
_templates: dict[str, dict[str, str]] = defaultdict(dict)


def caption_path(figure: str) -> Path:
    return Path(".snakemake/captions", f"{figure}.rst").absolute()


def write_captions(outputs: list[str]) -> None:
    """Add the caption of each figure that an index among these outputs lists."""
    if not any(argument.startswith("--report") for argument in sys.argv):
        return
    for index in map(Path, outputs):
        if index.is_relative_to("figures") and index.match("_*.json"):
            for note in json.loads(read_if_there(index) or b"[]"):
                template, file = _templates[note["name"]], caption_path(note["name"])
                template[index.as_posix()] = (
                    f"{{% if {index.as_posix()!r} in snakemake.output %}}\n"
                    f"{_plain(note['title'])}\n\n{_plain(note['caption'])}\n{{% endif %}}\n"
                )
                file.parent.mkdir(exist_ok=True)
                file.write_text("".join(template.values()), encoding="utf-8")


def _plain(text: str) -> str:
    """A caption is read as Jinja and then as reStructuredText, and must be neither."""
    return re.sub(r"([^\w\s]|_)", r"\\\1", " ".join(text.split()))
