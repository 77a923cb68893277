"""What is asked of the band, on top of an arranged take: its number, sections' styles, redone bars and mutes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from cyclegan.analysis.analysis import Analysis
from cyclegan.errors import CycleganError
from cyclegan.option_kinds import MOST_ITEMS, Redos
from cyclegan.project.library import Library

MOST_NAMED = 1000


@dataclass(frozen=True)
class Touches:
    take: int = 1
    sections: Mapping[int, str] = field(default_factory=dict)  # styles' names, by the section's index
    redo: tuple[tuple[str | None, tuple[int, int | None] | None], ...] = ()
    muted: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.redo) > MOST_ITEMS:
            raise CycleganError(f"A take can have {MOST_ITEMS} things redone; go on from another take.")
        if max(len(self.sections), len(self.muted)) > MOST_NAMED:
            raise CycleganError(f"A take can name {MOST_NAMED:,} sections or muted players.")

    def after(self, action: dict[str, Any], next_take: int, sections: range) -> "Touches":
        match action:
            case {"do": "another"}:
                return replace(self, take=next_take, redo=())
            case {"do": "redo", "player": str() | None as player, "bars": str(text)}:
                return replace(self, redo=(*self.redo, (player, _bars(text))))
            case {"do": "section", "sections": list(chosen), "style": str(style)} if all(
                one in sections for one in chosen
            ):
                others = {index: name for index, name in self.sections.items() if index not in chosen}
                named = {int(one): style for one in chosen if style}
                return replace(self, sections=others | named)
            case {"do": "mute", "player": str(player)}:
                others_muted = tuple(name for name in self.muted if name != player)
                return replace(self, muted=others_muted if player in self.muted else (*self.muted, player))
            case {"do": "afresh"}:
                return Touches()
        raise CycleganError("That change does not fit this take; reload the page.")

    def among(self, players: tuple[str, ...]) -> "Touches":
        """Without what was asked of players who have left."""
        return replace(
            self,
            redo=tuple(one for one in self.redo if one[0] in (None, *players)),
            muted=tuple(name for name in self.muted if name in players),
        )

    def on(self, options: Mapping[str, Any], analysis: Analysis, library: Library) -> dict[str, Any]:
        """The keywords of `transfer`, with these laid over them."""
        tracks = dict(options["tracks"]) | dict.fromkeys(self.muted, "mute")
        sections = [(section, library.style_name(style)) for section, style in self._named_sections(analysis)]
        return {**options, "take": self.take, "sections": sections, "redo": self.redo, "tracks": tracks}

    def _named_sections(self, analysis: Analysis) -> list[tuple[str, str]]:
        """By label where all of that label agree, and otherwise by number."""
        labels, named = dict(enumerate(section.label for section in analysis.sections)), {}
        for index, style in sorted(self.sections.items()):
            alike = [at for at, label in labels.items() if label == labels.get(index)]
            agree = alike and all(self.sections.get(at) == style for at in alike)
            named[labels[index] if agree else str(index + 1)] = style
        return list(named.items())


def _bars(text: str) -> tuple[int, int | None] | None:
    if not text.strip():
        return None
    words, bars = Redos().read_item(text, "bars")
    if words or not bars:
        raise CycleganError("Give the bars as 5 or 9-16, or leave them empty for all.")
    return bars
