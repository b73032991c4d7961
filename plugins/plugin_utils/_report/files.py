"""Write files so that a reader, or a crash, sees the old ones or the new ones, whole."""

from __future__ import annotations

import contextlib
import fcntl
import os
import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path

from ...module_utils._formats.paths import as_path
from ...module_utils._run.options import REPORT_DIR

_EXTENSIONS = ("html", "json", "md", "xml")


def report_folder(given: object) -> Path:
    return as_path(given or REPORT_DIR)


def withdraw_report(folder: Path, name: str) -> list[str]:
    """Delete it in every format, and return the files. A link stays, since the next report is written through it."""
    deleted = []
    for extension in _EXTENSIONS:
        path = os.path.realpath(folder / f"{name}.{extension}")
        if not os.path.isfile(path):
            continue
        # Of a folder that cannot be written, the report itself tells.
        with contextlib.suppress(OSError):
            os.unlink(path)
            deleted.append(path)
    return deleted


def write_whole(contents: Mapping[Path, str], mode: int = 0o666) -> None:
    """All are written before any is renamed, so a full disk leaves the earlier set as it was."""
    drafts: dict[Path, Path] = {}
    try:
        for path, text in contents.items():
            target = Path(os.path.realpath(path))
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
            descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
            drafts[draft] = target
            with open(descriptor, "w", encoding="utf-8", errors="replace") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
        for draft, target in drafts.items():
            os.replace(draft, target)
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """The lock is a file of its own, since `path` is replaced while it is held."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path.with_name(f".{path.name}.lock"), "a", encoding="utf-8") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
