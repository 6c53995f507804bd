"""Long material that is attached to every turn."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from longthread.errors import ConfigError

MAX_PINNED_BYTES = 4_000_000
"""About a million tokens: the most that Gemini reads."""

PinnedSpec = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


class Pinned:
    """Files, read again when they change, or text given directly."""

    def __init__(self, spec: PinnedSpec | None) -> None:
        parts = [spec] if isinstance(spec, str | os.PathLike) else spec or []
        self._parts = [
            Path(part).expanduser().absolute() if _is_path(part) else str(part) for part in parts if part
        ]
        if len(self.text().encode()) > MAX_PINNED_BYTES:
            raise ConfigError(f"The pinned material is over {MAX_PINNED_BYTES:,} bytes in all. Pin less.")

    def text(self) -> str:
        return "\n\n".join(_read(part) if isinstance(part, Path) else part for part in self._parts)


def _is_path(part: str | os.PathLike[str]) -> bool:
    # One word is a file name even if there is no such file: pinning a mistyped name would hide the mistake.
    return not isinstance(part, str) or len(part.split()) == 1 or os.path.isfile(part)  # noqa: PTH113


def _read(path: Path) -> str:
    try:
        status = path.stat()
        if status.st_size > MAX_PINNED_BYTES:
            raise ConfigError(f"{path} is over {MAX_PINNED_BYTES:,} bytes. Pin a part of it.")
        text = _contents(path, status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise ConfigError(
            f"Cannot read the pinned file {path} ({error.strerror}). Check its path."
        ) from error
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as plain text in UTF-8 and pin it again.")
    return f"# {path.name}\n\n{text.strip()}"


@lru_cache(maxsize=32)
def _contents(path: Path, modified: int, size: int) -> str:
    return path.read_text(encoding="utf-8-sig")
