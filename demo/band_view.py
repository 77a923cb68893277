"""What the player shows of an arranged take besides its notes: the new players, and the chords that they play."""

from typing import Any

import numpy as np

from cyclegan import Transfer
from cyclegan.analysis.corrections import with_chords
from cyclegan.project.touches import Touches
from cyclegan.render.picture import TRACK_COLOURS
from cyclegan.song.harmony import Span
from cyclegan.song.played import MELODY
from cyclegan.song.song import Mask

from .lead_sheet import lead_sheet


def arranged_side(result: Transfer, touches: Touches) -> dict[str, Any]:
    """The song's own tracks keep their colours, and a player keeps theirs whoever else is muted."""
    song, own = result.song, _own_parts(result)
    new = song.parts[len(own) :]  # A player has a part for each way that the sections' styles set them up.
    colours = [TRACK_COLOURS[result.original.instruments[part] % len(TRACK_COLOURS)] for part in own]
    free = [colour for colour in TRACK_COLOURS if colour not in colours] or list(TRACK_COLOURS)
    names = list(dict.fromkeys([MELODY, *result.scope.players, *(part.label for part in new)]))
    colour_of = {name: free[(index - 1) % len(free)] for index, name in enumerate(names)}
    players = [
        {
            "name": name,
            "instrument": ", ".join(dict.fromkeys(part.instrument for part in parts)),
            "colour": colour_of[name],
            "isDrums": any(part.kind == "drums" for part in parts),
            "isLead": name == MELODY,
            "isMuted": name in touches.muted,
            "isOfStyle": name in result.scope.players,  # A count-in brings its own drummer.
        }
        for name in names
        if (parts := [part for part in new if part.label == name]) or name in touches.muted
    ]
    is_lead = np.array([False] * len(own) + [part.label == MELODY for part in new])
    return {
        "colours": colours + [colour_of[part.label] for part in new],
        "sheet": _sheet(result, touches, result.analysis.tune_in(song) | is_lead[song.notes["part"]]),
        "band": {"players": players, "style": result.draft.engine, "isTouched": touches != Touches()},
    }


def _own_parts(result: Transfer) -> list[int]:
    """The original's parts that are still there. They come before the new players'."""
    original = result.original
    if result.song.parts == original.parts:
        return list(range(len(original.parts)))
    return list(np.unique(original.notes["part"][~result.scope.may_change(original)]).tolist())


def _sheet(result: Transfer, touches: Touches, tune: Mask) -> dict[str, Any]:
    """Outside the chosen bars, the song plays its own chords in the new key."""
    analysis, up, beats = result.analysis, result.draft.transpose, result.scope.beats
    chords = tuple(Span(start, end, chord and chord.transposed(up)) for start, end, chord in analysis.chords)
    played = [
        Span(max(start, beats.start), min(end, beats.stop), chord)
        for start, end, chord in result.draft.chords or ()
        if start < beats.stop and end > beats.start
    ]
    keys = tuple(Span(start, end, key.transposed(up)) for start, end, key in analysis.keys)
    key, chords = analysis.key.transposed(up), with_chords(chords, played)
    sheet = lead_sheet(analysis.song, analysis.grid, key, keys, chords, analysis.sections, tune)
    for index, style in touches.sections.items():
        sheet["sections"][index]["style"] = style
    return sheet
