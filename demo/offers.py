"""What the page can offer a visitor: the controls' ranges, and the styles, models, sounds and songs to choose from."""

from pathlib import Path
from typing import Any, cast

from cyclegan.arranger.style_file import read_style
from cyclegan.arranger.style_writer import style_text
from cyclegan.files import safe_stem
from cyclegan.formats.reading import SUFFIXES
from cyclegan.models.catalogue import GENRES
from cyclegan.models.style_names import SUFFIX
from cyclegan.option_kinds import Choice, Number
from cyclegan.pipeline import style_like
from cyclegan.project.mixer import HIGHEST_DB, LOWEST_DB
from cyclegan.project.settings import DECLARED, WISHES, read_settings, variant_genres
from cyclegan.render.picture import TRACK_COLOURS
from cyclegan.render.soundfont_download import MUSESCORE_GENERAL
from cyclegan.render.soundfonts import good_soundfont, small_soundfont
from cyclegan.render.synth import has_fluidsynth

from .access import Access, model_label
from .batch import MOST_SONGS, TOO_MANY
from .examples import example_listing
from .project_view import drums_view
from .shelf import Shelf
from .style_choices import style_listing


def offers(shelf: Shelf, access: Access) -> dict[str, Any]:
    kinds = {name: option.kind for name, option in DECLARED.items()}
    return {
        "defaults": read_settings({}),
        "wishes": WISHES,
        "ranges": {name: vars(kind) for name, kind in kinds.items() if isinstance(kind, Number)},
        "variants": {name: variant_genres(str(name)) for name in cast(Choice, kinds["variant"]).choices},
        "drums": drums_view(None),
        "genres": GENRES,
        "styles": style_listing(access),
        "models": [
            {"key": key, "label": model_label(model), "genres": model.card.genres}
            for key, model in access.own_models().items()
        ],
        "sounds": shelf.sounds.listing(),
        "defaultSound": "MuseScore General" if good_soundfont() else small_soundfont().stem,
        "soundToGetBytes": MUSESCORE_GENERAL.size * (access.is_trusted and has_fluidsynth() and not good_soundfont()),
        "faderRange": {"low": LOWEST_DB, "high": HIGHEST_DB, "step": 1},
        "examples": example_listing(),
        "recent": shelf.recent(),
        "daysKept": shelf.days_kept,
        "colours": TRACK_COLOURS,
        "uploads": {
            "suffixes": SUFFIXES,
            "mostBytes": access.most_upload_bytes,
            "most": MOST_SONGS,
            "tooMany": TOO_MANY,
        },
    }


def brought_style(file: Path) -> dict[str, str]:
    """From a style's file, or the accompaniment of a song."""
    if file.suffix.casefold() == SUFFIX:
        return {"name": read_style(file).name, "text": file.read_text("utf-8-sig")}
    style = style_like(file)
    return {"name": safe_stem(style.name), "text": style_text(style)}
