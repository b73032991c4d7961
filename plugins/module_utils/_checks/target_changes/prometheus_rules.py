"""Alerts and recording rules that go silent, since the target no longer serves a metric that they ask for."""

from __future__ import annotations

import re

from ..._releases.metrics import REMOVED_METRICS
from ..api import KUBERNETES, OPENSHIFT4, PRE, WARN, Cluster, Code, Events, Examined, Finding, Json, Kind, NotApplicable
from ..api import Ref, Run, by_hand, cluster_check, dig, entries, excerpt, listed, ref_of
from ..common.coverage import add_on_objects
from ..common.openshift.release_namespaces import is_release_namespace
from ..common.target.step import step_of
from ..common.target.versions import assumption

REMOVED_METRIC = Code(
    "removed_metric",
    "A PrometheusRule asks for a metric that the target no longer serves, so its alert can never fire again.",
    severity=[WARN],
    fix="Use the metric's successor in the rule, or upgrade the chart that the rule comes from.",
)
_HISTOGRAM_PART = re.compile(r"_(bucket|count|sum)$")


def _parse(item: Json) -> tuple[Ref, dict[str, list[str]]]:
    """The rules by each removed metric that they ask for. One that also asks for the successor is prepared."""
    rules: dict[str, list[str]] = {}
    for rule in (rule for group in entries(item, "spec.groups") for rule in entries(group, "rules")):
        words = set(re.findall(r"[\w:]+", str(rule.get("expr"))))
        words |= {_HISTOGRAM_PART.sub("", word) for word in words}
        for metric in words & REMOVED_METRICS.keys():
            if REMOVED_METRICS[metric].successor not in words:
                rules.setdefault(metric, []).append(excerpt(dig(rule, "alert", "") or dig(rule, "record", ""), 100))
    return ref_of("PrometheusRule", item), rules


_RULES = Kind("PrometheusRule", "prometheusrules", ("monitoring.coreos.com/v1",), True, _parse)


@cluster_check(codes=[REMOVED_METRIC], phases=[PRE], platforms=[KUBERNETES, OPENSHIFT4], part_is_enough=[_RULES])
def prometheus_rules(cluster: Cluster, run: Run) -> Events:
    """No PrometheusRule asks for a metric of Kubernetes that the target no longer serves."""
    step = step_of(cluster, run)
    going = {name for name, metric in REMOVED_METRICS.items() if step.crosses(metric.gone_in)}
    if not going:
        raise NotApplicable("The target is not known to remove a metric.")
    if not (objects := add_on_objects(cluster, _RULES)):
        raise NotApplicable("No PrometheusRule was found.")
    yield Examined(len(objects))
    for subject, rules in objects:
        # OpenShift's own rules come anew with the release.
        is_platforms = cluster.platform == OPENSHIFT4 and is_release_namespace(subject.namespace)
        if not is_platforms and (lost := {metric: rules[metric] for metric in sorted(going & rules.keys())}):
            yield _finding(run, subject, lost)


def _finding(run: Run, subject: Ref, lost: dict[str, list[str]]) -> Finding:
    names = sorted({name for rules in lost.values() for name in rules})
    gone = listed(f"{metric} (gone in 1.{REMOVED_METRICS[metric].gone_in})" for metric in lost)
    message = f"After the upgrade, {listed(names)} will get no data from {gone}, and give no error.{assumption(run)}"
    changes = (
        f"replace {metric} with {successor}" if (successor := REMOVED_METRICS[metric].successor) else f"drop {metric}"
        for metric in lost
    )
    fix = by_hand(
        f"In the manifest or chart of these rules, {listed(changes, len(lost))}. A successor may have other labels, "
        "so try each query."
    )
    details = {"rules": names, "metrics": list(lost), "count": len(names)}
    return Finding(REMOVED_METRIC, status=WARN, subject=subject, message=message, fix=fix, details=details)
