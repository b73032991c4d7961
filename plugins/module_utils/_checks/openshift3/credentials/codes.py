"""The codes of sysconfig_credentials."""

from __future__ import annotations

from functools import partial

from ...api import FAIL, WARN, Code, Effect

_wrong_environment = partial(Code, effects=[Effect.WRONG_ENVIRONMENT])

ONLY_IN_CONTROLLERS = Code(
    "only_in_controllers",
    "Only the -controllers file has a key, and the upgrade to 3.10 deletes that file.",
    severity=[FAIL, WARN],
    fix="Copy the key's line to the -api file, which the upgrade converts.",
)
FILES_DISAGREE = Code(
    "files_disagree",
    "The -api and -controllers files give a key different values, and the upgrade to 3.10 keeps only that of -api.",
    severity=[FAIL, WARN],
    fix="Decide which value is right, and put it in the -api file.",
)
WILL_BE_MANGLED = Code(
    "will_be_mangled",
    "The upgrade to 3.10 will change a value when it converts the -api file to master.env.",
    severity=[FAIL, WARN],
    fix="Quote the value in the -api file so that systemd and bash read it alike.",
)
WILL_ABORT = Code(
    "will_abort",
    "The upgrade to 3.10 will write a master.env that bash cannot read, so the control plane will not start.",
    severity=[FAIL, WARN],
    fix="Quote the value in the -api file so that systemd and bash read it alike.",
)
CONVERSION_FAILS = Code(
    "conversion_fails",
    "The upgrade to 3.10 stops on a line of the -api file that it cannot convert.",
    severity=[FAIL],
    fix="Correct or delete the line that the finding names.",
)
MASTER_ENV_EXISTS = Code(
    "master_env_exists",
    "A master.env is already there, so the upgrade to 3.10 will keep it and convert nothing.",
    severity=[FAIL, WARN],
    fix="Move the file away, unless you wrote it on purpose and it holds the right values.",
)
NO_MASTER_ENV = Code(
    "no_master_env",
    "A master that should run 3.10 or later has no master.env.",
    explained_by=[Effect.UPGRADE_UNFINISHED],
    unfinished=True,
    severity=[FAIL],
    fix="Finish the upgrade on this master. If it has finished, write the file from another master's or from the "
    "old sysconfig file.",
)
MASTER_ENV_ABORTS = _wrong_environment(
    "master_env_aborts",
    "Bash cannot read master.env, so the control-plane pods die or lose a value.",
    severity=[FAIL],
    fix="Write the line that the finding names as KEY='value', and restart the API and the controllers.",
)
CARRIAGE_RETURN = _wrong_environment(
    "carriage_return",
    "master.env has Windows line endings, which bash keeps as part of each value.",
    severity=[FAIL],
    fix="Remove the carriage returns, and restart the API and the controllers.",
)
CREDENTIALS_MISSING = _wrong_environment(
    "credentials_missing",
    "A credential or proxy key from before the upgrade is gone.",
    severity=[FAIL],
    fix="Put the key back from the old sysconfig file, another master or your records, and restart what reads it.",
)
CREDENTIALS_DIFFER = _wrong_environment(
    "credentials_differ",
    "A credential or proxy key has another value than before the upgrade, or NO_PROXY has lost an entry.",
    severity=[FAIL],
    fix="Put the old value back, and restart what reads it. If the change was meant, add the key to ignore_keys.",
)
CREDENTIALS_ADDED = _wrong_environment(
    "credentials_added",
    "A credential or proxy key is set that was not set before the upgrade.",
    severity=[WARN],
    fix="Delete the line if it is not wanted, since it overrides an instance role or a direct connection.",
)
NO_PROXY_CHANGED = Code(
    "no_proxy_changed",
    "NO_PROXY has changed, and a baseline of release 1.0.0 cannot tell how.",
    severity=[WARN],
    fix="See that every host that must bypass the proxy is still listed.",
)
SETTINGS_DIFFER = Code(
    "settings_differ",
    "A key that holds no credential is gone, or has another value than before the upgrade.",
    severity=[WARN],
    fix="Put the old value back. If the change was meant, add the key to ignore_keys.",
)
