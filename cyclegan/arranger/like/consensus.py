"""What many bars have in common. A run or a solo happens once, and so drops out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cyclegan.arranger.changes import FIGURES
from cyclegan.arranger.like.frame import TICKS, Frame
from cyclegan.arranger.like.notation import written
from cyclegan.arranger.like.signs import agreed_hits
from cyclegan.arranger.like.transcript import Transcript
from cyclegan.arranger.style import BASS, DRUM, Pattern
from cyclegan.song.song import Floats, Ints

ALIKE, SAME, BOTH_SILENT = 0.6, 0.8, 0.3
FEWEST_BARS, FEWEST_PAIRS, TYPICAL_SHARE, AS_CLOSE, AS_BUSY = 3, 4, 0.3, 0.85, 0.7
SECOND_BAR_GAIN, STEADY, REPEATS, REPEATED_SHARE = 0.12, 0.62, 4, 0.06
OFTEN, MOST_COMPING_STRIKES = 0.35, 3


class Rhythm(NamedTuple):
    ticks: list[int]
    members: Ints  # the bars that it was taken from
    fit: float  # 1 if every bar has this very rhythm


def likeness(onsets: Floats, others: Floats) -> Floats:
    """For each row of one and each of the other, the share of their strikes that they have in common."""
    shared = onsets @ others.T
    either = onsets.sum(1)[:, None] + others.sum(1) - shared
    return np.where(either > 0, shared / either.clip(1), BOTH_SILENT)


def typical_bars(players: Sequence[Floats], pairs: Ints, most: int) -> Iterator[Ints]:
    """Groups of bars in which the whole band plays alike, the commonest first. `players` has each one's onsets."""
    tables = [onsets.reshape(len(onsets) // 2, -1)[pairs] for onsets in players]
    alike, strikes = np.mean([likeness(table, table) for table in tables], 0), np.hstack(tables).sum(1)
    left, size = np.arange(len(pairs)), max(FEWEST_PAIRS, round(TYPICAL_SHARE * len(pairs)))
    first = None
    for _ in range(most):
        among = alike[np.ix_(left, left)]
        centre = int((among**3).sum(1).argmax())
        near = among[centre]
        chosen = near >= min(np.sort(near)[-size:][0], SAME * near[centre])
        closeness, busyness = near[chosen].mean(), strikes[left[chosen]].mean()
        first = first or (closeness, busyness)
        # An alternative may have to carry a whole section, which a break or a cadence cannot.
        if closeness >= AS_CLOSE * first[0] and busyness >= AS_BUSY * first[1]:
            yield (2 * pairs[left[chosen], None] + np.arange(2)).ravel()
        if len(left := left[~chosen]) < size:
            return


def repeated(transcript: Transcript, bars: Ints, frame: Frame) -> Pattern | None:
    """What the player keeps to in these pairs of bars, if anything. It has two bars only if they clearly alternate."""
    onsets = transcript.onsets
    every, *alternate = (some[onsets[some].any(1)] for some in (bars, bars[::2], bars[1::2]))
    if not len(every):
        return None
    rhythms = [_commonest(onsets, every)]
    if min(map(len, alternate)) >= FEWEST_BARS:
        two = [_commonest(onsets, some) for some in alternate]
        rhythms = two if (two[0].fit + two[1].fit) / 2 > rhythms[0].fit + SECOND_BAR_GAIN else rhythms
    fewest = max(min(REPEATS, len(onsets) // 2), REPEATED_SHARE * onsets.any(1).sum())
    if all(one.fit >= STEADY and (_fits(onsets, one.ticks) >= SAME).sum() >= fewest for one in rhythms):
        return _pattern(transcript, rhythms, frame)
    return None


def backbone(transcript: Transcript, bars: Ints, frame: Frame) -> Pattern | None:
    """For a player who never repeats a bar: the few eighths that they strike most often."""
    onsets, plays = transcript.onsets, transcript.line.plays
    if not len(bars := bars[onsets[bars].any(1)]):
        return None
    share = onsets[bars].mean(0) * np.isin(np.arange(frame.ticks) % TICKS, frame.eighths)
    most = frame.ticks // TICKS * len(frame.eighths) if plays in (DRUM, *FIGURES) else frame.ticks // TICKS
    most = min(most, MOST_COMPING_STRIKES) if frame.swing and plays not in (DRUM, BASS) else most
    likeliest = np.argsort(-share, kind="stable")[: min(most, round(np.median(onsets[bars].sum(1))))]
    ticks = {*likeliest[share[likeliest] > (0.5 if plays == DRUM else OFTEN)].tolist(), *[0] * (plays == BASS)}
    return _pattern(transcript, [Rhythm(sorted(ticks), bars, 0)], frame) if ticks else None


def _commonest(onsets: Floats, bars: Ints) -> Rhythm:
    """The ticks that most of the likest bars strike."""
    alike = likeness(onsets[bars], onsets[bars])
    near = alike[(alike**3).sum(1).argmax()]
    members = bars[near >= min(np.sort(near)[-FEWEST_BARS:][0], ALIKE)]
    ticks = np.flatnonzero(onsets[members].mean(0) > 0.5).tolist()
    return Rhythm(ticks, members, float(_fits(onsets[bars], ticks).mean()))


def _fits(onsets: Floats, ticks: list[int]) -> Floats:
    return likeness(onsets, np.isin(np.arange(onsets.shape[1]), ticks)[None].astype(np.float64))


def _pattern(transcript: Transcript, rhythms: Sequence[Rhythm], frame: Frame) -> Pattern:
    plays = transcript.line.plays
    hits = []
    for ticks, members, _ in rhythms:
        is_late = all(TICKS <= tick < frame.ticks - TICKS // 2 for tick in ticks[:1] + ticks[-1:])
        downbeat = [0] * (plays in FIGURES or (plays == BASS and is_late))  # The band stands on it.
        hits.append(agreed_hits(transcript, sorted({*downbeat, *ticks}), members, frame))
    return written(hits, plays == DRUM, frame)
