"""What many bars have in common, written as a pattern. A run or a solo happens once, and so drops out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import gcd
from statistics import median
from typing import NamedTuple

import numpy as np

from cyclegan.arranger.like.frame import TICKS, Frame
from cyclegan.arranger.like.transcript import AT_A_CHANGE, Hit, Transcript
from cyclegan.arranger.style import BASS, DRUM, HOLD, REST, Bar, Pattern
from cyclegan.song.song import Floats, Ints

ALIKE, SAME, BOTH_SILENT = 0.6, 0.8, 0.3
FEWEST_BARS, FEWEST_PAIRS, TYPICAL_SHARE, AS_CLOSE = 3, 4, 0.3, 0.85
SECOND_BAR_GAIN = 0.12
LEGATO, ACCENTED, GHOSTED = 0.7, 1.12, 0.76
AGREED = 0.6


class Consensus(NamedTuple):
    pattern: Pattern
    fit: float  # 1 if every bar has this very rhythm
    strikes: float  # in a bar


def likeness(onsets: Floats, others: Floats) -> Floats:
    """For each row of one and each of the other, the share of their strikes that they have in common."""
    shared = onsets @ others.T
    either = onsets.sum(1)[:, None] + others.sum(1) - shared
    return np.where(either > 0, shared / either.clip(1), BOTH_SILENT)


def typical_bars(players: Sequence[Floats], pairs: Ints, most: int) -> Iterator[Ints]:
    """Groups of bars in which the whole band plays alike, the commonest first. `players` has each one's onsets."""
    tables = (onsets.reshape(len(onsets) // 2, -1)[pairs] for onsets in players)
    alike = np.mean([likeness(table, table) for table in tables], 0)
    left, size, first = np.arange(len(pairs)), max(FEWEST_PAIRS, round(TYPICAL_SHARE * len(pairs))), 0.0
    for _ in range(most):
        among = alike[np.ix_(left, left)]
        centre = int((among**3).sum(1).argmax())
        near = among[centre]
        chosen = near >= min(np.sort(near)[-size:][0], SAME * near[centre])
        if near[chosen].mean() < AS_CLOSE * first:
            return
        first = first or float(near[chosen].mean())
        yield (2 * pairs[left[chosen], None] + np.arange(2)).ravel()
        if len(left := left[~chosen]) < size:
            return


def consensus(transcript: Transcript, bars: Ints, frame: Frame) -> Consensus | None:
    """`bars` come in pairs. The pattern has two bars only where the player clearly alternates."""
    played = [some[transcript.onsets[some].any(1)] for some in (bars, bars[::2], bars[1::2])]
    if not len(played[0]):
        return None
    rhythms = [_rhythm(transcript.onsets, played[0])]
    if min(map(len, played[1:])) >= FEWEST_BARS:
        two = [_rhythm(transcript.onsets, some) for some in played[1:]]
        rhythms = two if (two[0][2] + two[1][2]) / 2 > rhythms[0][2] + SECOND_BAR_GAIN else rhythms
    hits = [_agreed(transcript, ticks, members, frame) for ticks, members, _ in rhythms]
    if not all(hits):
        return None
    fit = float(np.mean([fit for _, _, fit in rhythms]))
    return Consensus(written(hits, transcript.line.plays == DRUM, frame), fit, sum(map(len, hits)) / len(hits))


def _rhythm(onsets: Floats, bars: Ints) -> tuple[list[int], Ints, float]:
    """The ticks that most of the commonest bars strike, those bars, and how well it fits all of them."""
    alike = likeness(onsets[bars], onsets[bars])
    near = alike[(alike**3).sum(1).argmax()]
    members = bars[near >= min(np.sort(near)[-FEWEST_BARS:][0], ALIKE)]
    struck = onsets[members].mean(0) > 0.5
    return np.flatnonzero(struck).tolist(), members, float(likeness(onsets[bars], struck[None] * 1.0).mean())


def _agreed(transcript: Transcript, ticks: list[int], members: Ints, frame: Frame) -> dict[int, Hit]:
    bars, plays = [transcript.bars[bar] for bar in members], transcript.line.plays
    hits = [[bar[tick] for bar in bars if tick in bar] for tick in ticks]
    votes = [Counter(hit.sign for hit in some if hit.sign != AT_A_CHANGE) for some in hits]
    signs = _bass_signs(ticks, votes, frame) if plays == BASS else _chord_signs(votes, hits)
    agreed = {}
    for tick, sign, some in zip(ticks, signs, hits, strict=True):
        stress = median(hit.velocity for hit in some) / transcript.usual_velocity
        if sign == "x" and plays == "guitar" and tick % _stroke(ticks) and tick - _stroke(ticks) // 2 in ticks:
            sign = "u"
        elif sign == "x":
            sign = "X" if stress > ACCENTED else "o" if stress < GHOSTED else "x"
        agreed[tick] = Hit(sign, median(hit.length for hit in some), stress)
    return agreed


def _stroke(ticks: list[int]) -> int:
    """From one down-stroke of a strumming hand to the next."""
    return TICKS // 2 if any(tick % 2 for tick in ticks) else TICKS


def _bass_signs(ticks: list[int], votes: list[Counter[str]], frame: Frame) -> list[str]:
    """A bass that is on every beat and never the same walks. Any other only passes on its way to the next bar."""
    on_beats = [vote for tick, vote in zip(ticks, votes, strict=True) if tick and not tick % TICKS]
    loose = [vote for vote in on_beats if vote["w"] >= max(vote.values(), default=1) or _share(vote) < AGREED]
    rooted = sum(vote["1"] + vote["o"] for vote in on_beats) > sum(vote.total() for vote in on_beats) / 2
    is_on_every_beat = len(on_beats) + 1 == frame.ticks // TICKS >= len(ticks) - 1
    if is_on_every_beat and not rooted and 2 * len(loose) > len(on_beats):
        return ["w" if tick else "1" for tick in ticks]
    last = len(ticks) - 1
    return [
        next((sign for sign, _ in vote.most_common() if sign != "w" or 0 < index == last), "1")
        for index, vote in enumerate(votes)
    ]


def _share(vote: Counter[str]) -> float:
    return max(vote.values()) / vote.total() if vote else 1


def _chord_signs(votes: list[Counter[str]], hits: list[list[Hit]]) -> list[str]:
    """Where the bars disagree on a broken chord's next note, it at least moves."""
    signs: list[str] = []
    for vote, some in zip(votes, hits, strict=True):
        is_chord = 2 * (vote["x"] + vote["u"]) >= len(some)
        ranked = [sign for sign, _ in vote.most_common() if sign.isdigit() != is_chord]
        repeats = not is_chord and signs[-1:] == ranked[:1] and _share(vote) < AGREED and len(ranked) > 1
        signs.append(ranked[repeats])
    return signs


def written(bars: Sequence[dict[int, Hit]], is_drum: bool, frame: Frame) -> Pattern:
    """A note that nearly reaches the next is held to it. Any other lasts whole eighths."""
    hits = {index * frame.ticks + tick: hit for index, bar in enumerate(bars) for tick, hit in bar.items()}
    total, ticks = len(bars) * frame.ticks, sorted(hits)
    eighths = (0, 4, 8) if frame.meter == "6/8" else (0, 8) if frame.swing else (0, 6)
    signs = [REST] * total
    for tick, following in zip(ticks, [*ticks[1:], *(first + total for first in ticks[:1])], strict=True):
        length, end = hits[tick].length, following
        if length < LEGATO * (following - tick):
            ends = [end for end in range(tick + 1, following) if end % TICKS in eighths]
            end = min([*ends, following], key=lambda end: abs(end - tick - length))
        for held in range(tick + 1, tick + 1 if is_drum else end):
            signs[held % total] = HOLD
        signs[tick] = hits[tick].sign
    words = [_word(signs[beat : beat + TICKS], is_drum, frame.swing) for beat in range(0, total, TICKS)]
    beats = frame.ticks // TICKS
    pattern: list[Bar] = [tuple(words[first : first + beats]) for first in range(0, len(words), beats)]
    return tuple(dict.fromkeys(pattern))


def _word(signs: list[str], is_drum: bool, swing: bool) -> str:
    """In as few signs as will do. In swing, two signs are the long and the short eighth."""
    strikes = [tick for tick, sign in enumerate(signs) if sign not in (HOLD, REST)]
    stops = [tick for tick in range(1, TICKS) if signs[tick] == REST != signs[tick - 1] and not is_drum]
    step = gcd(TICKS, *strikes, *stops)
    if step < 3 and not swing and gcd(TICKS, *strikes) == 4:
        step = 4  # A triplet's notes last thirds.
    word = "".join(signs[::step])
    return word[0] + word[2] if swing and len(word) == 3 and 4 not in strikes else word
