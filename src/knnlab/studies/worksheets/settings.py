"""The by-hand worksheets that each section gets."""

from typing import Annotated

from pydantic import Field

from knnlab.params.base import Settings


class WorksheetSettings(Settings):
    count: Annotated[int, Field(strict=True, ge=1, le=1000)] = 3
