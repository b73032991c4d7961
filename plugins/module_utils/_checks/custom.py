"""Checks that users declare: a kind, and a JMESPath assertion that each of its objects must meet."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from .._evidence.narrowing import narrowing_takes
from .._formats.assertions import Assertion, NotEvaluable
from .._formats.placeholders import fill, fill_command
from .._formats.selectors import parse_selector
from .._formats.values import as_bool, as_choice, as_dict, as_list, as_names, as_type
from .api import ERROR, FAIL, FOREVER, PHASES, WARN, BadInput, Cluster, ClusterCheck, Code, Events, Examined, Finding
from .api import Json, Kind, NotApplicable, Ref, Run, Status, bounded, by_hand, counted, listed, name_of, namespace_of
from .api import shell, suggestion

MAX_FINDINGS = 200
ASSERTION_FAILED = Code(
    "assertion_failed",
    "An object does not meet the assertion.",
    severity=[FAIL, WARN],
    fix="Do what your check's remedy says.",
)
MISSING = Code(
    "missing",
    "The check requires an object, and none matches.",
    severity=[FAIL, WARN],
    fix="Create the object, or correct the check's namespace, name and selectors.",
)
NOT_EVALUABLE = Code(
    "not_evaluable",
    "The assertion cannot be evaluated on an object.",
    severity=[ERROR],
    fix="Correct the assertion, as by giving a default to a field that may be absent.",
)
CODES = (ASSERTION_FAILED, MISSING, NOT_EVALUABLE)
_TEXT_KEYS = ("id", "kind", "api_version", "namespace", "name", "assert", "status", "message", "remedy")
_KEYS = (*_TEXT_KEYS, "assertion", "label_selectors", "field_selectors", "phases", "required")
# A user's remedy that has this form is a step by hand, and any other is shell.
_SENTENCE = re.compile(r"[A-Z][a-z]*[ ,][^\n]*[.!?]")
_FORMS = {
    "id": (r"\w[\w.-]{0,99}", "letters, digits, underscores, hyphens and dots"),
    "kind": (r"[A-Za-z][A-Za-z0-9-]*", "a kind such as Deployment, with its group in api_version"),
    "api_version": (r"(?:[a-z0-9][a-z0-9.-]*/)?v\w+", "a version such as v1 or apps/v1"),
    "namespace": (r"[a-z0-9][a-z0-9-]*", "the name of one namespace"),
}


@dataclass(frozen=True, slots=True)
class Verdict:
    """All that is kept of an object, so that none of its values can reach a finding."""

    namespace: str
    name: str
    holds: bool
    problem: str = ""


@dataclass(frozen=True)
class Rule:
    kind: Kind[Verdict]
    expression: str
    status: Status
    message: str
    remedy: str
    required: bool

    def judge(self, cluster: Cluster) -> Events:
        verdicts = sorted(cluster.objects(self.kind), key=lambda verdict: (verdict.namespace, verdict.name))
        yield Examined(len(verdicts))
        broken = [verdict for verdict in verdicts if not verdict.holds and not verdict.problem]
        for verdict in broken[:MAX_FINDINGS]:
            yield self._broken(cluster, verdict)
        if rest := broken[MAX_FINDINGS:]:
            message = f"The assertion also fails on {counted(len(rest), 'more object')}: {self._names(rest)}."
            fix = by_hand("Fix the objects that are listed and run the check again.")
            yield Finding(
                ASSERTION_FAILED,
                status=self.status,
                subject=Ref(self.kind.kind),
                message=message,
                fix=fix,
                details={"count": len(rest)},
                patience=FOREVER,
            )
        if odd := [verdict for verdict in verdicts if verdict.problem]:
            message = f"The assertion cannot be evaluated on {self._names(odd)}: {odd[0].problem}."
            fix = by_hand("Give a field that may be absent a default, as in length(spec.volumes || `[]`).")
            yield Finding(
                NOT_EVALUABLE,
                status=ERROR,
                subject=Ref(self.kind.kind),
                message=message,
                fix=fix,
                details={"count": len(odd)},
            )
        if not verdicts and cluster.covers(self.kind, self.kind.namespace):
            yield self._missing(cluster)

    def _broken(self, cluster: Cluster, verdict: Verdict) -> Finding:
        values = {"name": verdict.name, "namespace": verdict.namespace, "kind": self.kind.kind, "cli": cluster.cli}
        subject = self._subject(verdict.namespace, verdict.name)
        details: Json = {"assert": self.expression}
        if self.kind.kind == "Node":
            details["nodes"] = [verdict.name]
        message, advice = fill(self.message, values), fill_command(self.remedy, values)
        fix = by_hand(advice) if _SENTENCE.fullmatch(self.remedy) else shell(advice)
        return Finding(
            ASSERTION_FAILED,
            status=self.status,
            subject=subject,
            message=message,
            fix=fix,
            details=details,
            patience=FOREVER,
        )

    def _missing(self, cluster: Cluster) -> Finding:
        kind = self.kind
        terms = {"named": kind.name, "in": kind.namespace, "with": kind.label_selector, "where": kind.field_selector}
        wanted = " ".join([kind.kind, *(f"{word} {value}" for word, value in terms.items() if value)])
        if not self.required:
            raise NotApplicable(f"There is no {wanted}, so nothing was checked.")
        message = f"There is no {wanted}, and this check requires one."
        fix = by_hand("Create it, or correct the check's name, namespace and selectors.")
        return Finding(
            MISSING,
            status=self.status,
            subject=self._subject(kind.namespace, kind.name),
            message=message,
            fix=fix,
            details={},
            patience=FOREVER,
        )

    def _subject(self, namespace: str, name: str) -> Ref:
        return Ref(self.kind.kind, namespace, name)

    def _names(self, verdicts: list[Verdict]) -> str:
        return listed(str(self._subject(verdict.namespace, verdict.name)) for verdict in verdicts)


def custom_checks(declarations: Any, taken: Collection[str]) -> list[ClusterCheck]:
    """`taken` holds the built-in ids. Raises BadInput, or ImportError where jmespath is needed and missing."""
    checks: dict[str, ClusterCheck] = {}
    for position, declaration in enumerate(as_list(declarations, "custom_checks"), 1):
        given = as_dict(declaration, f"Entry {position} of custom_checks")
        label = f"'{bounded(str(given['id']), 100)}'" if given.get("id") else f"number {position}"
        try:
            check = _declare(given)
            if check.id in taken or check.id in checks:
                other = "a built-in check" if check.id in taken else "an earlier custom check"
                raise BadInput(f"its id is that of {other}.", "Choose another.")
        except BadInput as error:
            raise BadInput(f"Custom check {label}: {error.message}", error.fix) from None
        checks[check.id] = check
    return list(checks.values())


def _declare(given: Mapping[str, Any]) -> ClusterCheck:
    text = _text_fields(given)
    assertion = Assertion(text["assert"])

    def judge_object(item: Json) -> Verdict:
        try:
            return Verdict(namespace_of(item), name_of(item), assertion.holds(item))
        except NotEvaluable as problem:
            return Verdict(namespace_of(item), name_of(item), False, str(problem))

    # Whether the kind has namespaces is for the source to find out.
    kind = Kind(text["kind"], "", tuple(filter(None, [text["api_version"]])), True, judge_object, required=True).where(
        namespace=text["namespace"],
        name=text["name"],
        label_selector=_selector(given, "label_selectors"),
        field_selector=_selector(given, "field_selectors"),
    )
    _validate_selectors(kind)
    status = Status(as_choice(text["status"] or FAIL, "status", (FAIL, WARN)))
    required = bool(kind.name) if given.get("required") is None else as_bool(given["required"], "required")
    rule = Rule(kind, text["assert"], status, text["message"], text["remedy"], required)
    phases = as_names(given.get("phases"), "phases", PHASES) or PHASES

    def check(cluster: Cluster, run: Run) -> Events:
        return rule.judge(cluster)

    check.__name__ = text["id"]
    return ClusterCheck(check, codes=CODES, phases=[phase for phase in PHASES if phase in phases], needs=[kind])


def _text_fields(given: Mapping[str, Any]) -> dict[str, str]:
    for key in given:
        if key not in _KEYS:
            raise BadInput(f"there is no key '{bounded(key, 60)}'.", suggestion(key, _KEYS))
    present = {key: value for key, value in given.items() if value is not None}
    if "assertion" in present:
        if "assert" in present:
            raise BadInput("assert and assertion are two names of one key.", "Keep one.")
        present["assert"] = present["assertion"]
    if isinstance(present.get("assert"), bool):
        raise BadInput("assert arrived as a boolean.", "Write a JMESPath expression, in quotes and without {{ }}.")
    text = {key: as_type(present.get(key, ""), str, key).strip() for key in _TEXT_KEYS}
    if missing := [key for key in ("id", "kind", "assert", "message", "remedy") if not text[key]]:
        raise BadInput(f"it lacks {listed(missing, 5)}.")
    for key, (form, wanted) in _FORMS.items():
        if text[key] and not re.fullmatch(form, text[key], re.ASCII):
            raise BadInput(f"{key} does not take '{bounded(text[key], 60)}'.", f"It takes {wanted}.")
    return text


def _selector(given: Mapping[str, Any], key: str) -> str:
    value = given.get(key)
    if isinstance(value, Mapping):
        value = [f"{name}={str(item).lower() if isinstance(item, bool) else item}" for name, item in value.items()]
    return ",".join(as_names(value, key))


def _validate_selectors(kind: Kind[Verdict]) -> None:
    """Now, and not when the first object arrives: there may be none."""
    parse_selector(kind.label_selector)
    for term in kind.field_selector.split(","):
        narrowing_takes(kind.where(namespace="", name="", label_selector="", field_selector=term), {})
