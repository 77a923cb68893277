"""The mixer: how loud each player is heard. It goes by name, and so holds for the song and for every take."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from cyclegan.errors import CycleganError
from cyclegan.render.audio import Mix
from cyclegan.song.players import player_parts
from cyclegan.song.song import Song

LOWEST_DB, HIGHEST_DB = -30, 12


@dataclass(frozen=True)
class Fader:
    level_db: Annotated[float, Field(ge=LOWEST_DB, le=HIGHEST_DB)] = 0.0
    is_muted: bool = False
    is_solo: bool = False


Faders = Annotated[dict[Annotated[str, Field(max_length=255)], Fader], Field(max_length=1000)]
_ADAPTER: TypeAdapter[dict[str, Fader]] = TypeAdapter(Faders)


def with_fader(faders: Mapping[str, Fader], player: str, changes: Mapping[str, Any]) -> dict[str, Fader]:
    try:
        moved = _ADAPTER.validate_python({**faders, player: {**asdict(faders.get(player, Fader())), **changes}})
    except ValidationError:
        raise CycleganError("The mixer has no such setting; reload the page.") from None
    return {name: fader for name, fader in moved.items() if fader != Fader()}


def mixed(song: Song, faders: Mapping[str, Fader]) -> Mix:
    """A solo silences the others only in a version that has that player."""
    own = [(faders.get(name, Fader()), parts) for name, parts in player_parts(song).items()]
    has_solo, levels = any(fader.is_solo for fader, _ in own), [1.0] * len(song.parts)
    for fader, parts in own:
        for part in parts:
            levels[part] = 10 ** (fader.level_db / 20) * (fader.is_solo if has_solo else not fader.is_muted)
    return Mix(song, tuple(levels) if set(levels) - {1.0} else None)
