"""A project: a song with its corrections, settings and takes. docs/formats.md has its file."""

SUFFIX = ".cyclegan"


def is_project_name(name: str) -> bool:
    return name.casefold().endswith(SUFFIX)
