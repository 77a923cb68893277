"""Everything that decides what a run learns. No torch, so that a bad setting is refused at once."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from cyclegan.errors import CycleganError, explaining
from cyclegan.formats.midi import naming
from cyclegan.formats.toml_text import read_toml
from cyclegan.gan.architecture import PAPER, PAPER_BLOCKS, PAPER_WIDTH, STUDIO, VARIANTS, Architecture

NOISES = ("normal", "absolute")


@dataclass(frozen=True)
class Recipe:
    """The defaults are the studio preset. docs/training.md explains each field."""

    preset: str = "studio"
    variant: str = "base"
    seed: int = 0
    steps: int = 0  # The run's length is `steps`, else `minutes`, else `epochs`.
    minutes: float = 10.0
    epochs: int = 0
    classifier_steps: int = 1500
    copy_steps: int = 0
    head_start: int = 0

    width: int = 32
    pitch_width: int = 12
    dilations: tuple[int, ...] = (1, 2, 4)
    residual_blocks: int = PAPER_BLOCKS
    passes: int = 2
    figures: bool = True
    lead_sheet: bool = True
    discriminator_width: int = 64
    discriminator_pitch_width: int = 16
    discriminator_dilations: tuple[int, ...] = (2,)
    discriminator_kernels: tuple[int, ...] = (7, 7, 7)
    deep_features: bool = True

    batch: int = 12
    bars: int = 2
    transpose: bool = True
    balance: bool = False
    learning_rate: float = 2e-3
    generator_rate: float = 1.0
    discriminator_decay: float = 0.2
    beta2: float = 0.99
    decay_from: float = 0.5
    clip_gradients: float = 1.0
    averaging: float = 0.005
    pool: int = 0

    sigma_d: float = 0.02
    noise: str = "normal"
    shared_noise: bool = False
    logit_noise: float = 0.5
    cycle_weight: float = 0.05
    gamma: float = 0.3
    genre_weight: float = 3.0
    genre_margin: float = 1.5
    variety_weight: float = 1.5
    chroma_weight: float = 5.0
    chroma_allowance: float = 0.072
    stray_weight: float = 1.0
    bass_weight: float = 0.15
    bass_line_weight: float = 0.5
    melody_weight: float = 0.1
    footing_weight: float = 0.5
    count_weight: float = 0.5
    edit_weight: float = 0.1
    stiffness_weight: float = 0.002

    def __post_init__(self) -> None:
        for field in fields(self):
            value, kind = getattr(self, field.name), type(field.default)
            numbers = value if isinstance(value, tuple) else [value] * (kind in (int, float))
            allowed = (int, float) if kind is float else (int,)
            is_right_kind = type(value) in (allowed if kind is float else (kind,))
            if not is_right_kind or not all(
                type(n) in allowed and math.isfinite(n) and 0 <= n < 2**31 for n in numbers
            ):
                raise CycleganError(f"The setting {field.name} must be {KINDS[kind]}, not {value!r}.")
        rules = {
            f"variant must be one of {', '.join(VARIANTS)}": self.variant in VARIANTS,
            "steps, minutes or epochs must be above 0": self.steps or self.minutes or self.epochs,
            "batch must be from 2 to 4096": 2 <= self.batch <= 4096,
            "bars must be from 1 to 4": 1 <= self.bars <= 4,
            f"noise must be {' or '.join(NOISES)}": self.noise in NOISES,
            "discriminator_kernels must be three numbers from 1 to 15": len(self.discriminator_kernels) == 3
            and all(1 <= kernel <= 15 for kernel in self.discriminator_kernels),
            "variety_weight must be 0 in the paper preset": not (self.is_paper and self.variety_weight),
            "copy_steps must be 0 in the studio preset": self.is_paper or not self.copy_steps,
            "learning_rate must be above 0": self.learning_rate > 0,
            "beta2, decay_from and averaging must be below 1": max(self.beta2, self.decay_from, self.averaging) < 1,
        }
        for rule, holds in rules.items():
            if not holds:
                raise CycleganError(f"The setting {rule}.")
        try:
            _ = self.generator, self.discriminator
        except ValueError as error:
            raise CycleganError(
                "Widths and dilations must be from 1 to 512, the paper's width at most 128, "
                "with up to 32 dilations or residual blocks and 1 to 4 passes."
            ) from error

    @property
    def is_paper(self) -> bool:
        return self.preset.startswith("paper")

    @property
    def generator(self) -> Architecture:
        if self.is_paper:
            return Architecture(PAPER, width=self.width, residual_blocks=self.residual_blocks)
        sizes = self.passes, self.width, self.pitch_width, self.dilations
        return Architecture(STUDIO, *sizes, self.figures, lead_sheet=self.lead_sheet)

    @property
    def discriminator(self) -> Architecture:
        return Architecture(
            STUDIO, 1, self.discriminator_width, self.discriminator_pitch_width, self.discriminator_dilations
        )


KINDS = {
    int: "a whole number from 0 up",
    float: "a number from 0 up",
    bool: "true or false",
    str: "text",
    tuple: "a list of whole numbers",
}
PRESETS = {
    "studio": Recipe(),
    "paper": Recipe(
        preset="paper",
        minutes=0.0,
        epochs=30,
        copy_steps=300,
        width=PAPER_WIDTH,
        discriminator_width=PAPER_WIDTH,
        batch=16,
        bars=4,
        transpose=False,
        balance=True,
        learning_rate=2e-4,
        discriminator_decay=0.0,
        beta2=0.999,
        decay_from=1 / 3,
        clip_gradients=0.0,
        averaging=0.0,
        pool=50,
        figures=False,
        lead_sheet=False,
        deep_features=False,
        sigma_d=0.1,
        noise="absolute",
        shared_noise=True,
        logit_noise=0.0,
        cycle_weight=10.0,
        gamma=1.0,
        genre_weight=0.0,
        genre_margin=0.0,
        variety_weight=0.0,
        chroma_weight=0.0,
        stray_weight=0.0,
        bass_weight=0.0,
        bass_line_weight=0.0,
        melody_weight=0.0,
        footing_weight=0.0,
        count_weight=0.0,
        edit_weight=0.0,
        stiffness_weight=0.0,
    ),
}
PRESETS["paper-small"] = replace(
    PRESETS["paper"],
    preset="paper-small",
    epochs=0,
    steps=15_000,
    width=16,
    residual_blocks=2,
    discriminator_width=16,
    batch=4,
    bars=2,
    learning_rate=1e-3,
)
NETWORK_SETTINGS = (
    *("preset", "width", "pitch_width", "dilations", "residual_blocks", "figures", "lead_sheet"),
    *("discriminator_width", "discriminator_pitch_width", "discriminator_dilations", "discriminator_kernels"),
    "deep_features",
)
LENGTHS = {"steps": 0, "minutes": 0.0, "epochs": 0}


def make_recipe(*layers: Mapping[str, Any]) -> Recipe:
    """The preset that the layers name, with each layer's settings on top. None means not given."""
    values: dict[str, Any] = {}
    for layer in layers:
        given = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in layer.items()
            if value is not None
        }
        values |= (LENGTHS if given.keys() & LENGTHS else {}) | given
    if unknown := values.keys() - {field.name for field in fields(Recipe)}:
        raise CycleganError(f"There is no setting {min(unknown)}; docs/training.md lists them.")
    if (preset := str(values.get("preset", "studio"))) not in PRESETS:
        raise CycleganError(f"The preset must be one of {', '.join(PRESETS)}, not {preset}.")
    return replace(PRESETS[preset], **values)


def stored_recipe(settings: Mapping[str, Any], run_format: int) -> Recipe:
    """A run's recipe, with what earlier formats did about the settings that they ignored or did not name."""
    unnamed: dict[str, Any] = {}
    fixed: dict[str, Any] = {}
    if run_format < 2:
        unnamed = dict.fromkeys(("copy_steps", "logit_noise", "genre_margin", "bass_line_weight", "stray_weight"), 0)
        unnamed |= {"figures": False, "deep_features": False}
    if run_format < 3:
        unnamed |= {"lead_sheet": False, "footing_weight": 0}
    if run_format < 3 and settings["preset"] == "paper":
        fixed = {"width": PAPER_WIDTH, "residual_blocks": PAPER_BLOCKS, "discriminator_width": PAPER_WIDTH}
        fixed |= {"discriminator_kernels": (4, 4, 1), "noise": "normal", "shared_noise": False}
    return make_recipe(unnamed, settings, fixed)


def read_recipe_file(path: Path) -> dict[str, Any]:
    try:
        with explaining(f"read {path}"):
            text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise CycleganError(f"{path}: this is not TOML in UTF-8; save it as that.") from None
    with naming(str(path)):
        return read_toml(text)
