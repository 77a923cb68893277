"""A style's patterns in a meter that it has none for. Every way leads through 4/4."""

from functools import lru_cache

from cyclegan.arranger.style import BASS, DRUM, HOLD, METERS, REST, Bar, Groove, Pattern, Style


def groove_in(style: Style, meter: str, level: str) -> Groove:
    if (meter, level) in style.grooves:
        return style.grooves[meter, level]
    own = next(one for one in METERS if (one, level) in style.grooves)
    return {
        name: tuple(_converted(pattern, own, meter, style.lines[name].plays) for pattern in patterns)
        for name, patterns in style.grooves[own, level].items()
    }


@lru_cache(1024)
def _converted(pattern: Pattern, own: str, meter: str, plays: str) -> Pattern:
    """A broken chord keeps its eighths running. Anything else keeps its beats, so a backbeat stays one."""
    signs = "".join(word for bar in pattern for word in bar)
    is_broken = plays != BASS and len({sign for sign in signs if sign.isdigit()}) > 1
    if own == "3/4":
        pattern = tuple((first, second, third, second) for first, second, third in pattern)
    elif own == "6/8" and is_broken:
        pattern = tuple((*_as_two_beats(first), *_as_two_beats(second)) for first, second in pattern)
    elif own == "6/8":
        words = [_without_its_middle(word) for bar in pattern * (1 + len(pattern) % 2) for word in bar]
        pattern = tuple(tuple(words[first : first + 4]) for first in range(0, len(words), 4))
    if meter == "3/4":
        return tuple(map(_waltz, pattern))
    if meter == "6/8" and is_broken and all(len(word) % 3 for bar in pattern for word in bar):
        return tuple((_three_eighths(*bar[:2]), _three_eighths(*bar[2:])) for bar in pattern)
    if meter == "6/8":
        halves = (half for bar in pattern for half in (bar[:2], bar[2:] if _is_struck(*bar[2:]) else bar[:2]))
        return tuple(tuple(_with_a_middle(word, plays == DRUM) for word in half) for half in halves)
    return pattern


def _is_struck(*words: str) -> bool:
    return bool("".join(words).strip(HOLD + REST))


def _waltz(bar: Bar) -> Bar:
    """Without the third beat, unless that is all that the line has."""
    return (bar[0], bar[1], bar[3]) if _is_struck(bar[0], bar[1], bar[3]) else bar[:3]


def _cut(word: str, count: int, size: int) -> list[str]:
    """Into `count` equal parts of `size` signs. Signs that fall between those are lost."""
    places = (divmod(place * len(word), count * size) for place in range(count * size))
    signs = "".join(HOLD if between else word[index] for index, between in places)
    return [signs[first : first + size] for first in range(0, len(signs), size)]


def _three_eighths(first: str, second: str) -> str:
    size = 1 + (max(len(first), len(second)) > 2)
    return "".join([*_cut(first, 2, size), _cut(second, 2, size)[0]])


def _as_two_beats(word: str) -> tuple[str, str]:
    first, second, third = _cut(word, 3, 1 + (len(word) > 3))
    return first + second, third + second


def _with_a_middle(word: str, is_drum: bool) -> str:
    """Two eighths become a long and a short one. A drum that strikes both goes on striking."""
    if len(word) % 2 or len(word) % 3 == 0:
        return word
    first, last = _cut(word, 2, min(len(word) // 2, 2))
    runs_on = (is_drum or len(word) > 2) and not {HOLD, REST} & {*word}
    return first + (last if runs_on else HOLD * len(last)) + last


def _without_its_middle(word: str) -> str:
    if len(word) % 3:
        return word
    first, middle, last = _cut(word, 3, len(word) // 3)
    return first + (last if _is_struck(last) or not _is_struck(middle) else middle)
