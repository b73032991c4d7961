"""The lines of a saved output of any size, without what a terminal, a logger or a CI system put around them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import BinaryIO

# Of a longer line, this much of each end is kept.
LINE_END = 2**18

_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_PREFIX = re.compile(
    # Ansible's log_path. Releases before 2.9 have no n=, and those before 2.18 no level.
    r"(?P<time>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d),\d+ p=(?P<process>\d+) u=\S* (?:n=\S+ )?[A-Z]*\| {1,2}"
    # The timestamps of CI systems.
    r"|\[?\d{4}-\d\d-\d\dT[\d:.]+Z\]? |(?:\d\d:\d\d:\d\d )+ ?"
)


def read_lines(stream: BinaryIO) -> Iterator[tuple[str, str, str]]:
    """Each line, with the id of its process and its local time where Ansible's logger gives them."""
    while raw := stream.readline(LINE_END):
        if len(raw) == LINE_END and not raw.endswith(b"\n"):
            raw += _end_of_line(stream)
        text = raw.decode(errors="replace").rstrip("\r\n")
        if "\x1b" in text:
            text = _COLOUR.sub("", text)
        if prefix := _PREFIX.match(text):
            yield text[prefix.end() :], prefix["process"] or "", prefix["time"] or ""
        else:
            yield text, "", ""


def _end_of_line(stream: BinaryIO) -> bytes:
    end, is_cut = b"", False
    while not end.endswith(b"\n") and (more := stream.readline(LINE_END)):
        is_cut = is_cut or len(end) + len(more) > LINE_END
        end = (end + more)[-LINE_END:]
    # It resumes at a line break within the text, since the cut may have parted a credential from its name.
    return b" ...\\n" + end.partition(b"\\n")[2] if is_cut else end
