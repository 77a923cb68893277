"""Which generator a model has, and its sizes."""

from dataclasses import dataclass

STUDIO, PAPER = "folded", "paper"  # as cards name them
VARIANTS = ("base", "partial", "full")  # no extra discriminators; extra ones on A and B; on a third genre too


@dataclass(frozen=True)
class Architecture:
    """`network` is STUDIO or PAPER. The other sizes are the studio generator's."""

    network: str
    passes: int = 1  # through the generator, at strength 1
    width: int = 0
    pitch_width: int = 0
    dilations: tuple[int, ...] = ()
    figures: bool = False  # knows the voices of a chord, and may write running sixteenths

    def __post_init__(self) -> None:
        sizes = (self.passes, self.width, self.pitch_width, *self.dilations)
        if self.network not in (STUDIO, PAPER) or not all(type(size) is int and 0 <= size <= 512 for size in sizes):
            raise ValueError("the architecture is unknown")
        studio_is_whole = self.width and self.pitch_width and all(self.dilations) and type(self.figures) is bool
        if not 1 <= self.passes <= 4 or len(self.dilations) > 32 or (self.network == STUDIO and not studio_is_whole):
            raise ValueError("the architecture is out of bounds")
