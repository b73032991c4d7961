"""The codes of sysconfig_credentials."""

from __future__ import annotations

from functools import partial

from ...api import Code, Effect

_wrong_environment = partial(Code, effects=[Effect.WRONG_ENVIRONMENT])

ONLY_IN_CONTROLLERS = Code(
    "only_in_controllers", "Before 3.10: only the -controllers file, which the upgrade deletes, has a key."
)
FILES_DISAGREE = Code("files_disagree", "Before 3.10: the -api and -controllers files give a key different values.")
WILL_BE_MANGLED = Code("will_be_mangled", "Before 3.10: the conversion to master.env will change a value.")
WILL_ABORT = Code("will_abort", "Before 3.10: the conversion will write a master.env that bash cannot read.")
CONVERSION_FAILS = Code("conversion_fails", "Before 3.10: the conversion stops on a line of the -api file.")
MASTER_ENV_EXISTS = Code(
    "master_env_exists", "Before 3.10: a master.env is already there, so nothing will be converted."
)
NO_MASTER_ENV = Code(
    "no_master_env",
    "A master that should run 3.10 or later has no master.env.",
    explained_by=[Effect.UPGRADE_UNFINISHED],
    unfinished=True,
)
MASTER_ENV_ABORTS = _wrong_environment(
    "master_env_aborts", "Bash cannot read master.env, so the control-plane pods die or lose a value."
)
CARRIAGE_RETURN = _wrong_environment("carriage_return", "master.env has Windows line endings.")
CREDENTIALS_MISSING = _wrong_environment(
    "credentials_missing", "A credential or proxy key from before the upgrade is gone."
)
CREDENTIALS_DIFFER = _wrong_environment(
    "credentials_differ",
    "A credential or proxy key has another value than before the upgrade, or NO_PROXY has lost an entry.",
)
CREDENTIALS_ADDED = _wrong_environment(
    "credentials_added", "A credential or proxy key is set that was not set before the upgrade."
)
NO_PROXY_CHANGED = Code("no_proxy_changed", "NO_PROXY has changed, and a baseline of release 1.0.0 cannot tell how.")
SETTINGS_DIFFER = Code("settings_differ", "Some other key is gone, or has another value than before the upgrade.")
