"""After an upgrade: compare an environment with what is known of the old one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from ...._formats.fingerprints import changed_keys
from ...._formats.no_proxy import is_no_proxy, keeps
from ...api import FAIL, WARN, Code, Events, Finding, Fix, Gap, Json, Place, Ref, Run, Status, by_hand, command, listed
from ...api import shell
from .codes import CREDENTIALS_ADDED, CREDENTIALS_DIFFER, CREDENTIALS_MISSING, NO_PROXY_CHANGED, SETTINGS_DIFFER
from .environment import EnvFile, is_compared, is_vital, named, split_vital


@dataclass(frozen=True)
class Reference:
    """One witness of the old values: a file that survived, or the baseline's hashes."""

    name: str
    keys: Sequence[str]
    # The keys for which these variables do not hold the old value.
    changed: Callable[[Mapping[str, str]], Sequence[str]]
    file: EnvFile | None = None
    # The lists of which it cannot tell a gain from a loss.
    whole_only: Sequence[str] = ()


@dataclass(frozen=True)
class Current:
    """The environment that is in use now."""

    subject: Ref
    path: str
    variables: Mapping[str, str]
    # Who suffers from a wrong value.
    users: str
    fix: Callable[[Sequence[str]], Fix]
    computed: Sequence[str] = ()


def file_reference(file: EnvFile) -> Reference:
    def changed(variables: Mapping[str, str]) -> list[str]:
        return [key for key, value in file.variables.items() if not keeps(key, value, variables.get(key))]

    return Reference(file.path, list(file.variables), changed, file)


def baseline_reference(record: Json, run: Run) -> Reference:
    keys = [key for key in record["each"] if is_compared(key, run)]

    def changed(variables: Mapping[str, str]) -> list[str]:
        return [key for key in changed_keys(record, variables) if key in keys]

    return Reference("the baseline", keys, changed, whole_only=record.get("whole_only", ()))


def witnesses(references: Sequence[Reference]) -> dict[str, Reference]:
    """For each key, the first reference that has it. A hash of a whole list gives way to a file that matches it."""
    witness = {key: reference for reference in reversed(references) for key in reference.keys}
    for key, first in witness.items():
        if key in first.whole_only:
            same = (other for other in references if other.file and key not in first.changed(other.file.variables))
            witness[key] = next(same, first)
    return witness


def differences(current: Current, references: Sequence[Reference], whole: bool) -> Events:
    """`whole` says that the references hold every key that there was."""
    witness = witnesses(references)
    changed = [key for source in references for key in source.changed(current.variables) if witness[key] is source]
    if unsure := [key for key in changed if key in current.computed and not _was_literal(key, references)]:
        yield Gap(
            f"{current.path} has bash work out {named(unsure)}, and it is never executed here.",
            "Put the value in single quotes if it is meant literally. Otherwise compare it by hand.",
        )
    vague = [key for key in changed if key in witness[key].whole_only and key in current.variables]
    vital, others = split_vital(set(changed) - {*unsure, *vague})
    missing = [key for key in vital if key not in current.variables and key not in current.computed]
    harm = f"{current.users} will be refused by the cloud provider or the proxy, or will not reach them."
    found = partial(Finding, subject=current.subject)

    def finding(code: Code, status: Status, keys: list[str], message: str) -> Finding:
        old = listed(witness[key].name for key in keys if key in witness)
        details = {"variables": keys, "count": len(keys), "compared_with": old}
        text = message.replace("{keys}", named(keys)).replace("{old}", old)
        return found(code, status=status, message=f"{current.path} {text}", fix=current.fix(keys), details=details)

    if missing:
        yield finding(CREDENTIALS_MISSING, FAIL, missing, "lacks {keys}, which {old} has. " + harm)
    if differing := [key for key in vital if key not in missing]:
        text = "has another value for {keys} than {old}. " + harm
        if all(map(is_no_proxy, differing)):
            text = f"has lost an entry of {{keys}} that {{old}} has. {current.users} will ask the proxy for that host."
        yield finding(CREDENTIALS_DIFFER, FAIL, differing, text)
    if vague:
        message = (
            f"{current.path} has another set of hosts in {named(vague)} than before. The upgrader adds some, and a "
            "baseline of release 1.0.0 cannot tell whether one was also lost."
        )
        look = command("grep", "-i", "^no_proxy=", current.path)
        fix = shell(look, on=Place.HOST, purpose="See that every host that must bypass the proxy is still listed.")
        yield found(NO_PROXY_CHANGED, status=WARN, message=message, fix=fix, details={"variables": vague})
    if others:
        yield finding(SETTINGS_DIFFER, WARN, others, "has lost the value that {old} has for {keys}.")
    added = sorted(key for key in current.variables if is_vital(key) and key not in witness and not is_no_proxy(key))
    if whole and added:
        message = f"{current.path} now sets {named(added)}, which was not set before the upgrade."
        fix = by_hand(
            "Delete those lines if they are not wanted: they override an instance role or a direct connection."
        )
        yield found(CREDENTIALS_ADDED, status=WARN, message=message, fix=fix, details={"variables": added})


def _was_literal(key: str, references: Sequence[Reference]) -> bool:
    """Whether an old file holds, as plain text, a sign that bash now expands."""
    old_values = [reference.file.variables.get(key, "") for reference in references if reference.file]
    return any(sign in value for value in old_values for sign in "$`~")
