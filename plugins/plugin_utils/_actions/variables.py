"""The variables that the roles and hooks read. Ansible says nothing about a misspelt one, so the report does."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

from ...module_utils._engine.findings import Json
from .._report.about_run import run_finding
from .hook_variables import HOOK_VARIABLES

PREFIX = "upgrade_guard_"
VARIABLES = (
    "target_version",
    "scope",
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
    *HOOK_VARIABLES,
)
# Registered by the roles.
RESULTS = ("result",)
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
