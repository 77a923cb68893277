"""Re-arranges every corpus song in each genre's `auto` style: no crash, no empty player and no hanging note."""

import sys
import traceback
from collections import Counter

from benchmarks.songs import corpus_parser, read_songs
from cyclegan import Transfer, analyse, transfer
from cyclegan.arranger.styles import open_style
from cyclegan.formats import smf
from cyclegan.models.catalogue import GENRES
from cyclegan.song.general_midi import note_range


def faults(take: Transfer) -> list[str]:
    song, found = take.song, []
    for index, track in enumerate(smf.parse(take.midi).tracks):
        held: Counter[tuple[int, int]] = Counter()
        for _, _, status, pitch, velocity in track.note_messages.tolist():
            held[status % 16, pitch] += 1 if status >= 0x90 and velocity else -1
        found += [f"a note hangs in track {index}"] * any(held.values())
        found += [f"track {index} is empty"] * (index > 0 and not track.note_numbers)
    for index, part in enumerate(song.parts):
        pitches, (lowest, highest) = song.notes["pitch"][song.notes["part"] == index], note_range(part.program)
        found += [f"{part.name} is out of range"] * bool(pitches.min() < lowest or pitches.max() > highest)
    style = open_style(take.draft.engine)
    # Some players come in only at the climax, but whoever plays at medium intensity must be there.
    regulars = {style.lines[name].player for name in style.grooves["4/4", "medium"]}
    return found + [f"{name} has no notes" for name in regulars - {part.name for part in song.parts}]


def main() -> int:
    parser = corpus_parser(__doc__, "all")
    parser.add_argument("--every", type=int, default=1, help="take every n-th song")
    arguments = parser.parse_args()
    styles: Counter[str] = Counter()
    failed = 0
    for listed, song in read_songs(arguments, every=arguments.every):
        analysis = analyse(song)
        for genre in GENRES:
            try:
                take = transfer(
                    analysis, genre, source=next(one for one in (listed.genre, *GENRES) if one != genre), style="auto"
                )
                styles[take.draft.engine] += 1
                found = faults(take)
            except Exception:  # A crash is one of the things counted.
                found = [traceback.format_exc(limit=-1)]
            failed += bool(found)
            if found:
                print(f"FAULT: {listed.file} to {genre}: {'; '.join(found)}", flush=True)
    print(f"{styles.total()} arrangements, {failed} with faults. Styles: {dict(styles.most_common())}")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
