"""The order in which a score's bars are played. Repeats that are badly formed are read as a player would."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

MOST_ENDINGS = 16


@dataclass
class Signs:
    """Of one bar."""

    opens: bool = False
    times: int = 0  # that the passage which closes here is played
    ending: frozenset[int] = frozenset()  # the numbers of the one that starts here
    stops_ending: bool = False
    segno: bool = False
    coda: bool = False
    to_coda: bool = False
    fine: bool = False
    da_capo: bool = False
    dal_segno: bool = False


def playing_order(bars: Sequence[Signs], is_short: Sequence[bool]) -> Iterator[int]:
    """After a D.C. or D.S. nothing is repeated, and the last endings are taken."""
    groups = _ending_groups(bars)
    closes = _closing_bars(bars, groups)
    group_of = {bar: group for group in groups for bar in group}
    to_coda, coda = _coda(bars)
    index, start, turn, has_jumped, is_in_last_ending = 0, 0, 1, False, False

    def back_to(bar: int) -> int:
        """A full bar has the pickup in it already."""
        return 1 if bar == 0 < index and is_short[0] and not is_short[index] else bar

    while index < len(bars):
        if bars[index].opens and index != start:
            start, turn = index, 1
        if group := group_of.get(index):
            due = [bar for bar in group if turn in bars[bar].ending and not has_jumped] or group[-1:]
            if bars[due[0]].ending == {1} and (turn > 1 or has_jumped):  # The second ending has no bracket.
                past = next((bar + 1 for bar in range(due[0], len(bars) - 1) if bar in closes), None)
                if past is not None:
                    index, start, turn = past, past, 1
                    continue
            index = max(due[0], index)
            is_in_last_ending = index == group[-1]
        yield index
        bar, following = bars[index], index + 1
        if has_jumped and bar.fine:
            return
        if has_jumped and index == to_coda:
            following, has_jumped, to_coda = coda, False, -1
            start, turn = coda, 1
        elif turn < closes.get(index, 0) and not has_jumped:
            following, turn, is_in_last_ending = back_to(start), turn + 1, False
            start = following
        elif (bar.da_capo or bar.dal_segno) and not has_jumped and to_coda != -1:
            segnos = [at for at in range(following) if bars[at].segno and bar.dal_segno]
            following, has_jumped = back_to(segnos[-1] if segnos else 0), True
        elif index in closes or (is_in_last_ending and bar.stops_ending):
            start, turn, is_in_last_ending = following, 1, False
        index = following


def _ending_groups(bars: Sequence[Signs]) -> list[list[int]]:
    """The first bars of the endings that belong to one repeat."""
    groups: list[list[int]] = []
    seen: set[int] | None = None
    for index, bar in enumerate(bars):
        if bar.ending:
            if seen is None or (1 in seen and 1 in bar.ending) or len(groups[-1]) == MOST_ENDINGS:
                groups.append([])
                seen = set()
            groups[-1].append(index)
            seen |= bar.ending
        elif bar.opens:
            seen = None
    return groups


def _closing_bars(bars: Sequence[Signs], groups: Sequence[Sequence[int]]) -> dict[int, int]:
    """With their turns. An ending that another follows goes back, with a repeat sign or without."""
    closes = {index: bar.times for index, bar in enumerate(bars) if bar.times}
    for group in groups:
        turns = max(len(group), *(max(bars[bar].ending) for bar in group))
        for first, following in pairwise(group):
            inside = range(first, following)
            if not any(bars[bar].da_capo or bars[bar].dal_segno or bars[bar].fine for bar in inside) or any(
                bar in closes for bar in inside
            ):
                closes[next((bar for bar in inside if bar in closes), following - 1)] = turns
    return closes


def _coda(bars: Sequence[Signs]) -> tuple[int | None, int]:
    """The bar after which it is jumped to, and its first. Of two coda signs, the first means "to coda"."""
    jump = next((index for index, bar in enumerate(bars) if bar.da_capo or bar.dal_segno), len(bars))
    signs = [index for index, bar in enumerate(bars) if bar.coda]
    exits = [index for index, bar in enumerate(bars) if bar.to_coda] or [index - 1 for index in signs if index]
    if not exits or exits[0] >= jump + bars[exits[0]].to_coda:
        return None, 0
    return exits[0], next((index for index in signs if index > jump), jump + 1)
