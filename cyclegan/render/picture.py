"""Piano-rolls as pictures."""

import io
import warnings
from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from cyclegan.gan.roll import LOWEST_PITCH, Roll, roll_notes
from cyclegan.song.grid import STEPS_PER_BAR, Grid
from cyclegan.song.song import Floats, Song
from cyclegan.song.sounding import concert_notes, sounding_notes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("png", "svg")
DRUM_COLOUR, LONGEST_LINE = "#6b7280", 80
TRACK_COLOURS = (
    "#4c78d8",
    "#e8833a",
    "#2fa381",
    "#d1558f",
    "#8f6bd6",
    "#c2a21d",
    "#35a6c4",
    "#d65745",
    "#7aa83a",
    "#9a7b62",
)


def part_colours(version: Song, original: Song) -> list[str]:
    """A track keeps its colour in a version that has lost others. New tracks get those that are left."""
    own = [TRACK_COLOURS[first % len(TRACK_COLOURS)] for first in original.instruments]
    waiting = defaultdict(list)
    for part, colour in zip(original.parts, own, strict=True):
        waiting[part.raw_name, part.program, part.kind].append(colour)
    found = [
        alike.pop(0) if (alike := waiting[part.raw_name, part.program, part.kind]) else None for part in version.parts
    ]
    spare = cycle([colour for colour in TRACK_COLOURS if colour not in found] or TRACK_COLOURS)
    return [colour or next(spare) for colour in found]


def draw_songs(panels: Sequence[tuple[str, Song]], grid: Grid, kind: str) -> bytes:
    """Versions of a song side by side on shared axes, under its name: coloured by track, with a lane for drums."""
    figure = _figure(16, 5.6)
    figure.suptitle(panels[0][1].name, parse_math=False, fontweight="bold")
    bars = np.arange(1, len(grid.bar_ticks) + 1)
    hits = [song.notes[sounding_notes(song).is_audible & song.of_kind("drums")] for _, song in panels]
    drums = np.unique(np.concatenate([some["pitch"] for some in hits]))
    heights = [6, 1] if len(drums) else [1]
    table = figure.subplots(len(heights), len(panels), sharex=True, sharey="row", squeeze=False, height_ratios=heights)
    for (axes, *lanes), (title, song), struck in zip(table.T, panels, hits, strict=True):
        notes = concert_notes(song)[sounding_notes(song).is_audible & ~song.of_kind("drums")]
        colours = part_colours(song, panels[0][1])
        start, end = (np.interp(notes[edge], grid.bar_ticks, bars) for edge in ("start", "end"))
        _draw(
            axes,
            start,
            end,
            notes["pitch"].astype(float),
            [colours[part] for part in notes["part"]],
        )
        axes.set_title(fill(title, LONGEST_LINE), parse_math=False)
        for lane in lanes:
            at = np.interp(struck["start"], grid.bar_ticks, bars)
            lane.plot(at, np.searchsorted(drums, struck["pitch"]), "|", color=DRUM_COLOUR, markersize=4)
            lane.set(ylim=(-1, len(drums)), yticks=[(len(drums) - 1) / 2], yticklabels=["Drums"])
        (axes, *lanes)[-1].set_xlabel("Bar")
    return _encoded(figure, kind)


def draw_rolls(rows: Sequence[tuple[str, Sequence[Roll]]]) -> bytes:
    """A PNG: a table of rolls with a label for each row, as in the paper's Figures 2 and 3."""
    columns = len(rows[0][1])
    figure = _figure(4 * columns, 2.2 * len(rows))
    table = figure.subplots(len(rows), columns, sharex=True, sharey=True, squeeze=False)
    for row, (label, rolls) in zip(table, rows, strict=True):
        row[0].set_ylabel(label, parse_math=False)
        for axes, roll in zip(row, rolls, strict=True):
            start, end, column = roll_notes(roll)
            _draw(
                axes,
                1 + start / STEPS_PER_BAR,
                1 + (end - 0.2) / STEPS_PER_BAR,
                (column + LOWEST_PITCH).astype(float),
                TRACK_COLOURS[:1],
            )
    return _encoded(figure, "png")


def _figure(width: float, height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def _draw(axes: "Axes", start: Floats, end: Floats, pitch: Floats, colours: Sequence[str]) -> None:
    from matplotlib.collections import PolyCollection
    from matplotlib.ticker import MaxNLocator, MultipleLocator

    low, high = pitch - 0.45, pitch + 0.45
    corners = np.stack([start, low, end, low, end, high, start, high], 1).reshape(-1, 4, 2)
    axes.add_collection(PolyCollection(list(corners), facecolors=list(colours), linewidths=0))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_locator(MultipleLocator(12))
    axes.yaxis.set_major_formatter(lambda value, _: f"C{int(value) // 12 - 1}")
    axes.grid(alpha=0.25)
    axes.set_axisbelow(True)
    axes.margins(0.01, 0.04)


def _encoded(figure: "Figure", kind: str) -> bytes:
    """The same bytes every time: an SVG would otherwise hold the date, and random ids."""
    from matplotlib import rc_context

    with rc_context({"svg.hashsalt": "cyclegan"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A name may be in a script that no font here has.
        figure.savefig(buffer := io.BytesIO(), format=kind, dpi=110, metadata={"Date": None})
    return buffer.getvalue()
