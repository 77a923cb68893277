"""A project's file: a zip of `project.json`, the song and the takes. It is read in place, and only as data."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from cyclegan.errors import CycleganError
from cyclegan.formats.archive import Member, visible_members
from cyclegan.project.project import Project

FORMAT = 1
MOST_BYTES, MOST_FACTS_BYTES, MOST_TAKES = 100_000_000, 20_000_000, 1000
FACTS, SONG, TAKE = "project.json", "song.mid", "takes/{}.mid"
LIMITS = f"project may hold up to {MOST_TAKES:,} takes and {MOST_BYTES // 10**6} MB"

_ADAPTER = TypeAdapter(Project)


def project_bytes(project: Project) -> bytes:
    """Not compressed, as it is written at every step. Whatever this gives, `read_project` takes."""
    facts = _ADAPTER.dump_python(project, mode="json", exclude={"midi": True, "takes": {"__all__": {"midi"}}})
    files = {FACTS: json.dumps({"format": FORMAT, **facts}).encode(), SONG: project.midi}
    files |= {TAKE.format(take.number): take.midi for take in project.takes}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    if buffer.tell() > MOST_BYTES or len(files[FACTS]) > MOST_FACTS_BYTES or len(project.takes) > MOST_TAKES:
        raise CycleganError(f"A {LIMITS}; delete some takes first.")
    return buffer.getvalue()


def read_project(path: Path) -> Project:
    with _opened(path) as (facts, members):
        if len({take["number"] for take in facts["takes"]}) < len(facts["takes"]):  # Each is read once.
            raise ValueError("two takes have one number")
        takes = [take | {"midi": members[TAKE.format(take["number"])].read(MOST_BYTES)} for take in facts["takes"]]
        return _ADAPTER.validate_python(facts | {"midi": members[SONG].read(), "takes": takes})


def read_heading(path: Path) -> tuple[str, int]:
    """The song's name and the number of takes, without reading them."""
    with _opened(path) as (facts, _):
        return str(facts["name"]), len(facts["takes"])


@contextmanager
def _opened(path: Path) -> Iterator[tuple[dict[str, Any], dict[str, Member]]]:
    damaged = CycleganError(f"{path.name}: this is not a project, or it is damaged.")
    too_large = CycleganError(f"{path.name}: a {LIMITS}.")
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        raise too_large
    try:
        members = {member.name: member for member in visible_members(path)}
    except CycleganError as error:
        raise (error if error.__cause__ else damaged) from None
    if len(members) > MOST_TAKES + 2 or sum(member.info.file_size for member in members.values()) > MOST_BYTES:
        raise too_large
    try:
        facts = json.loads(members[FACTS].read(MOST_FACTS_BYTES), parse_constant=int)  # which refuses NaN
        if (version := facts.pop("format")) == FORMAT:
            yield facts, members
            return
    except (CycleganError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise damaged from None
    raise CycleganError(f"{path.name}: the project has format {str(version)[:20]}, and this version reads {FORMAT}.")
