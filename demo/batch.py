"""Several songs in, one zip out."""

import json
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

from cyclegan.errors import CycleganError
from cyclegan.files import unused_path
from cyclegan.take import Transfer

from .scratch import output_folder

MOST_SONGS = 200


def transfer_all(
    files: Sequence[Path], transfer_one: Callable[[Path], Transfer]
) -> tuple[Path, list[list[str]], Transfer | None]:
    """The zip, a row per file for the page, and the first result. One bad file does not stop the rest."""
    if len(files) > MOST_SONGS:
        raise CycleganError(f"The page takes up to {MOST_SONGS} songs at once; the command line takes any number.")
    folder, report, rows, first = output_folder(), [], [], None
    path = folder / "transferred.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            try:
                result = transfer_one(file)
            except CycleganError as error:
                report.append({"file": file.name, "error": str(error)})
                rows.append([file.name, str(error)])
                continue
            first = first or result
            result.save(out := unused_path(folder, result.stem, ".mid"))
            archive.write(out, out.name)
            report.append(result.report() | {"output": out.name})
            rows.append([file.name, result.summary])
        archive.writestr("report.json", json.dumps(report, indent=1, ensure_ascii=False))
    return path, rows, first
