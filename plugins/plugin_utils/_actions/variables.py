"""The variables that the roles and hooks read. Ansible says nothing about a misspelt one, so the report does."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ansible.errors import AnsibleError

from ...module_utils._model.results import FindingRecord, Json
from .._report.about_run import BAD_INPUT, MISSPELT_VARIABLE, run_finding
from .arguments import plain

PREFIX = "upgrade_guard_"
SETTINGS = (
    "target_version",
    "target_programs",
    "scope",
    "phase",
    "kubeconfig",
    "context",
    "api_host",
    "api_key",
    "ca_cert",
    "validate_certs",
    "source",
    "host_root",
    "host_roles",
    "only",
    "skip",
    "check_options",
    "custom_checks",
    "read_secrets",
    "read_kubelets",
    "quote_logs",
    "upgrader_log",
    "wait_timeout",
    "settle_seconds",
    "request_timeout",
    "retry_timeout",
    "fail_on",
    "only_new",
    "waivers",
    "report_dir",
    "baseline",
    "carry_baseline",
)
HOOK_VARIABLES = ("ansible_playbook", "hook_name", "hook_wait_timeout", "node")
VARIABLES = (*SETTINGS, *HOOK_VARIABLES)
# The registered report, and the job artifacts. These come back as extra variables, so they must not share its name.
RESULTS = ("result", "verdict", "outcome", "carried_baseline", "carried_baselines")
# Names that are far from ours in spelling, but not in meaning.
_MISTAKEN = {
    "target": "target_version",
    "version": "target_version",
    "host": "api_host",
    "token": "api_key",
    "verify_ssl": "validate_certs",
    "kube_context": "context",
    "root": "host_root",
    "skip_checks": "skip",
    "only_checks": "only",
}
_CLOSE_NAME, _CLOSE_PREFIX = 0.8, 0.9


def misspelt(names: Iterable[str]) -> list[FindingRecord]:
    """Only near misses count: a user's own variable may well share the prefix."""
    findings = []
    for name in sorted(set(names)):
        if meant := _meant_by(name):
            message = f"There is no such variable, so it is ignored. Did you mean {PREFIX}{meant}?"
            findings.append(run_finding(MISSPELT_VARIABLE, name, message, f"Rename it to {PREFIX}{meant}."))
    return findings


def unknown_warnings(names: Iterable[str]) -> list[str]:
    """For the names with our prefix that are no near miss."""
    return [
        f"{name} is not a variable of upgrade_guard.cluster. The nearest is {PREFIX}{_nearest(name, 0)}."
        for name in sorted(set(names))
        if name.startswith(PREFIX) and not _is_ours(name) and not _meant_by(name)
    ]


def _is_ours(name: str) -> bool:
    return name.removeprefix(PREFIX) in (*VARIABLES, *RESULTS)


def _meant_by(name: str) -> str | None:
    if PREFIX not in name:
        return next((known for known in VARIABLES if name.endswith(known) and _is_prefix(name[: -len(known)])), None)
    if not name.startswith(PREFIX) or _is_ours(name):
        return None
    rest = name.removeprefix(PREFIX)
    # Two swapped letters take a short name far from its spelling.
    swapped = next((known for known in VARIABLES if sorted(known) == sorted(rest)), None)
    return _MISTAKEN.get(rest) or swapped or _nearest(name, _CLOSE_NAME)


def _is_prefix(start: str) -> bool:
    return difflib.SequenceMatcher(None, start.lower(), PREFIX).ratio() >= _CLOSE_PREFIX


def _nearest(name: str, cutoff: float) -> str | None:
    return next(iter(difflib.get_close_matches(name.removeprefix(PREFIX).lower(), VARIABLES, 1, cutoff)), None)


def read_settings(task_vars: Mapping[str, Any], templar: Any) -> tuple[Json, list[FindingRecord]]:
    """The values that are set, by their names without the prefix, and a finding for each that has no value.

    The tasks' `default(omit)` hides those: a kubeconfig that names an undefined variable would give way to
    ~/.kube/config, and another cluster would be checked.
    """
    values: Json = {}
    findings = []
    for name in SETTINGS:
        if PREFIX + name not in task_vars:
            continue
        try:
            value = plain(templar.template({name: task_vars[PREFIX + name]})).get(name)
        except AnsibleError as error:
            # The whole message may quote the value, which may be a secret.
            reason = re.search(r"'\w+' is undefined|has no attribute '\w+'", str(error))
            message = f"Its value cannot be worked out: {reason[0] if reason else 'a template or a vault fails'}."
            findings.append(run_finding(BAD_INPUT, PREFIX + name, message, "Correct it and run the checks again."))
        else:
            if value is not None and value != task_vars.get("omit"):
                values[name] = value
    return values, findings
