"""Before the upgrade to 3.10: what it will do to a master's environment."""

from __future__ import annotations

from collections.abc import Mapping

from ...._formats.env_bash import read_bash
from ...._formats.env_converter import ConversionFails, NotAscii, convert
from ...._formats.no_proxy import keeps
from ...api import FAIL, WARN, Code, Events, Finding, Fix, Host, Place, Ref, Run, Status, back_up, by_hand, command
from ...api import shell
from .codes import CONVERSION_FAILS, FILES_DISAGREE, MASTER_ENV_EXISTS, ONLY_IN_CONTROLLERS, WILL_ABORT, WILL_BE_MANGLED
from .environment import EXPECTED_TO_DIFFER, EnvFile, SysconfigFiles, comparable, is_vital, named
from .master_env import MasterEnv, drop_bom_command

_REQUOTE = by_hand(
    "Write each value on one line that starts in column one, with no comment after it: "
    "in double quotes if it holds a blank, in single quotes if it holds any other sign that a shell acts on."
)


def forecast(host: Host, run: Run, files: SysconfigFiles, env: MasterEnv | None) -> Events:
    if env:
        yield _existing_master_env(host, env, files.master_variables)
        return
    api = files.api.variables if files.api else {}
    api_path = files.api.path if files.api else "the -api file"
    if files.controllers:
        yield from _lost_with_controllers(host, files.controllers, api, api_path)
    if files.api:
        yield from _conversion_faults(host, run, files.api)


def _existing_master_env(host: Host, env: MasterEnv, wanted: Mapping[str, str]) -> Finding:
    wrong = sorted(key for key, value in wanted.items() if not keeps(key, value, env.variables.get(key)))
    message = f"{env.path} already exists, so the upgrade will keep it and convert nothing."
    if env.sourced.stop:
        message += f" Bash may not get past its line {env.sourced.stop.line}: {env.sourced.stop.reason}."
    elif wrong:
        message += f" It lacks the present value of {named(wrong)}."
    else:
        message += " It holds the values that are in use now."
    status = FAIL if env.sourced.stop and env.sourced.stop.fatal else None
    fix = shell(command("mv", env.path, f"{env.path}.unused"), on=Place.HOST, purpose="Unless you wrote it on purpose:")
    return _about(wrong, MASTER_ENV_EXISTS, host.subject(env.path), message, fix, status)


def _lost_with_controllers(host: Host, controllers: EnvFile, api: Mapping[str, str], api_path: str) -> Events:
    subject = host.subject(controllers.path)
    fate = "The upgrade to 3.10 converts only the -api file, and deletes -controllers with no backup."
    if alone := sorted(key for key in controllers.variables if key not in api):
        message = f"{controllers.path} sets {named(alone)}, and {api_path} does not. {fate}"
        yield _about(alone, ONLY_IN_CONTROLLERS, subject, message, _copy(controllers, api_path, alone))
    if torn := sorted(
        key for key, value in controllers.variables.items() if not keeps(key, value, api.get(key, value))
    ):
        message = f"{controllers.path} and {api_path} disagree on {named(torn)}. {fate}"
        fix = by_hand("If it is the controllers that have the right values:") + _copy(controllers, api_path, torn)
        yield _about(torn, FILES_DISAGREE, subject, message, fix)


def _copy(source: EnvFile, api_path: str, keys: list[str]) -> Fix:
    if not api_path.startswith("/"):
        return shell(command("cp", "-p", source.path, source.path.replace("controllers", "api")), on=Place.HOST)
    # For systemd and for the converter alike, the last line for a key wins.
    lines = command("sed", "-n", "-E", rf"s/^\s*(({'|'.join(keys)})\s*=)/\1/p", source.path)
    return shell(f"{back_up(api_path)} && {{ echo; {lines}; }} >> {command(api_path)}", on=Place.HOST)


def _conversion_faults(host: Host, run: Run, api: EnvFile) -> Events:
    subject = host.subject(api.path)

    def fails(line: int, message: str, fix: Fix) -> Finding:
        return Finding(CONVERSION_FAILS, status=FAIL, subject=subject, message=message, fix=fix, details={"line": line})

    if api.text.startswith("\ufeff"):
        message = f"{api.path} starts with a byte order mark, on which the upgrade crashes."
        yield fails(1, message, shell(f"{back_up(api.path)} && {drop_bom_command(api.path)}", on=Place.HOST))
        return
    try:
        converted = convert(api.text)
    except NotAscii as error:
        message = (
            f"The setting in line {error.line} of {api.path} has a character that is not ASCII. The upgrade crashes "
            "on it and leaves half a master.env, which a second run keeps."
        )
        fix = by_hand(
            f"Write line {error.line} of {api.path} in ASCII; in a URL, percent-encode the character. If that cannot "
            f"be done, take the line out, and add it to {run.options['master_env']} after the upgrade."
        )
        yield fails(error.line, message, fix)
    except ConversionFails as error:
        message = f"Line {error.line} of {api.path} is not KEY=value. systemd passes over it, but the upgrade stops."
        fix = by_hand(f"Delete line {error.line} of {api.path}, start it with a #, or join it to the line above.")
        yield fails(error.line, message, fix)
    else:
        yield from _changes(run, api, subject, converted)


def _changes(run: Run, api: EnvFile, subject: Ref, converted: str) -> Events:
    sourced = read_bash(converted)
    if stop := sourced.stop:
        key = converted.split("\n")[stop.line - 1].partition("=")[0]
        keys = [key] if key in api.variables or key in EXPECTED_TO_DIFFER else []
        message = (
            f"The master.env that the upgrade makes of {api.path} will break the API and controllers pods. "
            f"In the line {f'for {key}' if keys else 'of one setting'}, {stop.reason}."
        )
        yield _about(keys, WILL_ABORT, subject, message, _REQUOTE, FAIL if stop.fatal else WARN)
        return
    after = comparable(sourced.variables, run)
    # A name that only bash sees may be a piece of a value, unless `export` hid it from systemd.
    keys = [*api.variables, *(key for key in after if f"export {key}=" in converted)]
    if mangled := sorted({key for key in keys if after.get(key) != api.variables.get(key)}):
        message = (
            f"The upgrade will change the value of {named(mangled)}: it copies {api.path} to master.env, "
            "where bash reads quotes, blanks, #, $ and export differently from systemd."
        )
        yield _about(mangled, WILL_BE_MANGLED, subject, message, _REQUOTE)


def _about(keys: list[str], code: Code, subject: Ref, message: str, fix: Fix, status: Status | None = None) -> Finding:
    """A finding about these keys. By default it fails only if one of them is vital."""
    status = status or (FAIL if any(map(is_vital, keys)) else WARN)
    details = {"variables": keys, "count": len(keys)}
    return Finding(code, status=status, subject=subject, message=message, fix=fix, details=details)
