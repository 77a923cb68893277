"""Seeded damage to text, XML, JSON and bytes."""

import copy
import re
from xml.etree import ElementTree

NUMBERS = (0, 1, -1, 2, 3, 7, 12, 64, 99, 128, 256, 1000, 10**6, 2**31, 2**64, 10**400, 0.5, 1e-9, 1e308, -1e308)
WORDS = (
    *map(str, NUMBERS),
    *("", " ", "nan", "inf", "1e999", "9" * 5000, "3+2", "x", "yes", "no", "H", "CD", "٣", "²", "\u202e", "😀", "<b>"),
)
VALUES = (*NUMBERS, *WORDS, "\0", "\ud800", "../up", "x" * 2000, None, True, False, [], {}, [[]], [0, 0], {"a": 1})


def damaged_text(chance, text, pieces):
    """Some words of it are replaced, dropped or doubled."""
    words = re.findall(r"\w+|\W", text)
    for _ in range(chance.randint(1, 3)):
        at, other = chance.randrange(len(words) + 1), chance.randrange(len(words) + 1)
        new = chance.choice(([], words[other : other + 8], [chance.choice(WORDS)], *[[chance.choice(pieces)]] * 3))
        words[at : at + chance.choice((0, 1, 1, 4))] = new
    return "".join(words)


def damaged_xml(chance, data, pieces):
    root = ElementTree.fromstring(data)
    for _ in range(chance.randint(1, 3)):
        parent = chance.choice([one for one in root.iter() if len(one)])
        element = chance.choice([one for one in root.iter() if not len(one)])
        match chance.randrange(6):
            case 0:
                parent.remove(chance.choice(parent))
            case 1:
                parent.insert(chance.randrange(len(parent)), copy.deepcopy(chance.choice(parent)))
            case 2 if attributed := [one for one in root.iter() if one.attrib]:
                one = chance.choice(attributed)
                one.set(chance.choice(one.keys()), chance.choice(WORDS))
            case 3 if measures := root.findall(".//measure"):
                measure = chance.choice(measures)
                measure.insert(chance.randint(0, len(measure)), ElementTree.fromstring(chance.choice(pieces)))
            case _:
                element.text = chance.choice(WORDS)
    return ElementTree.tostring(root)


def places(value):
    """Each list or mapping inside it, with each of its keys."""
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


def damaged_json(chance, value):
    value = copy.deepcopy(value)
    for _ in range(chance.choice((1, 1, 2))):
        if inside := list(places(value)):
            (holder, key), (other, other_key) = chance.choice(inside), chance.choice(inside)
            alike = [one for one in VALUES if type(one) is type(holder[key])] or VALUES
            new = chance.choice((other[other_key], chance.choice(VALUES), *[chance.choice(alike)] * 3))
            holder[key] = copy.deepcopy(new)
            if chance.random() < 0.1:
                del holder[key]
    return value


def damaged_bytes(chance, data):
    """Mostly near its ends, where a zip has its headers."""
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        at = chance.choice((chance.randrange(len(data)), chance.randrange(60), len(data) - chance.randint(1, 250)))
        data[at : at + chance.choice((1, 1, 1, 4))] = [chance.choice((0, 255, chance.randrange(256)))]
    return bytes(data)
