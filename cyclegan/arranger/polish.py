"""From written parts to a performance: under the tune, within the hands, and with a player's touch."""

from collections.abc import Collection, Sequence

from cyclegan.perform.playable import for_two_hands, one_at_a_time, under_the_tune
from cyclegan.song.general_midi import KEYBOARDS, PIANOS, SINGLE_LINES
from cyclegan.song.played import Band, Played, Player, PlayersPart

BASS_BELOW = 48


def playable(band: Band, lead: Player, tune: Sequence[Played]) -> Band:
    """The lead comes first. If it is a piano, it is the same pianist's right hand."""
    result = {lead: PlayersPart(list(tune))}
    for player, part in band.items():
        notes, program = part.notes, player.programs[0]
        if not player.is_drums:
            notes = [note for note in notes if note.pitch < BASS_BELOW] + under_the_tune(
                [note for note in notes if note.pitch >= BASS_BELOW], tune
            )
            if program in KEYBOARDS:
                notes = for_two_hands(notes, tune if program in PIANOS and lead.programs[0] in PIANOS else ())
            elif program in SINGLE_LINES:
                notes = one_at_a_time(notes)
        result.setdefault(player, PlayersPart(pedal=part.pedal)).notes += notes
    return result


def without(band: Band, names: Collection[str]) -> Band:
    return {player: part for player, part in band.items() if player.name.casefold() not in names}
