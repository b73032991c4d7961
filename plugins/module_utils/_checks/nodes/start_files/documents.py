"""What the API server refuses in an audit policy, and the scheduler in its configuration."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...._formats.config_files import parse_config
from ...api import Json, dig, entries, excerpt, meant, suggestion

_KINDS = {"--audit-policy-file": "Policy", "--config": "KubeSchedulerConfiguration"}
# From pkg/apis/audit/validation in kubernetes/apiserver.
_LEVELS = ("None", "Metadata", "Request", "RequestResponse")
_STAGES = ("RequestReceived", "ResponseStarted", "ResponseComplete", "Panic")


@dataclass(frozen=True)
class Problem:
    # To follow the file's name.
    words: str
    # A script for sed, where it is clear what a misspelt word was meant to be.
    correction: str = ""


def problem_in(flag: str, text: str) -> Problem | None:
    """The host sends no text of a file without the right API group."""
    if flag not in _KINDS:
        return None
    document, problem = parse_config(text)
    if text and problem:
        return Problem(f"{problem}.")
    if dig(document, "kind") != _KINDS[flag]:
        return Problem(f"lacks the kind {_KINDS[flag]}, or its apiVersion.")
    return next(_of_policy(document), None) if flag == "--audit-policy-file" else None


def _of_policy(policy: Json) -> Iterator[Problem]:
    rules = entries(policy, "rules")
    if not rules:
        yield Problem("has no rules.")
    for number, rule in enumerate(rules, 1):
        if (level := str(rule.get("level") or "")) not in _LEVELS:
            words = f"has the level '{excerpt(level, 40)}' in rule {number}. {suggestion(level, _LEVELS)}"
            yield Problem(words, _correction(r"level\W+", level, _LEVELS))
        if rule.get("nonResourceURLs") and (rule.get("resources") or rule.get("namespaces")):
            yield Problem(f"names both resources and nonResourceURLs in rule {number}.")
    for stage in (str(stage) for part in (policy, *rules) for stage in dig(part, "omitStages", [])):
        if stage not in _STAGES:
            words = f"omits the stage '{excerpt(stage, 40)}'. {suggestion(stage, _STAGES)}"
            yield Problem(words, _correction(r"\W", stage, _STAGES))


def _correction(after: str, wrong: str, choices: Sequence[str]) -> str:
    right = meant(wrong, choices) if wrong.isalnum() else ""
    return right and rf"s/({after}){wrong}\b/\1{right}/g"
