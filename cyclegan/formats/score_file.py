"""The XML of a MusicXML file, plain or zipped. It is only data: nothing that it refers to is opened."""

import io
import zipfile
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from cyclegan.errors import CycleganError
from cyclegan.formats.archive import Member, is_hidden
from cyclegan.formats.midi import MOST_BYTES
from cyclegan.formats.smf import ZIP_MAGIC

SUFFIXES = (".musicxml", ".mxl", ".xml")
ROOTS = ("score-partwise", "score-timewise")
CONTAINER, MEDIA_TYPE = "META-INF/container.xml", "application/vnd.recordare.musicxml"
HEAD_BYTES = 4096
FROM_MUSESCORE = "this is MuseScore's own format; export it as MusicXML with File > Export"


def looks_like_score(head: bytes) -> bool:
    """By a file's first bytes."""
    if head.startswith(ZIP_MAGIC):
        return any(name in head[:HEAD_BYTES] for name in (CONTAINER.encode(), b"mimetype", b".musicxml", b".xml"))
    return any(root.encode() in head[:HEAD_BYTES].replace(b"\0", b"") for root in ROOTS)  # UTF-16 has the zeros.


def score_root(data: bytes) -> Element:
    root = _parsed(_unzipped(data) if data.startswith(ZIP_MAGIC) else data)
    if root.tag not in ROOTS:
        raise CycleganError(FROM_MUSESCORE if root.tag == "museScore" else "this is XML, but not a MusicXML score")
    return root


def zipped(musicxml: bytes) -> bytes:
    """As an .mxl file."""
    listing = '<?xml version="1.0"?><container><rootfiles><rootfile full-path="score.xml"/></rootfiles></container>'
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("mimetype"), MEDIA_TYPE)
        archive.writestr(zipfile.ZipInfo(CONTAINER), listing, zipfile.ZIP_DEFLATED)
        archive.writestr(zipfile.ZipInfo("score.xml"), musicxml, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _unzipped(data: bytes) -> bytes:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise CycleganError("the file is damaged") from None
    members = {info.filename: Member(archive, info) for info in archive.infolist() if not is_hidden(info.filename)}
    names = [name for name in members if name.lower().endswith(SUFFIXES) and name != CONTAINER]
    if len(names) != 1 and CONTAINER in members:  # Only then, as many a listing is not well formed.
        names = [file.get("full-path", "") for file in _parsed(_unpacked(members[CONTAINER])).iter("rootfile")]
    for name in names:
        if name in members:
            return _unpacked(members[name])
    raise CycleganError("the archive holds no score")


def _unpacked(member: Member) -> bytes:
    try:
        if member.info.file_size <= MOST_BYTES and len(data := member.read()) <= MOST_BYTES:
            return data
    except CycleganError as error:
        raise CycleganError(f"the score is {error}") from None
    raise CycleganError(f"the score unpacks to more than {MOST_BYTES // 10**6} MB")


def _parsed(data: bytes) -> Element:
    """Expat opens nothing by itself, so the DTD that every score names is never fetched."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declaration  # Either lets a small file grow huge.
    try:
        parser.Parse(data.lstrip(), True)
    except expat.ExpatError as error:
        raise CycleganError(f"this is not MusicXML, or it is damaged at line {error.lineno}") from None
    except (ValueError, LookupError):
        raise CycleganError("the file's text encoding cannot be read; export it as UTF-8") from None
    return builder.close()


def _refuse_declaration(*_: object) -> NoReturn:
    raise CycleganError("the file declares XML entities or attributes of its own; export it again without them")
