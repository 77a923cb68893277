"""What a user can do to an open project. Each action gives the next project, and changes nothing until it is kept."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from cyclegan.analysis.analysis import Analysis
from cyclegan.errors import CycleganError
from cyclegan.formats.midi import write_midi
from cyclegan.formats.reading import read_song
from cyclegan.gan.architecture import VARIANTS
from cyclegan.options import RESTYLE
from cyclegan.project.edits import Edits
from cyclegan.project.library import Library
from cyclegan.project.mixer import with_fader
from cyclegan.project.project import Project, Take
from cyclegan.project.request import Request
from cyclegan.project.settings import CORRECTIONS, GRID, Settings, engine_options, read_settings
from cyclegan.project.touches import Touches
from cyclegan.project.version import Pair, Version, version_of
from cyclegan.song.memo import Memo
from cyclegan.song.song import Song
from cyclegan.take import Transfer
from cyclegan.text import one_line

MOST_UNDONE = 200

Action = Mapping[str, Any]


@dataclass(frozen=True)
class OpenProject:
    project: Project
    song: Song
    library: Library
    results: Memo  # of the requests that have been played
    past: tuple[Edits, ...] = ()
    future: tuple[Edits, ...] = ()
    deleted: tuple[Take, ...] = ()
    remarks: tuple[str, ...] = ()  # on the last action

    @classmethod
    def of(cls, project: Project, library: Library) -> "OpenProject":
        return cls(project, read_song(project.midi, project.name), library, Memo())

    @property
    def analysis(self) -> Analysis:
        """With the corrections as they are now."""
        return self.project.request.analysis(self.song)

    @property
    def song_midi(self) -> bytes:
        """The song's own file, unless that is a score or a chart."""
        return write_midi(self.song) if self.song.stated else self.project.midi

    def pair(self, before: int | None, after: int | None) -> Pair:
        """By the takes' numbers; None is the song."""
        right = self._version(after) if after else Version(self.analysis, self.song)
        original = Version(right.analysis, self.song) if after else right
        return Pair(self._version(before) if before else original, right)

    @property
    def is_behind(self) -> bool:
        """Whether the controls or the corrections have changed since the take that is shown."""
        if self.project.shown is None:
            return False
        then, now = self.project.take(self.project.shown).request, self.project.request
        return _gist(then) != _gist(now)

    def after(self, action: Action) -> "OpenProject":
        return replace(self, remarks=())._after(action)

    def _after(self, action: Action) -> "OpenProject":
        project = self.project
        match action:
            case {"do": "set", "settings": dict(values)}:
                return self._set(values)
            case {"do": "transfer"}:
                return self._transferred()
            case {"do": "variants"}:
                return self._variants()
            case {"do": "round trip"}:
                return self._taken(Request({**project.settings, "engine": RESTYLE}, project.edits, is_round_trip=True))
            case {"do": "touch", "touch": dict(touch)}:
                return self._touched(touch)
            case {"do": "edit", "edit": dict(edit)}:
                return self._edited(edit)
            case {"do": "mix", "player": str(player), "fader": dict(changes)}:
                return self._with(replace(project, faders=with_fader(project.faders, player, changes)))
            case {"do": "mix", "player": None}:
                return self._with(replace(project, faders={}))
            case {"do": "show", "take": None}:
                return self._with(project.showing(None, None))
            case {"do": "show", "take": number}:
                return self._shown(project.take(number))
            case {"do": "compare", "take": number}:
                return self._with(
                    project.showing(project.shown, None if number is None else project.take(number).number)
                )
            case {"do": "name", "take": number, "name": str(name)}:
                return self._with(project.with_take(replace(project.take(number), name=one_line(name))))
            case {"do": "star", "take": number, "isStarred": bool(is_starred)}:
                return self._with(project.with_take(replace(project.take(number), is_starred=is_starred)))
            case {"do": "delete", "take": number}:
                return self._without(project.take(number))
            case {"do": "restore", "take": number}:
                take = replace(project, takes=self.deleted, shown=None, compared=None).take(number)
                rest = tuple(one for one in self.deleted if one is not take)
                return replace(self, project=project.with_take(take), deleted=rest)
        raise CycleganError("That does not fit this song; reload the page.")

    def _with(self, project: Project) -> "OpenProject":
        return replace(self, project=project)

    def _version(self, number: int) -> Version:
        take = self.project.take(number)
        made = self.results.recall((number, take.midi), lambda: version_of(self.song, take, self.library))
        return made if made.take is take else replace(made, take=take)  # It may have a new name.

    def _set(self, values: dict[str, Any]) -> "OpenProject":
        """A take is shown on the bars that it was made on, so another grid shows the song. A sound is heard at once."""
        before, settings = self.project.settings, read_settings({**self.project.settings, **values})
        project = replace(self.project, settings=settings)
        if _of(settings, GRID) != _of(before, GRID):
            project = project.showing(None, None)
        if project.shown and "sound" in values:
            request = (take := project.take(project.shown)).request
            request = replace(request, settings={**request.settings, "sound": settings["sound"]})
            project = project.with_take(replace(take, request=request))
        return self._with(project)

    def _shown(self, take: Take) -> "OpenProject":
        """The controls go back to what made it. Choosing the one that it is compared with swaps the two."""
        project = self.project
        compared = project.shown if take.number == project.compared else project.compared
        return self._with(replace(project, settings=take.request.settings).showing(take.number, compared))

    def _without(self, take: Take) -> "OpenProject":
        project, rest = self.project, tuple(one for one in self.project.takes if one is not take)
        shown, compared = (None if number == take.number else number for number in (project.shown, project.compared))
        without = replace(self, project=replace(project.showing(shown, compared), takes=rest))
        if project.shown == take.number and rest:
            without = without._shown(min(rest, key=lambda one: abs(one.number - take.number)))
        return replace(without, deleted=(*self.deleted, take)[-MOST_UNDONE:])

    def _edited(self, edit: dict[str, Any]) -> "OpenProject":
        now, past, future, remarks = self.project.edits, self.past, self.future, self.remarks
        if edit.get("do") == "undo":
            now, past, future = (past[-1], past[:-1], (*future, now)) if past else (now, past, future)
        elif edit.get("do") == "redo":
            now, past, future = (future[-1], (*past, now), future[:-1]) if future else (now, past, future)
        else:
            edited, remarks = now.after(edit, self.analysis)
            now, past, future = (edited, (*past, now)[-MOST_UNDONE:], ()) if edited != now else (now, past, future)
        return replace(self, project=replace(self.project, edits=now), past=past, future=future, remarks=remarks)

    def _transferred(self) -> "OpenProject":
        """A new tempo, key or chord in the same style keeps what was done to the take that is shown."""
        request, project = self.project.request, self.project
        result = request.played(self.song, self.library)
        shown = project.take(project.shown) if project.shown else None
        if shown and request.is_arranged and shown.request.touches != Touches() and result.draft.engine == shown.engine:
            return self._taken(
                replace(request, touches=shown.request.touches).for_those_who_play(self.song, self.library)
            )
        return self._taken(request, result)

    def _variants(self) -> "OpenProject":
        """Ends on the chosen one."""
        settings, opened = {**self.project.settings, "engine": RESTYLE, "model": None}, self
        for variant in (*VARIANTS, settings["variant"]):
            opened = opened._taken(Request(settings | {"variant": variant}, self.project.edits))
        return replace(opened, remarks=())

    def _touched(self, touch: dict[str, Any]) -> "OpenProject":
        """From the take that is shown, with the corrections as they are now."""
        project = self.project
        if project.shown is None or not (shown := project.take(project.shown)).request.is_arranged:
            raise CycleganError("Only a re-arranged take has a band to ask.")
        number = max(take.request.touches.take for take in project.takes if take.engine == shown.engine) + 1
        touches = shown.request.touches.after(touch, number, range(len(self.analysis.sections)))
        request = Request({**shown.request.settings, **_of(project.settings, CORRECTIONS)}, project.edits, touches)
        if touches.sections != shown.request.touches.sections:
            request = request.for_those_who_play(self.song, self.library)
        if (taken := self._taken(request)).project.shown == shown.number:
            return replace(taken, remarks=("The band plays that just as before.",))
        return taken

    def _taken(self, request: Request, result: Transfer | None = None) -> "OpenProject":
        """Shows the take, which is an old one if that has the same engine and notes."""
        project, result = self.project, result or request.played(self.song, self.library)
        new = Take(project.last_number + 1, request, result.title, result.draft.engine, result.midi)
        old = next((take for take in project.takes if _sameness(take) == _sameness(new)), None)
        take = replace(old, request=request) if old else new
        self.results.keep((take.number, take.midi), version_of(self.song, take, self.library, result))
        remarks = (f"You have that already: it is take {old.number}.",) if old else ()
        return replace(self, project=project.with_take(take).showing(take.number, project.compared), remarks=remarks)


def _of(settings: Settings, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: settings[name] for name in names}


def _sameness(take: Take) -> object:
    return take.engine, take.request.is_round_trip, take.midi


def _gist(request: Request) -> object:
    """What of a request reaches its engine."""
    chosen = _of(request.settings, ("style", "brought") if request.is_arranged else ("model",))
    return engine_options(request.settings), chosen, replace(request.edits, cuts=frozenset())
