"""How to study one of the user's tables."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from knnlab.io.settings import TableSettings
from knnlab.params.base import Seed, Settings, SplitCount

MOST_WORDS = 2_000  # in the vocabulary of a table's texts

_MEGABYTES_PER_JOB = 2
_MOST_DEFAULT_JOBS = 5  # a table that large gets five splits


Criterion = Literal["accuracy", "balanced_accuracy", "f1", "roc_auc", "log_loss"]
Scale = Literal["auto", "standard", "minmax", "pooled", "none"]


class ComparisonSettings(Settings):
    """All that decides the results, once the table is read."""

    criterion: Criterion | None = None  # unset: accuracy, balanced if the classes' sizes differ
    seed: Seed = 0
    splits: SplitCount | None = None  # unset: from the table's size
    scale: Scale = "auto"
    split_copies: bool = False  # whether a row and its copy may be on both sides of a split


class Recipe(Settings):
    """All that decides a fitted model, besides its training rows."""

    criterion: Criterion
    positive: str | None = None
    scale: Scale
    seed: Seed
    text: tuple[str, ...] = ()  # the columns to use as word counts


class DatasetSettings(ComparisonSettings, TableSettings):
    jobs: Annotated[int, Field(strict=True, ge=1, le=1000)] | None = None


def file_megabytes(file: Path) -> int:
    """Rounded down; 0 for a file that is missing, which the check of the settings reports."""
    return file.stat().st_size // 10**6 if file.is_file() else 0


def job_parts(jobs: int | None, file: Path) -> list[str]:
    """The names of the jobs that share a table's splits: `jobs`, or one for every 2 MB of it.

    >>> job_parts(2, Path("clinic.csv"))
    ['1-of-2', '2-of-2']
    """
    jobs = jobs or min(file_megabytes(file) // _MEGABYTES_PER_JOB + 1, _MOST_DEFAULT_JOBS)
    return [f"{job}-of-{jobs}" for job in range(1, jobs + 1)]
