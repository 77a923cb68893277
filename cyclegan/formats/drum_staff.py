"""Where each General MIDI drum stands on a five-line staff, and its notehead."""

_PLACES = {
    ("F4", "normal"): (36, 35),
    ("C5", "normal"): (38, 40),
    ("C5", "x"): (37,),
    ("B4", "x"): (39,),
    ("G5", "x"): (42,),
    ("G5", "circle-x"): (46,),
    ("D4", "x"): (44,),
    ("F5", "x"): (51, 59),
    ("F5", "diamond"): (53,),
    ("A5", "x"): (49, 57),
    ("B5", "x"): (55, 52),
    ("G4", "normal"): (41,),
    ("A4", "normal"): (43,),
    ("B4", "normal"): (45,),
    ("D5", "normal"): (47,),
    ("E5", "normal"): (48, 50),
    ("E5", "triangle"): (56,),
    ("D5", "triangle"): (54,),
    ("B5", "triangle"): (70, 69, 82),
    ("E5", "x"): (75, 76, 77),
    ("D5", "diamond"): (63, 60, 62, 65),
    ("B4", "diamond"): (64, 61, 66),
}
PLACE_OF_DRUM = {key: place for place, keys in _PLACES.items() for key in keys}
DRUM_AT = {place: keys[0] for place, keys in _PLACES.items()}
OTHER_PLACE = ("A4", "triangle")
SNARE, FEET = 38, (35, 36, 44)
