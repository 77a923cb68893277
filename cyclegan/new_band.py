"""Hands the chosen bars to new players, for both engines. Kept tracks stay, and muted players are left out."""

import numpy as np

from cyclegan.arranger.source import count_in, fade
from cyclegan.errors import CycleganError
from cyclegan.perform.seating import with_band
from cyclegan.perform.touch import with_touch
from cyclegan.scope import Scope
from cyclegan.song.general_midi import BASSES
from cyclegan.song.played import MELODY, Band, Played, Player, PlayersPart
from cyclegan.song.song import NEW, Floats, Mask, Song

EARLY = 1 / 8  # A note played this little ahead of a bar line belongs to the bar after it.
DRUMMER = Player("Drums", (0,), is_drums=True)


def hand_over(
    song: Song, band: Band, scope: Scope, looseness_ms: float, beat_s: Floats, leaving: Mask | None = None
) -> Song:
    """`song` is the analysed song or one made from it. `leaving` are the notes replaced, if not all that may be."""
    analysis, beats = scope.analysis, scope.beats
    original, kept, muted = analysis.song, scope.kept_parts, scope.muted_parts
    is_spoken_for = np.isin(original.notes["part"], list(kept | muted))
    # Whoever stays or was sent home needs no stand-in.
    has_drums = any(original.parts[part].kind == "drums" for part in kept | muted)
    has_drums |= scope.options.drums == "none"
    has_bass = any(original.parts[part].kind == "pitched" and original.parts[part].program in BASSES for part in kept)

    def is_wanted(note: Played) -> bool:
        first = beats.start - EARLY if beats.start else -1
        return first <= note.start < beats.stop - EARLY and (note.origin == NEW or not is_spoken_for[note.origin])

    playing: Band = {}
    for player, part in band.items():
        is_doubled = has_drums if player.is_drums else has_bass and player.programs[0] in BASSES
        if not is_doubled and player.name.casefold() not in scope.muted_players:
            notes = list(filter(is_wanted, part.notes))
            if player.name != MELODY:
                notes = with_touch(notes, player, looseness_ms, scope.options.take, beat_s)
            playing[player] = PlayersPart(
                notes, [edges for edges in part.pedal if beats.start <= edges[0] < beats.stop]
            )
    if not has_drums and DRUMMER.name.casefold() not in scope.muted_players:
        drummer = next((player for player in playing if player.is_drums), DRUMMER)
        playing.setdefault(drummer, PlayersPart()).notes += filter(is_wanted, count_in(analysis))
    stays = ~(scope.may_change(song) if leaving is None else leaving)
    if not stays.any() and not any(part.notes for part in playing.values()):
        raise CycleganError(f"{song.name}: every track is muted.")
    return with_band(song, stays, playing, analysis.grid, beats, fade(analysis))
