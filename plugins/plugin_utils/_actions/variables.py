"""The variables that the roles and hooks read. Ansible says nothing about a misspelt one, so the report does."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ansible.errors import AnsibleError

from ...module_utils._engine.findings import Json
from .._report.about_run import run_finding
from .base import plain
from .hook_variables import HOOK_VARIABLES

PREFIX = "upgrade_guard_"
SETTINGS = (
    "target_version",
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
    "wait_timeout",
    "request_timeout",
    "retry_timeout",
    "fail_on",
    "only_new",
    "waivers",
    "report_dir",
    "baseline",
    "carry_baseline",
)
VARIABLES = (*SETTINGS, *HOOK_VARIABLES)
# The registered report, and the job artifacts. These come back as extra variables, so they must not share its name.
RESULTS = ("result", "verdict", "outcome", "carried_baseline", "carried_baselines")
# Names that are far from ours in spelling, but not in meaning.
_MISTAKEN = {"target": "target_version", "version": "target_version", "host": "api_host", "root": "host_root"}
_CLOSE_ENOUGH = 0.8


def misspelt(names: Iterable[str]) -> list[Json]:
    """Only near misses count: a user's own variable may well share the prefix."""
    findings = []
    for name in sorted({name for name in names if name.startswith(PREFIX)}):
        rest = name.removeprefix(PREFIX)
        if rest in (*VARIABLES, *RESULTS):
            continue
        close = difflib.get_close_matches(rest.lower(), VARIABLES, n=1, cutoff=_CLOSE_ENOUGH)
        if meant := _MISTAKEN.get(rest) or next(iter(close), None):
            message = f"There is no such variable, so it is ignored. Did you mean {PREFIX}{meant}?"
            findings.append(run_finding("misspelt_variable", name, message, f"Rename it to {PREFIX}{meant}."))
    return findings


def read_settings(task_vars: Mapping[str, Any], templar: Any) -> tuple[Json, list[Json]]:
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
            findings.append(run_finding("bad_input", PREFIX + name, message, "Correct it and run the checks again."))
        else:
            if value is not None and value != task_vars.get("omit"):
                values[name] = value
    return values, findings
