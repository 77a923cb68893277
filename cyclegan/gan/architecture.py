"""Which generator a model has, and its sizes."""

from dataclasses import dataclass

STUDIO, PAPER = "folded", "paper"  # as cards name them
VARIANTS = ("base", "partial", "full")  # no extra discriminators; extra ones on A and B; on a third genre too
PAPER_WIDTH, PAPER_BLOCKS, WIDEST_PAPER = 64, 10, 128


@dataclass(frozen=True)
class Architecture:
    """`network` is STUDIO or PAPER. The paper's generator has only a `width` and `residual_blocks`."""

    network: str
    passes: int = 1  # through the generator, at strength 1
    width: int = 0
    pitch_width: int = 0
    dilations: tuple[int, ...] = ()
    figures: bool = False  # knows the voices of a chord, and may write running sixteenths
    residual_blocks: int = 0
    lead_sheet: bool = False  # reads the tune and chords, and works under their rules

    def __post_init__(self) -> None:
        sizes = (self.passes, self.width, self.pitch_width, self.residual_blocks, *self.dilations)
        if self.network not in (STUDIO, PAPER) or not all(type(size) is int and 0 <= size <= 512 for size in sizes):
            raise ValueError("the architecture is unknown")
        is_whole = (
            self.pitch_width and all(self.dilations) and type(self.figures) is type(self.lead_sheet) is bool
            if self.network == STUDIO
            else self.width <= WIDEST_PAPER
        )
        depth = max(len(self.dilations), self.residual_blocks)
        if not (is_whole and self.width and 1 <= self.passes <= 4 and depth <= 32):
            raise ValueError("the architecture is out of bounds")
