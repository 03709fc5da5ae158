"""How figures look, and the formats that they are saved in. Loads no matplotlib."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from pydantic import Field, field_validator

from knnlab.errors import InputError, suggest
from knnlab.params.base import Settings

SLIDE = (10.0, 5.625)  # inches, 16:9
_SUFFIX = ".mplstyle"
_Inches = Annotated[float, Field(strict=True, ge=2, le=40)]


class FigureSettings(Settings):
    """`style` is a matplotlib style's name, or the path of an .mplstyle file."""

    style: str = "default"
    size: tuple[_Inches, _Inches] = SLIDE
    titles: bool = True
    pdf: bool = False

    @field_validator("size", mode="before")
    @classmethod
    def _is_a_pair(cls, size: object) -> object:
        if not isinstance(size, list | tuple) or len(size) != 2:
            raise ValueError(f"give [width, height] in inches, such as [8, 6] (got {size!r})")
        return size

    @field_validator("size")
    @classmethod
    def _has_room(cls, size: tuple[float, float]) -> tuple[float, float]:
        if not 0.5 <= size[0] / size[1] <= 4:
            raise ValueError("the width must be between half the height and four times it")
        return size

    @property
    def formats(self) -> tuple[str, ...]:
        return ("png", "svg", "pdf") if self.pdf else ("png", "svg")

    @property
    def own_files(self) -> list[str]:
        """The user's style file, if there is one."""
        return [self.style] if self.style.endswith(_SUFFIX) else []

    def style_file(self) -> Path | None:
        """The file to layer over our defaults. Raises InputError if there is none by that name."""
        if self.own_files:
            if not Path(self.style).is_file():
                raise InputError(f"no file {self.style}; give its path from the study's folder")
            return Path(self.style)
        # Only the styles that come with matplotlib, since only those are on every machine.
        package = find_spec("matplotlib")
        assert package and package.origin
        folder = Path(package.origin).parent / "mpl-data/stylelib"
        named = {"default": None} | {f.stem: f for f in sorted(folder.glob(f"[!_]*{_SUFFIX}"))}
        if self.style not in named:
            raise InputError(
                f"{self.style!r} is neither a matplotlib style nor an {_SUFFIX} file; "
                + suggest(self.style, named)
            )
        return named[self.style]
