"""Small MusicXML files, written bar by bar. A quarter note lasts 2."""

DOCTYPE = '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" "{}">'
OPEN = '<barline location="left"><repeat direction="forward"/></barline>'
CLOSE = '<barline><repeat direction="backward"/></barline>'


def note(name, length=8, *words, more=""):
    alter = name.count("#") - name[1:].count("b")
    pitch = f"<pitch><step>{name[0]}</step><alter>{alter}</alter><octave>{name[-1]}</octave></pitch>"
    lyrics = "".join(
        f'<lyric number="{verse}"><syllabic>{"begin" if word.endswith("-") else "end"}</syllabic>'
        f"<text>{word.rstrip('-')}</text></lyric>"
        for verse, word in enumerate(words, 1)
    )
    return f"<note>{pitch}<duration>{length}</duration>{more}{lyrics}</note>"


def chord(root, kind="major", more=""):
    alter = f"<root-alter>{root.count('#') - root[1:].count('b')}</root-alter>"
    return f"<harmony><root><root-step>{root[0]}</root-step>{alter}</root><kind>{kind}</kind>{more}</harmony>"


def opening(fifths=0, meter="4/4", mode="major", transpose=0):
    beats, unit = meter.split("/")
    return (
        f"<attributes><divisions>2</divisions><key><fifths>{fifths}</fifths><mode>{mode}</mode></key>"
        f"<time><beats>{beats}</beats><beat-type>{unit}</beat-type></time>"
        f"<transpose><chromatic>{transpose}</chromatic></transpose></attributes>"
    )


def ending(number):
    return f'<barline location="left"><ending number="{number}" type="start"/></barline>'


def words(text):
    return f"<direction><direction-type><words>{text}</words></direction-type></direction>"


def musicxml(*parts, title="A song", prologue=""):
    listing = "".join(f'<score-part id="P{index}"><part-name/></score-part>' for index in range(len(parts)))
    music = "".join(
        f'<part id="P{index}">'
        + "".join(f'<measure number="{number}">{bar}</measure>' for number, bar in enumerate(bars, 1))
        + "</part>"
        for index, bars in enumerate(parts)
    )
    heading = f"<work><work-title>{title}</work-title></work><part-list>{listing}</part-list>"
    return f'<?xml version="1.0"?>{prologue}<score-partwise>{heading}{music}</score-partwise>'.encode()


# A waltz in F with an upbeat, two verses, and chords that no listener would guess.
WALTZ = musicxml(
    [
        opening(-1, "3/4") + note("C4", 2, "Oh"),
        OPEN + chord("F") + note("F4", 4, "morn-", "eve-") + note("A4", 2, "ing", "ning"),
        chord("Eb", "dominant-ninth") + note("Bb4", 6, "light", "star"),
        ending(1) + chord("C", "dominant", "<bass><bass-step>E</bass-step></bass>") + note("G4", 6, "and") + CLOSE,
        ending(2) + chord("F", "major-sixth") + note("F4", 6, "shine", more='<tie type="start"/>'),
        note("F4", 4, more='<tie type="stop"/>'),
    ],
    title="Morning &amp; &lt;Evening&gt;",
)
CHART = (
    "Title: Blues\nKey: Bb\nTempo: 140\n|: Bb7 | Eb7 | Bb7 | Fm7 Bb7 | Eb7 | % | Bb7 | G7b9 | Cm7 | F7 | Bb6 | % :|\n"
)
