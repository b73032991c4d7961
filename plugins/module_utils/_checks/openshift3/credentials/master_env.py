"""Whether the control-plane pods can read master.env, and how to put values back into it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from ...._evidence.installers.openshift import RESTART_MASTER, edit_by_hand
from ...._formats.env_bash import Sourced, read_bash
from ...api import FAIL, Events, Finding, Fix, Gap, Host, Place, Run, back_up, by_hand, command, put_back, shell, verify
from ...api import way_back
from .codes import CARRIAGE_RETURN, MASTER_ENV_ABORTS
from .environment import EnvFile, comparable, is_compared


@dataclass(frozen=True)
class MasterEnv:
    path: str
    text: str
    # Read without its carriage returns, so that they are one finding, and not one more for each value.
    sourced: Sourced
    variables: Mapping[str, str]
    # The keys whose values only running the file would show.
    computed: Sequence[str]


def read_master_env(host: Host, run: Run) -> MasterEnv | None:
    path = run.options["master_env"]
    text = host.text(path)
    if text is None:
        return None
    sourced = read_bash(re.sub(r"\r$", "", text, flags=re.MULTILINE))
    computed = [key for key, value in sourced.variables.items() if value is None and is_compared(key, run)]
    return MasterEnv(path, text, sourced, comparable(sourced.variables, run), computed)


def syntax_faults(host: Host, env: MasterEnv) -> Events:
    finding = partial(Finding, status=FAIL, subject=host.subject(env.path))
    if "\r" in env.text and read_bash(env.text) != env.sourced:
        message = (
            f"{env.path} has Windows line endings. Bash keeps the carriage return as part of each value and stops at "
            "a blank line, so the API and controllers pods get wrong values or do not start."
        )
        fix = _then_restart(env.path, command("sed", "-i", r"s/\r$//", env.path))
        yield finding(CARRIAGE_RETURN, message=message, fix=fix)
    stop = env.sourced.stop
    if stop and stop.fatal:
        message = (
            f"Bash cannot read line {stop.line} of {env.path}: {stop.reason}. "
            "The API and controllers pods source this file when they start, and die or lose the value."
        )
        yield finding(MASTER_ENV_ABORTS, message=message, fix=_mend_syntax(env, stop.line), details={"line": stop.line})
    elif stop:
        yield Gap(
            f"{env.path} was not read from line {stop.line} on: {stop.reason}, and it is never executed here.",
            "Keep only KEY=value lines in the file, or compare its values by hand.",
        )


def drop_bom_command(path: str) -> str:
    return command("sed", "-i", r"1s/^\xef\xbb\xbf//", path)


def copy_lines(env: MasterEnv, source: EnvFile, keys: Sequence[str], run: Run) -> Fix:
    """Commands that copy the keys' lines and show no value. Empty where bash would not read them as systemd did."""
    pattern = f"^({'|'.join(keys)})="
    kept = [line for line in env.text.split("\n") if not re.match(pattern, line)]
    copied = [line for line in source.text.split("\n") if re.match(pattern, line)]
    result = read_bash("\n".join([*kept, *copied, ""]))
    wanted = {**env.variables, **{key: source.variables[key] for key in keys}}
    if result.stop or comparable(result.variables, run) != wanted:
        return Fix()
    delete = command("sed", "-i", "-E", f"/{pattern}/d", env.path)
    append = f"{{ echo; {command('grep', '-E', pattern, source.path)}; }} >> {command(env.path)}"
    return _then_restart(env.path, delete, append)


def _then_restart(path: str, *edits: str) -> Fix:
    edit = shell(" && ".join([back_up(path), *edits, RESTART_MASTER]), on=Place.HOST)
    pods = shell("oc get pods -n kube-system -l openshift.io/control-plane=true")
    return edit + verify(pods) + way_back(shell(f"{put_back(path)} && {RESTART_MASTER}", on=Place.HOST))


def _mend_syntax(env: MasterEnv, line: int) -> Fix:
    if env.text.startswith("\ufeff"):
        return _then_restart(env.path, drop_bom_command(env.path))
    if "\0" in env.text:
        return by_hand(f"Save {env.path} as plain UTF-8 text, then run {RESTART_MASTER}.")
    return edit_by_hand(env.path, f"write line {line} as KEY='value', or start it with a # if it is a comment.")
