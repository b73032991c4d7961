"""One start of one program, and what came of it."""

from __future__ import annotations

import enum
import json
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace

from ...module_utils._formats.arguments import Flag


@dataclass(frozen=True)
class File:
    # None for a file that is known to be missing.
    text: str | None
    # Where it is to be mended: a path on the host, or a ConfigMap.
    place: str


@dataclass(frozen=True)
class Trial:
    """What the program is given. A flag's `source` is its place, if that is not `origin`."""

    program: str
    flags: tuple[Flag, ...] = ()
    # By the path that the program sees. A file that a flag names, and that is not here, gets a stand-in.
    files: Mapping[str, File] = field(default_factory=dict)
    _: KW_ONLY
    # The place that is at fault if no other is.
    origin: str
    host: str | None = None

    @property
    def text(self) -> str:
        """All that it gives the program. Trials with the same text are run once."""
        files = sorted((path, file.text) for path, file in self.files.items())
        return json.dumps([self.program, [(flag.name, flag.value) for flag in self.flags], files])

    @property
    def other_places(self) -> list[str]:
        places = [*(file.place for file in reversed([*self.files.values()])), *(flag.source for flag in self.flags)]
        return [place for place in dict.fromkeys(places) if place not in ("", self.origin)]

    def without(self, place: str) -> Trial:
        """The flags that lead to the kubelet's files stay, so that the files are still read."""
        flags = tuple(flag for flag in self.flags if flag.source != place or flag.name in ("--config", "--config-dir"))
        return replace(
            self, flags=flags, files={path: file for path, file in self.files.items() if file.place != place}
        )


class Verdict(str, enum.Enum):
    ACCEPTED = "accepted"
    REFUSED = "refused"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Answer:
    verdict: Verdict
    # The program's own words, or why there are none.
    quote: str = ""
    # The files that kubeadm wrote, by their paths.
    written: Mapping[str, str] = field(default_factory=dict)
