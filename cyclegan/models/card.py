"""The JSON card beside each weights file."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from cyclegan.errors import CycleganError
from cyclegan.gan.architecture import PAPER, PAPER_BLOCKS, PAPER_WIDTH, VARIANTS, Architecture
from cyclegan.gan.roll import LOWEST_PITCH, PITCHES
from cyclegan.networks.weights import FORMAT, Location, read_limited

MOST_CARD_BYTES = 1_000_000
LONGEST_NAME = 60


@dataclass(frozen=True)
class Card:
    genres: tuple[str, str]
    variant: str
    architecture: Architecture
    classifier: str  # stem of the classifier's files, beside this card
    recipe: dict[str, Any] = field(default_factory=dict)
    data: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)

    def centre(self, genre: int) -> int | None:
        """The mean pitch of that genre's music, if the generators learned it in every key."""
        facts = self.data.get(self.genres[genre])
        pitch = facts.get("mean_pitch") if isinstance(facts, dict) and self.recipe.get("transpose") else None
        return pitch if type(pitch) is int and LOWEST_PITCH <= pitch < LOWEST_PITCH + PITCHES else None

    def as_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}


def check_genre_names(names: list[str]) -> None:
    if not all(
        isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= LONGEST_NAME for name in names
    ):
        raise CycleganError(f"Each genre needs a name of 1 to {LONGEST_NAME} printable characters.")
    if len({name.casefold() for name in names}) < len(names):
        raise CycleganError("The genres need different names.")


def read_card(location: Location) -> Card:
    try:
        values = json.loads(read_limited(location, MOST_CARD_BYTES))
        if (version := values.pop("format")) not in range(1, FORMAT + 1):
            raise CycleganError(f"{location}: the model has format {version}, and this version reads 1 to {FORMAT}.")
        sizes = values.pop("architecture")
        if version < 3 and sizes["network"] == PAPER:  # It had one size.
            sizes |= {"width": PAPER_WIDTH, "residual_blocks": PAPER_BLOCKS}
        first, second = values.pop("genres")
        card = Card(
            (first, second), architecture=Architecture(**sizes | {"dilations": tuple(sizes["dilations"])}), **values
        )
        sections = (card.recipe, card.data, card.training, card.scores)
        if card.variant not in VARIANTS or not all(isinstance(section, dict) for section in sections):
            raise ValueError("a field has the wrong type")
        if not card.classifier.replace("-", "").isalnum():
            raise ValueError("the classifier's name is a path")
        json.dumps(sections, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise CycleganError(f"{location}: this is not a model card, or it is damaged.") from error
    check_genre_names(list(card.genres))
    return card
