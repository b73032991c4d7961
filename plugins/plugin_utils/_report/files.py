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
    with contextlib.ExitStack() as stack:
        for path, text in contents.items():
            target = Path(os.path.realpath(path))
            target.parent.mkdir(parents=True, exist_ok=True)
            _remove_abandoned_drafts(target)
            draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
            descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
            file = stack.enter_context(open(descriptor, "w", encoding="utf-8", errors="replace"))
            stack.callback(draft.unlink, missing_ok=True)
            # Where the file system has no locks, no draft can be taken for abandoned either.
            with contextlib.suppress(OSError):
                fcntl.flock(file, fcntl.LOCK_EX)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
            drafts[draft] = target
        for draft, target in drafts.items():
            os.replace(draft, target)


def _remove_abandoned_drafts(target: Path) -> None:
    """Those beside it that a killed run has left. A run that lives holds the lock of its drafts."""
    for draft in target.parent.glob(f".*.{'[0-9a-f]' * 8}.tmp"):
        name = draft.name[1:].rsplit(".", 2)[0]
        if name == target.name or name.rpartition(".")[2] in _EXTENSIONS:
            with contextlib.suppress(OSError), open(draft, "r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                draft.unlink()


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """The lock is a file of its own, since `path` is replaced while it is held."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path.with_name(f".{path.name}.lock"), "a", encoding="utf-8") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
