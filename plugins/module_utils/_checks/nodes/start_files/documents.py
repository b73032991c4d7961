"""What the API server refuses in an audit policy, and the scheduler in its configuration."""

from __future__ import annotations

from collections.abc import Iterator

from ...._formats.config_files import parse_config
from ...api import Json, dig, entries, excerpt, suggestion

_KINDS = {"--audit-policy-file": "Policy", "--config": "KubeSchedulerConfiguration"}
# From pkg/apis/audit/validation in kubernetes/apiserver.
_LEVELS = ("None", "Metadata", "Request", "RequestResponse")
_STAGES = ("RequestReceived", "ResponseStarted", "ResponseComplete", "Panic")


def problem_in(flag: str, text: str) -> str:
    """Words to follow the file's name, or none. The host sends no text of a file without the right API group."""
    if flag not in _KINDS:
        return ""
    document, problem = parse_config(text)
    if text and problem:
        return f"{problem}."
    if dig(document, "kind") != _KINDS[flag]:
        return f"lacks the kind {_KINDS[flag]}, or its apiVersion."
    return next(_of_policy(document), "") if flag == "--audit-policy-file" else ""


def _of_policy(policy: Json) -> Iterator[str]:
    rules = entries(policy, "rules")
    if not rules:
        yield "has no rules."
    for number, rule in enumerate(rules, 1):
        if (level := str(rule.get("level") or "")) not in _LEVELS:
            yield f"has the level '{excerpt(level, 40)}' in rule {number}. {suggestion(level, _LEVELS)}"
        if rule.get("nonResourceURLs") and (rule.get("resources") or rule.get("namespaces")):
            yield f"names both resources and nonResourceURLs in rule {number}."
    for stage in (str(stage) for part in (policy, *rules) for stage in dig(part, "omitStages", [])):
        if stage not in _STAGES:
            yield f"omits the stage '{excerpt(stage, 40)}'. {suggestion(stage, _STAGES)}"
