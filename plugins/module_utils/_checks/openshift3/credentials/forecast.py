"""Before the upgrade to 3.10: what it will do to a master's environment."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ...._formats.env_bash import read_bash
from ...._formats.env_converter import ConversionFails, NotAscii, convert
from ...._formats.no_proxy import keeps
from ...api import FAIL, WARN, Events, Finding, Host, Run, Status, command
from .codes import CONVERSION_FAILS, FILES_DISAGREE, MASTER_ENV_EXISTS, ONLY_IN_CONTROLLERS, WILL_ABORT, WILL_BE_MANGLED
from .environment import EXPECTED_TO_DIFFER, EnvFile, SysconfigFiles, comparable, is_vital, named
from .master_env import MasterEnv, drop_bom_command

_REQUOTE = (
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
    status = FAIL if env.sourced.stop and env.sourced.stop.fatal else _status(wrong)
    remedy = "# Unless you wrote it on purpose:\n" + command("mv", env.path, f"{env.path}.unused")
    return Finding(
        MASTER_ENV_EXISTS,
        status=status,
        subject=host.subject(env.path),
        message=message,
        fix=remedy,
        details=_details(wrong),
    )


def _lost_with_controllers(host: Host, controllers: EnvFile, api: Mapping[str, str], api_path: str) -> Events:
    subject = host.subject(controllers.path)
    fate = "The upgrade to 3.10 converts only the -api file, and deletes -controllers with no backup."
    if alone := sorted(key for key in controllers.variables if key not in api):
        message = f"{controllers.path} sets {named(alone)}, and {api_path} does not. {fate}"
        remedy = _copy_remedy(controllers, api_path, alone)
        yield Finding(
            ONLY_IN_CONTROLLERS,
            status=_status(alone),
            subject=subject,
            message=message,
            fix=remedy,
            details=_details(alone),
        )
    if torn := sorted(
        key for key, value in controllers.variables.items() if not keeps(key, value, api.get(key, value))
    ):
        message = f"{controllers.path} and {api_path} disagree on {named(torn)}. {fate}"
        remedy = "# If it is the controllers that have the right values:\n" + _copy_remedy(controllers, api_path, torn)
        yield Finding(
            FILES_DISAGREE, status=_status(torn), subject=subject, message=message, fix=remedy, details=_details(torn)
        )


def _copy_remedy(source: EnvFile, api_path: str, keys: list[str]) -> str:
    if not api_path.startswith("/"):
        return command("cp", "-p", source.path, source.path.replace("controllers", "api"))
    # For systemd and for the converter alike, the last line for a key wins.
    lines = command("sed", "-n", "-E", rf"s/^\s*(({'|'.join(keys)})\s*=)/\1/p", source.path)
    return f"{{ echo; {lines}; }} >> {command(api_path)}"


def _conversion_faults(host: Host, run: Run, api: EnvFile) -> Events:
    subject = host.subject(api.path)
    if api.text.startswith("\ufeff"):
        message = f"{api.path} starts with a byte order mark, on which the upgrade crashes."
        yield Finding(
            CONVERSION_FAILS,
            status=FAIL,
            subject=subject,
            message=message,
            fix=drop_bom_command(api.path),
            details={"line": 1},
        )
        return
    try:
        converted = convert(api.text)
    except NotAscii as error:
        message = (
            f"The setting in line {error.line} of {api.path} has a character that is not ASCII. The upgrade crashes "
            "on it and leaves half a master.env, which a second run keeps."
        )
        remedy = (
            f"Write line {error.line} of {api.path} in ASCII; in a URL, percent-encode the character. If that cannot "
            f"be done, take the line out, and add it to {run.options['master_env']} after the upgrade."
        )
        yield Finding(
            CONVERSION_FAILS, status=FAIL, subject=subject, message=message, fix=remedy, details={"line": error.line}
        )
        return
    except ConversionFails as error:
        message = f"Line {error.line} of {api.path} is not KEY=value. systemd passes over it, but the upgrade stops."
        remedy = f"Delete line {error.line} of {api.path}, start it with a #, or join it to the line above."
        yield Finding(
            CONVERSION_FAILS, status=FAIL, subject=subject, message=message, fix=remedy, details={"line": error.line}
        )
        return
    sourced = read_bash(converted)
    if stop := sourced.stop:
        key = converted.split("\n")[stop.line - 1].partition("=")[0]
        keys = [key] if key in api.variables or key in EXPECTED_TO_DIFFER else []
        message = (
            f"The master.env that the upgrade makes of {api.path} will break the API and controllers pods. "
            f"In the line {f'for {key}' if keys else 'of one setting'}, {stop.reason}."
        )
        yield Finding(
            WILL_ABORT,
            status=FAIL if stop.fatal else WARN,
            subject=subject,
            message=message,
            fix=_REQUOTE,
            details=_details(keys),
        )
        return
    after = comparable(sourced.variables, run)
    # A name that only bash sees may be a piece of a value, unless `export` hid it from systemd.
    keys = [*api.variables, *(key for key in after if f"export {key}=" in converted)]
    if mangled := sorted({key for key in keys if after.get(key) != api.variables.get(key)}):
        message = (
            f"The upgrade will change the value of {named(mangled)}: it copies {api.path} to master.env, "
            "where bash reads quotes, blanks, #, $ and export differently from systemd."
        )
        yield Finding(
            WILL_BE_MANGLED,
            status=_status(mangled),
            subject=subject,
            message=message,
            fix=_REQUOTE,
            details=_details(mangled),
        )


def _status(keys: Iterable[str]) -> Status:
    return FAIL if any(map(is_vital, keys)) else WARN


def _details(keys: list[str]) -> dict[str, object]:
    return {"variables": keys, "count": len(keys)}
