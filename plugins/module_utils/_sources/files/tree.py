"""The files of a source, whether in a folder or in an archive. Paths are relative, and folders end in a slash."""

from __future__ import annotations

import contextlib
import fnmatch
import gzip
import io
import json
import os
import re
import stat
import zlib
from collections.abc import Iterator
from typing import IO

from ..._formats.documents import decode_text
from ..._model.errors import Unreadable

GIB = 1 << 30
MAX_UNPACKED_BYTES = 32 * GIB
MAX_MEMBERS = 500_000
# A file of objects is parsed in memory. Logs are streamed, and have no limit of their own.
MAX_FILE_BYTES = GIB
MAX_LINE_BYTES = 16_384
LOG_TAIL_BYTES = 65_536
NOT_A_FILE = "it is a link or a device, and those are not followed"


class Tree:
    def __init__(self, name: str) -> None:
        self.name = name

    def children(self, folder: str) -> list[str]:
        """The sorted names in a folder; none if there is no such folder. The root is the empty path."""
        raise NotImplementedError

    def raw(self, path: str) -> IO[bytes]:
        raise NotImplementedError

    def close(self) -> None:
        pass

    def label(self, path: str) -> str:
        """How messages name a file."""
        return f"{path} in {self.name}"

    def unreadable(self, path: str, reason: str) -> Unreadable:
        remedy = "Check the file and its permissions, or collect it again."
        return Unreadable(f"{self.label(path)} cannot be read: {reason}.", remedy)

    @contextlib.contextmanager
    def open(self, path: str) -> Iterator[IO[bytes]]:
        try:
            with self.raw(path) as stream:
                yield stream
        except (OSError, EOFError, zlib.error) as error:
            raise self.unreadable(path, getattr(error, "strerror", None) or "it is damaged or cut short") from None

    def glob(self, pattern: str, root: str = "") -> list[str]:
        """`*` stays within a name, `**` crosses folders, and a final slash asks for folders only."""
        found = [root]
        for part in pattern.strip("/").split("/"):
            folders = [path for path in found if is_folder(path)]
            if part == "**":
                found = [below for folder in folders for below in self._folders_from(folder)]
            elif any(sign in part for sign in "*?["):
                found = [f + n for f in folders for n in self.children(f) if fnmatch.fnmatchcase(n.rstrip("/"), part)]
            else:
                found = [f + name for f in folders for name in (part, part + "/") if name in self.children(f)]
        return [path for path in found if is_folder(path) or not pattern.endswith("/")]

    def files(self, pattern: str, root: str = "") -> list[str]:
        return [path for path in self.glob(pattern, root) if not is_folder(path)]

    def head(self, path: str, size: int) -> bytes:
        with self.open(path) as stream:
            return stream.read(size)

    def head_text(self, path: str, size: int) -> str:
        head = self.head(path, size)
        return head.decode(json.detect_encoding(head), "replace")

    def text(self, path: str) -> str:
        with self.open(path) as stream:
            size = stream.seek(0, io.SEEK_END)
            if size > MAX_FILE_BYTES:
                raise self.unreadable(path, f"it is larger than the limit of {MAX_FILE_BYTES / GIB:g} GiB for one file")
            stream.seek(0)
            text = decode_text(stream.read(size), self.label(path))
        # A terminal within a terminal doubles the carriage return.
        return re.sub(r"\r\r?\n?", "\n", text)

    def tail(self, folder: str, name: str) -> str | None:
        """The last whole lines of a log, if it is there."""
        if name not in self.children(folder):
            return None
        with self.open(folder + name) as stream:
            start = stream.seek(max(0, stream.seek(0, io.SEEK_END) - LOG_TAIL_BYTES))
            text = stream.read(LOG_TAIL_BYTES).decode(errors="replace")
        return (text.partition("\n")[2] or text) if start else text

    def lines(self, path: str) -> Iterator[str]:
        """Lines without their ends, each cut at MAX_LINE_BYTES. A .gz file is unpacked on the way."""
        with self.open(path) as stream:
            read = gzip.GzipFile(fileobj=stream).read if path.endswith(".gz") else stream.read
            unfinished, size = b"", 0
            while block := read(1 << 18):
                if (size := size + len(block)) > MAX_UNPACKED_BYTES:
                    raise self.unreadable(path, f"it is larger than the limit of {MAX_UNPACKED_BYTES / GIB:g} GiB")
                *whole, unfinished = (unfinished + block).split(b"\n")
                unfinished = unfinished[:MAX_LINE_BYTES]
                for line in whole:
                    yield line[:MAX_LINE_BYTES].decode(errors="replace").rstrip("\r")
            if unfinished:
                yield unfinished.decode(errors="replace").rstrip("\r")

    def _folders_from(self, top: str) -> list[str]:
        folders, count = [top], 0
        for folder in folders:
            names = self.children(folder)
            if (count := count + len(names)) > MAX_MEMBERS:
                raise too_many_members(self.name)
            folders += [folder + name for name in names if name.endswith("/")]
        return folders


class Folder(Tree):
    """Listed only as far as it is asked about."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._listings: dict[str, list[str]] = {}

    def children(self, folder: str) -> list[str]:
        if folder not in self._listings:
            parent, slash, name = folder[:-1].rpartition("/")
            # Descending by listings is what keeps a path from passing through a link or leaving the folder.
            exists = not folder or name + "/" in self.children(parent + slash)
            self._listings[folder] = self._list(folder) if exists else []
        return self._listings[folder]

    def raw(self, path: str) -> IO[bytes]:
        parent, slash, name = path.rpartition("/")
        if name not in self.children(parent + slash):
            raise self.unreadable(path, "there is no such file")
        location = os.path.join(self.name, path)
        if not stat.S_ISREG(os.lstat(location).st_mode):
            raise self.unreadable(path, NOT_A_FILE)
        return open(location, "rb")

    def _list(self, folder: str) -> list[str]:
        try:
            with os.scandir(os.path.join(self.name, folder)) as entries:
                return sorted(e.name + "/" * e.is_dir(follow_symlinks=False) for e in entries if not is_litter(e.name))
        except OSError as error:
            raise self.unreadable(folder or "./", error.strerror or "it cannot be listed") from None


class OneFile(Tree):
    def children(self, folder: str) -> list[str]:
        return [] if folder else [os.path.basename(self.name)]

    def raw(self, path: str) -> IO[bytes]:
        return open(self.name, "rb")

    def label(self, path: str) -> str:
        return self.name


def is_folder(path: str) -> bool:
    return not path or path.endswith("/")


def base_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def is_litter(name: str) -> bool:
    """What desktops, editors and version control leave beside files."""
    return name.startswith("._") or name.endswith((".swp", "~")) or name in ("__MACOSX", ".DS_Store", ".git")


def too_many_members(name: str) -> Unreadable:
    return Unreadable(f"{name} holds more than the limit of {MAX_MEMBERS:,} files.", "Give just the capture as source.")
