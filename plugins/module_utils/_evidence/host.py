"""A host as a check sees it: the answers to the probes that the check declared."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._model.errors import NotCarried, Unreadable
from .._model.refs import Ref
from .._model.versions import Version
from .checkout import Checkout
from .installers.others import Unknown
from .installers.profile import Installer
from .script import MAX_FILE_BYTES, Answer

FILE, EMPTY, DIRECTORY, OTHER, ABSENT, DENIED = "file", "empty", "directory", "other", "absent", "denied"
BECOME = "Run with --become, or set ansible_become=true for this host."
# What `timeout` exits with: after TERM, after KILL, and after BusyBox's TERM.
_TIMED_OUT = (124, 137, 143)


def require_small(path: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Unreadable(
            f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB for a host's file.",
            "No such configuration file is that large: look at what was written to it.",
        )


def hung(what: str) -> Unreadable:
    return Unreadable(
        f"Reading {what} did not end within the host's time limit.",
        "Look on the host for a dead mount, for a pipe in a file's place, and in ps ax for processes in the state D.",
    )


@dataclass(frozen=True)
class Output:
    status: int
    # Standard output and standard error together.
    text: str


@dataclass(frozen=True)
class Inventory:
    """What Ansible knows of the host. The functions are cheap until called."""

    groups: Sequence[str] = ()
    # One of this host's variables, or None.
    variable: Callable[[str], Any] = lambda name: None
    # The inventory hosts whose groups give them a role, each with its address.
    members: Callable[[str], Mapping[str, str]] = lambda role: {}
    # The names of this host's variables, also of those whose value cannot be worked out.
    names: Callable[[], Collection[str]] = tuple
    # The Kubespray in this folder or, given none, the one that holds the inventory.
    checkout: Callable[[str], Checkout | None] = lambda folder: None


@dataclass
class Host:
    name: str
    answer: Answer
    root: str = "/"
    inventory: Inventory = field(default_factory=Inventory)
    # The controller's clock, in seconds since the epoch, when the command left and when its answer came.
    asked_at: float = 0
    answered_at: float = 0
    # Filled in by host_identity.py. A host with none of a cluster's files has no platform.
    platform: str | None = None
    roles: frozenset[str] = frozenset()
    version: Version | None = None
    hostname: str = ""
    installer: Installer = field(default_factory=Unknown)

    @property
    def running(self) -> bool:
        """False under `root`, where there are only files."""
        return not self.root.strip("/")

    def subject(self, what: str) -> Ref:
        return Ref.on_host(self.name, what)

    def raw_state(self, path: str) -> str | None:
        """Like `state`, but it never raises: `denied`, or None for a path that no probe reported."""
        return self.answer.values.get(("state", path))

    def state(self, path: str) -> str:
        """file, empty, directory, other or absent."""
        if self.answer.unanswered and self.raw_state(path) is None:
            raise hung(path)
        state = self.answer.values["state", path]
        if state == DENIED:
            raise self._denied(path)
        return state

    def exists(self, path: str) -> bool:
        return self.state(path) != ABSENT

    def file(self, path: str) -> bytes | None:
        """The content, or None where there is no regular file."""
        state = self.state(path)
        if state != FILE:
            return b"" if state == EMPTY else None
        content = self.answer.data.get(("file", path), b"")
        require_small(path, len(content))
        if self.answer.values["read", path] != "0" or not content:
            raise self._denied(path)
        return content

    def text(self, path: str) -> str | None:
        content = self.file(path)
        return None if content is None else content.decode("utf-8", "surrogateescape")

    def children(self, folder: str) -> list[str]:
        """The paths below a folder that any probe found to exist."""
        if self.state(folder) == DIRECTORY and ("listed", folder) in self.answer.values:
            raise self._denied(folder)
        return sorted(
            path
            for (what, path), state in self.answer.values.items()
            if what == "state" and path.startswith(folder + "/") and state != ABSENT
        )

    def commands(self, prefix: str) -> list[str]:
        """The names of commands that a probe started by itself, such as one for each address in a file."""
        started = ("limit", "missing", "offline")
        return sorted({name for what, name in self.answer.values if what in started and name.startswith(prefix)})

    def sent(self, prefix: str) -> dict[str, str]:
        """What probes sent with `ug_send output`, by the rest of its name."""
        return {
            name.removeprefix(prefix): data.decode("utf-8", "replace")
            for (what, name), data in self.answer.data.items()
            if what == "output" and name.startswith(prefix)
        }

    def said(self, what: str) -> dict[str, str]:
        """The values that probes gave with `ug_say`, by name."""
        return {name: value for (kind, name), value in self.answer.values.items() if kind == what}

    def require_access(self, tag: str) -> None:
        """Raise if `ug_open` was refused a file under this tag."""
        for path in self.said(f"denied:{tag}"):
            raise self._denied(path)

    def require_running(self) -> None:
        if not self.running:
            raise NotCarried(f"This needs a running host, and only the files under {self.root} were read.")

    def output(self, name: str) -> Output:
        values = self.answer.values
        if ("offline", name) in values:
            self.require_running()
        if tool := values.get(("missing", name)):
            raise NotCarried(f"The host has no {tool} command.", f"Install {tool} on the host, or check this by hand.")
        # A command that is stuck in the kernel never exits.
        status = int(values.get(("exit", name), _TIMED_OUT[0]))
        if status in _TIMED_OUT:
            raise Unreadable(
                f"The probe '{name}' gave no answer within its limit of {values['limit', name]} seconds.",
                "Find out on the host what hangs, or raise the check's time limit in check_options.",
                # The host may only be busy.
                transient=True,
            )
        return Output(status, self.answer.data.get(("output", name), b"").decode("utf-8", "replace"))

    def _denied(self, path: str) -> Unreadable:
        return Unreadable(f"{path} could not be read: permission denied.", BECOME)
