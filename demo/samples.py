"""A short before and after that shows what a model or a style does, as notes to draw and as sound."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cyclegan.arranger.style import Style
from cyclegan.errors import CycleganError
from cyclegan.files import FileSet, bundled
from cyclegan.formats.midi import read_file
from cyclegan.models.catalogue import GENRES, Model
from cyclegan.pipeline import transfer
from cyclegan.render.audio import Mix, save_together
from cyclegan.render.picture import TRACK_COLOURS
from cyclegan.render.synth import INSTALL_HINT, has_fluidsynth
from cyclegan.song.song import Song
from cyclegan.song.sounding import concert_notes
from cyclegan.training.run import Run

from .scratch import output_folder
from .tab_element import Json, served

EXAMPLES = {
    "jazz": ("when-the-saints", "When the Saints"),
    "classic": ("ode-to-joy", "Ode to Joy"),
    "pop": ("swing-low", "Swing Low"),
    "3/4": ("daisy-bell", "Daisy Bell"),
}


@dataclass(frozen=True)
class Sample:
    about: str
    before: Song
    after: Song
    is_edit: bool = True  # so that its notes can be compared one by one


def run_sample(run: Run, step: int, source: int) -> Sample:
    """As a validation wrote it."""
    before, after = (run.sample(step, "ab"[source], side) for side in ("before", "after"))
    if not (before.exists() and after.exists()):
        raise CycleganError("This run's samples are gone.")
    try:
        songs = read_file(before), read_file(after)
    except CycleganError:
        raise CycleganError(f"At step {step:,} the generator wrote only silence.") from None
    return Sample(f"Held-out phrases of {run.settings.genres[source]}, at step {step:,}.", *songs)


def model_sample(model: Model, source: int) -> Sample:
    """Of a run's own songs, where it has kept a sample of this model."""
    if model.home == "run" and type(step := model.card.training.get("step")) is int:
        with suppress(CycleganError):
            return run_sample(Run(model.path), step, source)
    genre, target = model.card.genres[source], model.card.genres[1 - source]
    stem, title = EXAMPLES[genre.casefold() if genre.casefold() in GENRES else "pop"]
    take = transfer(_example(stem), target, model=model, plain=True)
    return Sample(
        f"{title}, taken as {genre}: the model's notes alone, without feel or band.", take.original, take.song
    )


def style_sample(style: Style) -> Sample:
    meters = {meter for meter, _ in style.grooves}
    stem, title = EXAMPLES["3/4" if "4/4" not in meters else "classic" if style.genre == "pop" else "pop"]
    take = transfer(_example(stem), style.genre if style.genre in GENRES else "pop", style=style.name)
    return Sample(f"{title}, re-arranged.", take.original, take.song, is_edit=False)


def sample_view(sample: Sample, with_sound: bool) -> Json:
    """The sound comes with the notes, so that what is heard is what is shown even if the model has changed since."""
    before, after = _notes(sample.before), _notes(sample.after)
    view: Json = {
        "about": sample.about,
        "isEdit": sample.is_edit,
        "seconds": max(sample.before.duration_s, sample.after.duration_s),
        "sixteenth": float(sample.before.seconds(sample.before.ticks_per_beat)) / 4,
        "sides": [before, after],
        "colours": TRACK_COLOURS,
    }
    if with_sound:
        folder = output_folder()
        songs = {folder / "before.flac": Mix(sample.before), folder / "after.flac": Mix(sample.after)}
        with FileSet() as files:
            save_together(songs, files, None)
        view |= {"sounds": [served(path)["url"] for path in songs], "remark": INSTALL_HINT * (not has_fluidsynth())}
    return view


def _example(stem: str) -> Path:
    return bundled("assets") / "examples" / f"{stem}.mid"


def _notes(song: Song) -> list[list[float]]:
    """Start and end in seconds, pitch and part of each pitched note."""
    notes = concert_notes(song)[~song.of_kind("drums")]
    columns = song.seconds(notes["start"]), song.seconds(notes["end"]), notes["pitch"], notes["part"]
    rows: list[list[float]] = np.stack(columns, 1).round(3).tolist()
    return rows
