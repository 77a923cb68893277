"""The project itself. It never changes: each step of the user's gives a new one, which is saved or dropped whole."""

from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import Field

from cyclegan.errors import CycleganError
from cyclegan.project.edits import Edits
from cyclegan.project.mixer import Faders
from cyclegan.project.request import CheckedSettings, Request
from cyclegan.project.settings import read_settings

LONGEST_NAME = 255


@dataclass(frozen=True)
class Take:
    """Its notes are kept, so it stays as it was heard when a model, a style or this program changes."""

    number: Annotated[int, Field(gt=0)]
    request: Request
    title: str  # the route, the engine and the settings
    engine: str  # the style or the model, as the title has it
    midi: bytes = field(repr=False)
    name: str = ""
    is_starred: bool = False

    def __post_init__(self) -> None:
        if len(self.name) > LONGEST_NAME:
            raise CycleganError(f"A take's name may have up to {LONGEST_NAME} characters.")


@dataclass(frozen=True)
class Project:
    name: str  # of the song's file
    midi: bytes = field(repr=False)
    settings: CheckedSettings = field(default_factory=lambda: read_settings({}))
    edits: Edits = Edits()
    takes: tuple[Take, ...] = ()
    shown: int | None = None  # a take's number; without one, the song is shown alone
    compared: int | None = None  # the take beside it, in place of the song
    last_number: int = 0  # No number is given twice.
    faders: Faders = field(default_factory=dict)  # by player, for those that have been moved

    def __post_init__(self) -> None:
        if len(self.name) > LONGEST_NAME:
            raise CycleganError(f"A song's name may have up to {LONGEST_NAME} characters.")
        numbers = {take.number for take in self.takes}
        if len(numbers) < len(self.takes) or max(numbers, default=0) > self.last_number:
            raise ValueError("the takes' numbers are wrong")
        if not {self.shown, self.compared} <= {None, *numbers}:
            raise ValueError("a take that is shown is missing")
        if self.compared is not None and self.shown in (None, self.compared):
            raise ValueError("a take is compared with no other")

    @property
    def request(self) -> Request:
        """What the controls and the corrections ask for now."""
        return Request(self.settings, self.edits)

    def take(self, number: object) -> Take:
        for take in self.takes:
            if take.number == number:
                return take
        raise CycleganError(f"There is no take {str(number)[:20]}.")

    def with_take(self, take: Take) -> "Project":
        """In place of the one of that number, if there is one."""
        takes = sorted({one.number: one for one in (*self.takes, take)}.values(), key=lambda one: one.number)
        return replace(self, takes=tuple(takes), last_number=max(self.last_number, take.number))

    def showing(self, shown: int | None, compared: int | None) -> "Project":
        return replace(self, shown=shown, compared=None if shown in (None, compared) else compared)
