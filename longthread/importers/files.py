"""Opens a history file, or the history files inside a zip."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from longthread.errors import InputError
from longthread.importers.conversations import Skipped
from longthread.importers.json_stream import Record, read_records

MAX_UNPACKED_BYTES = 20 * 2**30
_VENDOR_HISTORY = re.compile(r"conversations([-_ ]?\d+)?\.json", re.IGNORECASE)


def file_records(path: Path, skipped: Skipped) -> Iterator[Record]:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a pipe. Name a zip, JSON or JSON Lines file.")
        with path.open("rb") as file:
            if file.peek(2).startswith(b"PK"):
                yield from _zip_records(file, path, skipped)
            else:
                yield from _text_records(file, str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(
            f"Cannot unpack {path}: {error}. Download it again, or unzip it and name the JSON file."
        ) from None


def _zip_records(file: IO[bytes], path: Path, skipped: Skipped) -> Iterator[Record]:
    with zipfile.ZipFile(file) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        histories = _histories(members)
        if not histories:
            raise InputError(f"{path} holds no JSON file. If it holds other zips, unzip it and name those.")
        if sum(member.file_size for member in histories) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path} unpacks to over {MAX_UNPACKED_BYTES >> 30} GB. Import it in parts.")
        for member in members:
            name = f"{path}:{member.filename}"
            if member not in histories:
                skipped.add("other files in the zip", name)
            elif member.flag_bits & 1:
                raise InputError(f"{name} is encrypted. Unzip it and name the JSON file.")
            else:
                with archive.open(member) as packed:
                    yield from _text_records(packed, name)


def _histories(members: list[zipfile.ZipInfo]) -> set[zipfile.ZipInfo]:
    """A vendor's zip also holds account data and uploads as JSON; only its conversations count."""
    names = {member: PurePosixPath(member.filename).name.lower() for member in members}
    return {member for member, name in names.items() if _VENDOR_HISTORY.fullmatch(name)} or {
        member
        for member, name in names.items()
        if name.endswith((".json", ".jsonl", ".ndjson")) and not name.startswith(".")
    }


def _text_records(file: IO[bytes], name: str) -> Iterator[Record]:
    encoding = json.detect_encoding(file.read(4))  # as `json.load` does
    file.seek(0)
    try:
        with io.TextIOWrapper(file, encoding=encoding) as text:
            yield from read_records(text, name)
    except UnicodeDecodeError as error:
        near = error.object[max(0, error.start - 20) : error.end + 20].decode(errors="replace")
        raise InputError(f"{name} is not UTF-8, near {near!r}. Save it as UTF-8.") from None
