"""Every choice that a user can make, declared once.

Python's keywords, the command line's flags, the Gradio endpoint, the page's ranges and a take's title come from here.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from cyclegan.errors import CycleganError
from cyclegan.models.catalogue import DEFAULT_VARIANT, SHIPPED_VARIANTS
from cyclegan.option_kinds import (
    BarRange,
    ChartText,
    Choice,
    Genre,
    Kind,
    NamedNote,
    NoteList,
    Number,
    OptionalNumber,
    Redos,
    SectionStyles,
    StyleName,
    Switch,
    Track,
    TrackActions,
    Whole,
    plain,
)

RESTYLE, REARRANGE = "restyle", "re-arrange"


@dataclass(frozen=True)
class Option:
    default: Any
    kind: Kind
    help: str
    title: str | None = None  # a take's words for a value that is not the default; None if the title says it anyway
    noun: str | None = None  # what a refusal calls it, if not by its name
    flag: str | None = None  # on the command line, if not its name
    metavar: str | None = None
    required: bool = False  # in Python and on the command line; the page and the endpoint start on the default
    engine: str | None = None  # the only one that it means anything to


def option(default: Any, kind: Kind, help: str, title: str | None = None, **details: Any) -> Any:
    return field(default=default, metadata={"option": Option(default, kind, help, title, **details)})


@dataclass(frozen=True, kw_only=True)
class Corrections:
    """Where the user knows the song better than the analysis does."""

    melody: str = option("auto", Track(), "the track to protect, or auto, top (line) or none", "melody {}")
    downbeat_shift: float = option(
        0.0, Number(-16, 16, 0.5), "moves the bar lines later by so many beats", "shift {}", metavar="BEATS"
    )
    tempo_factor: float = option(1, Choice((0.5, 1, 2)), "halves or doubles the grid's tempo", "tempo x{}")
    harmony: str = option("simple", Choice(("simple", "rich")), "the chords that a bare melody is given", "{} chords")
    chords: str | None = option(None, ChartText(), "a chart that replaces the chords found", "chart {}")
    melody_add: tuple[NamedNote, ...] = option(
        (), NoteList(), "notes that belong to the tune", "tune +{}", noun="notes to add to the tune"
    )
    melody_remove: tuple[NamedNote, ...] = option(
        (), NoteList(), "notes that do not belong to the tune", "tune -{}", noun="notes to take from the tune"
    )

    def __post_init__(self) -> None:
        for name, declared in self.declared().items():
            value = declared.kind.read(plain(getattr(self, name)), declared.noun or name.replace("_", " "))
            object.__setattr__(self, name, value)

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """The class's own come first."""
        own_first = sorted(fields(cls), key=lambda one: one.name not in cls.__annotations__)
        return {one.name: one.metadata["option"] for one in own_first}

    def changed(self, **values: Any) -> Self:
        if unknown := values.keys() - self.declared().keys():
            raise CycleganError(f"There is no option {min(unknown)}; the options are {', '.join(self.declared())}.")
        return replace(self, **values)

    def as_keywords(self) -> dict[str, Any]:
        """JSON can hold them, and the class takes them back."""
        return {name: getattr(self, name) for name in self.declared()}

    def title_words(self, **as_shown: Any) -> list[str]:
        """`as_shown` has values to say in place of its own."""
        values = self.as_keywords() | as_shown
        return [
            declared.title.format(shown)
            for name, declared in self.declared().items()
            if declared.title and values[name] != declared.default
            for shown in declared.kind.show(values[name])
        ]

    @classmethod
    def as_keywords_of[Function: Callable[..., Any]](cls, function: Function) -> Function:
        """Spells out a function's `**options` for `help` and for editors."""
        signature = inspect.signature(function)
        named = [one for one in signature.parameters.values() if one.kind != one.VAR_KEYWORD]
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=declared.default)
            for name, declared in cls.declared().items()
            if name not in signature.parameters
        ]
        vars(function)["__signature__"] = signature.replace(parameters=[*named, *keywords])
        lines = [f"{name}: {declared.help}." for name, declared in cls.declared().items()]
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", *lines])
        return function


@dataclass(frozen=True, kw_only=True)
class Options(Corrections):
    """All that steers a take."""

    to: str = option("jazz", Genre(), "jazz, classic, pop, or a genre of the model", noun="target", required=True)
    source: str | None = option(
        None, Genre(may_be_detected=True), "the song's genre; detected if left out", flag="--from"
    )
    variant: str = option(DEFAULT_VARIANT, Choice(SHIPPED_VARIANTS), "which of the shipped models", engine=RESTYLE)
    strength: float = option(1.0, Number(0, 2, 0.05), "0 is untouched, 2 is bold", "strength {}", engine=RESTYLE)
    plain: bool = option(
        False, Switch(), "the model's note edits only, without feel, band and drums", "plain", engine=RESTYLE
    )
    feel: float = option(
        1.0, Number(0, 1, 0.05), "how far to swing into jazz, or straighten out of it", "feel {}", engine=RESTYLE
    )
    band: str = option(
        "original",
        Choice(("original", "piano", "ensemble")),
        "the song's instruments, solo piano, or the target's ensemble",
        "{}",
        engine=RESTYLE,
    )
    drums: str = option(
        "keep",
        Choice(("keep", "restyle", "none")),
        "the song's drums, the target's drummer in their place, or none",
        "drums {}",
        engine=RESTYLE,
    )
    bars: tuple[int, int | None] | None = option(None, BarRange(), "the first and last bar to transfer", "bars {}")
    tracks: tuple[tuple[str, str], ...] = option(
        (), TrackActions(("transfer", "keep", "mute")), "keep a track as it is, or mute it, by number or name", "{}"
    )
    style: str | None = option(
        None, StyleName(), "re-arrange in this style, not by CycleGAN: auto, a name or a .toml file", metavar="STYLE"
    )
    take: int = option(
        1, Whole(1, 9999, 1), "another performance of the same arrangement", "take {}", metavar="N", engine=REARRANGE
    )
    reharmonise: float = option(
        0.0, Number(0, 1, 0.05), "how many chords to add and substitute", "reharmonise {}", engine=REARRANGE
    )
    tempo: float | None = option(
        None, OptionalNumber(20, 400, 1), "the new tempo, in beats a minute", "{} bpm", metavar="BPM", engine=REARRANGE
    )
    transpose: int = option(0, Whole(-12, 12, 1), "semitones up", "transpose {}", metavar="N", engine=REARRANGE)
    sections: tuple[tuple[str, str], ...] = option(
        (),
        SectionStyles(),
        "another style for a section, by its label or number",
        "{}",
        flag="--section",
        metavar="SECTION=STYLE",
        engine=REARRANGE,
    )
    redo: tuple[tuple[str | None, tuple[int, int | None] | None], ...] = option(
        (),
        Redos(),
        "play these again and keep the rest: 9-16, Bass or Bass:9-16",
        "redo {}",
        metavar="WHAT",
        engine=REARRANGE,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, declared in self.declared().items():
            if declared.engine not in (None, self.engine) and getattr(self, name) != declared.default:
                needs = "does not go with a style, only with the CycleGAN" if self.is_arranged else "needs a style"
                raise CycleganError(f"The {name} option {needs}.")
        if not self.is_arranged and self.source is not None and self.source.casefold() == self.to.casefold():
            raise CycleganError(f"The source and the target are both {self.to}; choose two different genres.")

    @property
    def is_arranged(self) -> bool:
        return self.style is not None

    @property
    def engine(self) -> str:
        return REARRANGE if self.is_arranged else RESTYLE

    @property
    def corrections(self) -> Corrections:
        return Corrections(**{name: getattr(self, name) for name in Corrections.declared()})
