"""What a take is called: its route, its engine, and those of its settings that had a say in it."""

from pathlib import PurePath

from cyclegan.files import safe_stem
from cyclegan.options import Options
from cyclegan.redrum import drum_choices
from cyclegan.restyle import can_swing, has_swung_genre
from cyclegan.scope import Draft, Scope
from cyclegan.song.song import Song

LONGEST_TRACK_NAME = 24


def take_title(scope: Scope, draft: Draft, is_round_trip: bool) -> str:
    options, song, declared = scope.options, scope.analysis.song, Options.declared()
    named = {
        "tracks": tuple((_track_name(song, track), action) for track, action in options.tracks),
        "melody": _track_name(song, options.melody),
    }
    idle = {name: declared[name].default for name in _idle_options(scope, draft, is_round_trip)}
    route = " → ".join([draft.source, draft.target, draft.source][: 2 + is_round_trip])
    return ", ".join([route, draft.engine, *options.title_words(**named | idle)])


def take_stem(song: Song, title: str) -> str:
    """A file name that tells the song and the take."""
    words = title.replace(" → ", "-to-").replace(", ", "_").replace(" ", "-")
    return f"{safe_stem(PurePath(song.name).stem)}_{safe_stem(words)}"


def _idle_options(scope: Scope, draft: Draft, is_round_trip: bool) -> list[str]:
    options, analysis = scope.options, scope.analysis
    has_no_rules = is_round_trip or options.plain
    has_feel = options.strength > 0 and has_swung_genre(draft) and can_swing(analysis)
    drums = drum_choices(analysis, options.to, options.band)
    is_idle = {
        "plain": is_round_trip,
        "band": has_no_rules,
        "feel": has_no_rules or not has_feel,
        "drums": has_no_rules or drums[options.drums] == drums["keep"],
        "harmony": not analysis.is_bare,
        "melody": options.is_arranged and options.melody == "none",
        "bars": scope.beats.start == 0
        and scope.beats.stop >= analysis.grid.bar_beats[analysis.grid.bars_in(analysis.song)],
    }
    return [name for name, idle in is_idle.items() if idle]


def _track_name(song: Song, track: str) -> str:
    """A number gives way to the track's name, and stays beside one that several tracks have."""
    if not (track.isdecimal() and 1 <= int(track) <= len(song.parts)):
        return track
    label = song.parts[int(track) - 1].label
    alike = {song.instruments[index] for index, part in enumerate(song.parts) if part.label == label}
    return label[:LONGEST_TRACK_NAME] + f" (track {track})" * (len(alike) > 1)
