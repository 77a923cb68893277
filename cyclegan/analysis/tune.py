"""Which notes are the tune: one line, on one instrument at a time, and none while it rests."""

import numpy as np

from cyclegan.analysis.heard import Heard
from cyclegan.analysis.search import steadiest
from cyclegan.song.grid import Grid
from cyclegan.song.song import Floats, Ints, Mask

LIKELY, LIKELY_IN_A_LINE = 0.5, 0.1
SINGLE_LINE_SHARE, BARE_SHARE, LEAD_SHARE = 0.85, 0.9, 0.6
OVERLAP_BEATS = 0.3
# In bars of certain tune: what it costs to hand the tune on, what a rest is worth, and the lead's head start.
HANDOVER_COST, REST_WORTH, LEAD_BONUS = 0.7, 0.3, 0.15


def is_bare_tune(heard: Heard) -> bool:
    """Whether the song is one line, perhaps in octaves, and nothing else."""
    line = heard.select(np.sort(np.unique(heard.attacks() * 12 + heard.pitch % 12, return_index=True)[1]))
    overlapped = line.start[1:] < np.maximum.accumulate(line.ring_end)[:-1] - OVERLAP_BEATS
    return len(line) < 2 or bool((overlapped | (np.diff(line.attacks()) == 0)).mean() < 1 - BARE_SHARE)


def with_benefit_of_doubt(line_chances: Floats) -> Floats:
    """As far as the network cannot tell a song's tune from its fills, every leading line is the tune."""
    tune, lead = line_chances[:, 0], line_chances.max(1) + 1e-9
    doubt = 4 * (tune * (lead - tune)).sum() / (lead**2).sum()
    return np.asarray(tune + doubt * (lead - tune)).clip(max=1)


def lead_instrument(heard: Heard, is_tune: Mask) -> int | None:
    """Of several, the one that has the tune most, if it plays little else."""
    if not is_tune.any() or len(np.unique(heard.instrument)) < 2:
        return None
    lead = int(np.bincount(heard.instrument, is_tune).argmax())
    mine = heard.instrument == lead
    return lead if is_tune[mine].sum() > LEAD_SHARE * heard.select(mine).attacks()[-1] else None


def tune_line(heard: Heard, chances: Floats, grid: Grid) -> Mask:
    """One instrument leads. Others get the tune where they clearly take it over."""
    players, player = np.unique(heard.instrument, return_inverse=True)
    chances = _on_top_of_octaves(heard, chances)
    if len(players) < 2:
        return likeliest_of_each_attack(heard, chances) & (chances > LIKELY)
    lead = np.bincount(heard.instrument, chances).argmax()
    bar = grid.bar_of_beat[heard.start.astype(np.int64).clip(max=len(grid.bar_of_beat) - 1)]
    cell, shape = bar * len(players) + player, (len(grid.bar_beats) - 1, len(players))
    is_line = np.array([_is_single_line(heard.select(player == index)) for index in range(len(players))])
    # A line is as likely as its notes on average; a part with chords, as its likeliest notes.
    weight = np.where(is_line[player], 1, chances + 1e-6)
    total, count = (
        np.bincount(cell, values, shape[0] * shape[1]).reshape(shape) for values in (chances * weight, weight)
    )
    scores = np.where(count > 0, total / count.clip(1e-9) + LEAD_BONUS * (players == lead), REST_WORTH)
    holder = np.pad(steadiest(scores, HANDOVER_COST), 1, "edge")
    has_it = holder[bar + 1] == player
    # A phrase may start with a pickup, and end after the bar line.
    has_it |= ((heard.instrument == lead) | (holder[bar] == player) | (holder[bar + 2] == player)) & (chances > LIKELY)
    has_it &= chances > np.where(is_line[player], np.where(heard.instrument == lead, 0, LIKELY_IN_A_LINE), LIKELY)
    return _one_at_a_time(heard, has_it, chances + (heard.instrument == lead))


def likeliest_of_each_attack(heard: Heard, chances: Floats | Ints) -> Mask:
    attack = heard.attacks()
    order = np.lexsort((heard.pitch, chances, attack))
    best = np.zeros(len(heard), bool)
    best[order[np.diff(attack[order], append=-1) != 0]] = True
    return best


def _on_top_of_octaves(heard: Heard, chances: Floats) -> Floats:
    """Of notes that differ only by their octave, the highest has the chances of all."""
    columns = (heard.pitch % 12, heard.velocity, heard.end, heard.start, heard.instrument)
    order = np.lexsort((heard.pitch, *columns))
    is_top = np.any([np.diff(column[order], append=-1) != 0 for column in columns], 0)
    gathered = np.zeros(len(heard))
    gathered[order[is_top]] = np.bincount(is_top.cumsum() - is_top, chances[order])
    return gathered.clip(max=1)


def _one_at_a_time(heard: Heard, chosen: Mask, chances: Floats) -> Mask:
    single = chosen.copy()
    single[chosen] = likeliest_of_each_attack(heard.select(chosen), chances[chosen])
    return single


def _is_single_line(notes: Heard) -> bool:
    return bool(notes.attacks()[-1] + 1 >= SINGLE_LINE_SHARE * len(notes))
