"""Arranged takes, and new ones that build on the take in the player."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from cyclegan import Analysis, CycleganError, Transfer
from cyclegan.models.style_names import AUTO

from .access import Access
from .open_pages import OpenPage, Take
from .touches import Touches


def new_take(
    result: Transfer, asked: Mapping[str, Any], soundfont: Path | None, touches: Touches | None = None
) -> Take:
    label, style = result.title, f", {result.draft.engine}"
    if asked.get("style") == AUTO:
        label = label.replace(style, f"{style} (auto)", 1)
    return Take(result.analysis, result, soundfont, label, asked, touches or Touches())


def carried_on(take: Take, shown: Take | None) -> Take:
    """A new tempo, key or chord in the same style keeps what was done to the take in the player."""
    if not (shown and shown.result and take.result and take.result.options.is_arranged) or shown.touches == Touches():
        return take
    if take.result.draft.engine != shown.result.draft.engine or take.analysis.grid is not shown.analysis.grid:
        return take
    # A style's file may have been edited, and have other players under the same name.
    touches = shown.touches if shown.touches.sections else shown.touches.among(take.result.scope.players)
    return _touched(take, take.analysis, touches)


def retake(open_page: OpenPage, shown: Take, action: dict[str, Any], access: Access) -> None:
    """With the corrections as they are now."""
    if not (shown.result and shown.result.options.is_arranged):
        raise CycleganError("Only a re-arranged take has a band to ask.")
    style, analysis = shown.result.draft.engine, shown.analysis
    numbers = (one.touches.take for one in open_page.takes if one.result and one.result.draft.engine == style)
    touches = shown.touches.after(action, max(numbers, default=1) + 1, range(len(analysis.sections)), access)
    if open_page.can_correct(shown):
        analysis = open_page.history.now.applied(analysis)
        shown = replace(shown, asked={**shown.asked, "melody": arranged_melody(action.get("melody"))})
    take = _touched(shown, analysis, touches)
    if not any(one.song is take.song for one in open_page.takes):
        raise CycleganError("Another song was opened meanwhile.")
    open_page.add(take)


def arranged_melody(chosen: Any) -> Any:
    """The new lead always needs a tune."""
    return "auto" if chosen in (None, "none") else chosen


def _touched(take: Take, analysis: Analysis, touches: Touches) -> Take:
    if (touches.muted or touches.redo) and touches.sections != take.touches.sections:
        touches = touches.among(Touches(sections=touches.sections).played(analysis, take.asked).scope.players)
    return new_take(touches.played(analysis, take.asked), take.asked, take.soundfont, touches)
