"""Who plays what in the donor's calm, medium and full sections, and how they would end."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cyclegan.arranger.like.consensus import FEWEST_PAIRS, backbone, repeated, typical_bars
from cyclegan.arranger.like.frame import Frame
from cyclegan.arranger.like.lines import Soloist, line_for
from cyclegan.arranger.like.transcript import Transcript
from cyclegan.arranger.style import BASS, DRUM, HOLD, LEVELS, METERS, REST, Groove, Line, Pattern
from cyclegan.song.played import Player
from cyclegan.song.song import Ints

MOST_CHORD_LINES, PRESENT_SHARE = 3, 0.55
STAND_IN = Player("Keys", (0,), level=80)  # where nobody in the donor can play a chord


@dataclass(frozen=True)
class Band:
    frame: Frame
    bass: Transcript | None
    solo: Soloist | None  # where there is no bass
    chordal: Sequence[Transcript]
    drums: Sequence[Transcript]


def band_grooves(band: Band) -> tuple[dict[str, Groove], dict[str, Line]]:
    """By level, and the lines that they use. A level that the donor hardly has is played as the nearest."""
    grooves: dict[str, Groove] = {}
    lines: dict[str, Line] = {}
    firsts = band.frame.bars[::2]
    pitched = [*filter(None, [band.bass]), *(band.solo.split if band.solo else ()), *band.chordal]
    onsets = [one.onsets for one in pitched]
    is_played = np.hstack(onsets).reshape(len(firsts), -1).any(1)
    onsets += [np.hstack([one.onsets for one in band.drums])] if band.drums else []
    for index, level in enumerate(LEVELS):
        distance = np.array([abs(bar.level - index) + 1.5 * (not bar.is_sung) for bar in firsts]) + 9 * ~is_played
        pairs = np.flatnonzero(distance <= min(np.sort(distance)[:FEWEST_PAIRS][-1], distance[is_played].max()))
        groups = list(typical_bars(onsets, pairs, 3 if band.frame.swing else 2))
        playing = _playing(band, groups, (2 * pairs[:, None] + np.arange(2)).ravel())
        grooves[level] = {line.name: patterns for line, patterns in playing.items()}
        lines |= {line.name: line for line in playing}
    return grooves, lines


def _playing(band: Band, groups: list[Ints], whole_level: Ints) -> dict[Line, tuple[Pattern, ...]]:
    """Those who play in the commonest bars. Somebody always gives the bass, and somebody the chords."""
    frame = band.frame

    def is_present(transcript: Transcript, bars: Ints = groups[0]) -> bool:
        return bool(transcript.onsets[bars].any(1).mean() > PRESENT_SHARE)

    def steady(transcript: Transcript) -> tuple[Pattern, ...]:
        """One for each group, so that the players change together, or one for all. In swing each goes their own way."""
        found = [repeated(transcript, bars, frame) if is_present(transcript, bars) else None for bars in groups]
        if not found[0]:
            return ()
        every = [pattern or found[0] for pattern in found]
        return tuple(dict.fromkeys(every) if frame.swing or len(set(every)) == 1 else every)

    def at_any_rate(transcript: Transcript) -> tuple[Pattern, ...]:
        return steady(transcript) or tuple(filter(None, [backbone(transcript, whole_level, frame)]))

    def held(line: Line) -> tuple[Pattern, ...]:
        return ((("1" if line.plays == BASS else "x", *HOLD * (METERS[frame.meter] - 1)),),)

    base = [band.bass] if band.bass else band.solo.reading(groups[0]) if band.solo else []
    playing = {one.line: at_any_rate(one) or held(one.line) for one in base}
    able = [one for one in (*base, *band.chordal) if one.line.plays != BASS and not one.is_one_voice]
    main = max(able, key=lambda one: one in base or is_present(one), default=None)
    others = [(one.line, found) for one in band.chordal if one is not main and (found := steady(one))]
    others = others[: MOST_CHORD_LINES - bool(main)]
    has_chords = any(all(map(_gives_a_chord, patterns)) for _, patterns in others)
    if main and (main in base or is_present(main) or not has_chords):
        patterns = at_any_rate(main)
        playing[main.line] = patterns if patterns and all(map(_gives_a_chord, patterns)) else held(main.line)
    elif not main and len(others) < 2:
        keys = line_for("keys", STAND_IN, "close", [])
        playing[keys] = held(keys)
    playing |= dict(others)
    return playing | {one.line: found for one in band.drums if is_present(one) and (found := at_any_rate(one))}


def _signs(pattern: Pattern) -> set[str]:
    return {sign for bar in pattern for word in bar for sign in word} - {HOLD, REST}


def _gives_a_chord(pattern: Pattern) -> bool:
    return len(_signs(pattern)) > 1 or not _signs(pattern) & {*"123456"}


def ending(full: Groove, lines: dict[str, Line], has_crash: bool) -> Groove:
    """One chord, held."""
    bars: dict[str, str] = {}
    for name, patterns in full.items():
        if name == "kick":
            bars |= dict.fromkeys(["kick", "crash"][: 1 + has_crash], "X . . .")
        elif lines[name].plays == "spread":
            bars[name] = "12 34 5 -"
        elif lines[name].plays == BASS:
            bars[name] = "1 - - -"
        elif lines[name].plays != DRUM:
            bars[name] = f"{'X' if _gives_a_chord(patterns[0]) else min(_signs(patterns[0]))} - - -"
    return {name: ((tuple(text.split()),),) for name, text in bars.items()}
