"""The sign that the donor's bars agree on for each strike of a rhythm."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from cyclegan.arranger.changes import FIGURES
from cyclegan.arranger.like.frame import TICKS, Frame
from cyclegan.arranger.like.transcript import AT_A_CHANGE, VOICES, Hit, Transcript
from cyclegan.arranger.style import BASS
from cyclegan.song.song import Ints

ACCENTED, GHOSTED, AGREED = 1.12, 0.76, 0.6
FEWEST_IN_A_BROKEN_CHORD = 3
STRAY = ""  # a lone note among chords, other than a guitar's bass string

Bars = Sequence[dict[int, Hit]]


def agreed_hits(transcript: Transcript, ticks: list[int], members: Ints, frame: Frame) -> dict[int, Hit]:
    bars, plays = [transcript.bars[bar] for bar in members], transcript.line.plays
    usual = Hit("1", frame.ticks, transcript.usual_velocity)  # for a downbeat that the donor leaves empty
    hits = [[bar[tick] for bar in bars if tick in bar] or [usual] for tick in ticks]
    votes = [Counter(hit.sign for hit in some if hit.sign != AT_A_CHANGE) for some in hits]
    signs = _bass_signs(ticks, votes, frame) if plays == BASS else _chord_signs(transcript, ticks, votes, bars)
    stroke = TICKS // 2 if any(tick % 2 for tick in ticks) else TICKS  # from one down-stroke to the next
    agreed = {}
    for tick, sign, some in zip(ticks, signs, hits, strict=True):
        stress = median(hit.velocity for hit in some) / transcript.usual_velocity
        if sign == "x" and plays == "guitar" and tick % stroke:
            sign = "u"
        elif sign == "x":
            sign = "X" if stress > ACCENTED else "o" if stress < GHOSTED else "x"
        agreed[tick] = Hit(sign, median(hit.length for hit in some), stress)
    return {tick: hit for tick, hit in agreed.items() if hit.sign != STRAY}


def _bass_signs(ticks: list[int], votes: list[Counter[str]], frame: Frame) -> list[str]:
    """A bass that is on every beat and never the same walks. Any other only passes on its way to the next bar."""
    on_beats = [vote for tick, vote in zip(ticks, votes, strict=True) if tick and not tick % TICKS]
    loose = [vote for vote in on_beats if vote["w"] >= max(vote.values(), default=1) or _share(vote) < AGREED]
    rooted = sum(vote["1"] + vote["o"] for vote in on_beats) > sum(vote.total() for vote in on_beats) / 2
    is_on_every_beat = len(on_beats) + 1 == frame.ticks // TICKS >= len(ticks) - 1 - frame.swing
    if is_on_every_beat and not rooted and (frame.swing or 2 * len(loose) > len(on_beats)):
        return ["w" if tick else "1" for tick in ticks]
    may_pass = [0 < tick == ticks[-1] >= frame.ticks - TICKS for tick in ticks]
    return [
        next((sign for sign, _ in vote.most_common() if sign != "w" or passes), "1")
        for vote, passes in zip(votes, may_pass, strict=True)
    ]


def _share(vote: Counter[str]) -> float:
    return max(vote.values()) / vote.total() if vote else 1


def _chord_signs(transcript: Transcript, ticks: list[int], votes: list[Counter[str]], bars: Bars) -> list[str]:
    plays = transcript.line.plays
    is_single = [2 * (vote["x"] + vote["u"]) < vote.total() for vote in votes]
    is_broken = plays in FIGURES or transcript.is_one_voice or sum(is_single) >= FEWEST_IN_A_BROKEN_CHORD
    if all(is_single) and not is_broken:  # A note or two stand for the chord.
        is_single = [False] * len(ticks)
    signs: list[str] = []
    for tick, before, vote, single in zip(ticks, [-1, *ticks], votes, is_single, strict=False):
        ranked = [sign for sign, _ in vote.most_common() if sign.isdigit() == single] or ["x"]
        if single and not is_broken and (plays != "guitar" or tick % TICKS):
            ranked = [STRAY]
        elif plays in FIGURES and not tick:
            ranked = ["1" if single else "x"]
        elif single and signs[-1:] == ranked[:1] and not _repeats(bars, before, tick):
            # The bars disagree on the next note of a broken chord, but they agree that it moves.
            ranked = [*ranked[1:], str(int(ranked[0]) + (1 if int(ranked[0]) < VOICES[plays] else -1))]
        signs.append(ranked[0])
    return signs


def _repeats(bars: Bars, before: int, tick: int) -> bool:
    same = [bar[before].sign == bar[tick].sign for bar in bars if before in bar and tick in bar]
    return sum(same) >= AGREED * len(same)
