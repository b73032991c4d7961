"""The shell with which a host check asks for evidence. Paths are the host's own: `root` is added for them.

A probe is plain POSIX shell, so a check may also write its own around the functions of script.py.
"""

from __future__ import annotations

import shlex


def read(path: str) -> str:
    """For `Host.file` and `Host.state`."""
    return f"ug_read {shlex.quote(path)}"


def stat(path: str) -> str:
    """For `Host.state`."""
    return f"ug_stat {shlex.quote(path)}"


def read_matching(folder: str, pattern: str) -> str:
    """For `Host.children`. The pattern is a glob, and never the user's text."""
    return f"ug_each ug_read {shlex.quote(folder)} {shlex.quote(pattern)}"


def stat_matching(folder: str, pattern: str = "*") -> str:
    return f"ug_each ug_stat {shlex.quote(folder)} {shlex.quote(pattern)}"


def run(name: str, tool: str, command: str, seconds: int) -> str:
    """For `Host.output`: a command that needs a running host. It runs beside the others, under a time limit."""
    return f"ug_run {shlex.quote(name)} {shlex.quote(tool)} {int(seconds)} {shlex.quote(command)}"


def run_on_files(name: str, tool: str, command: str, seconds: int) -> str:
    """Like `run`, for a command that only reads files, which it finds under "$R"."""
    return f"ug_start {shlex.quote(name)} {shlex.quote(tool)} {int(seconds)} {shlex.quote(command)}"
