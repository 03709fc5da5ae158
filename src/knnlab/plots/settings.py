"""How figures look, and the formats that they are saved in."""

from knnlab.params.base import Settings


class FigureSettings(Settings):
    pdf: bool = False

    @property
    def formats(self) -> tuple[str, ...]:
        return ("png", "svg", "pdf") if self.pdf else ("png", "svg")
