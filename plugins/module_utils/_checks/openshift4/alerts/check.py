"""Alerts that bear on an upgrade."""

from __future__ import annotations

from ...api import CLUSTER_VERSIONS, FAIL, FOREVER, OPENSHIFT4, WARN, Cluster, Code, Effect, Events, Every, Examined
from ...api import Finding, Note, Option, Ref, Run, by_hand, cluster_check, excerpt, listed, sentence
from ...common.openshift.conditions import lasting
from ...common.openshift.update import optional_cluster_version, update_under_way
from .feed import ALERT_FILES, INGRESS_CA, QUERIER_ROUTE, QUERY_ALERTS, Alert, firing_alerts

# The lesser alerts that `oc adm upgrade recommend` heeds, and why each matters.
_UPDATE_RISKS = {
    "PodDisruptionBudgetAtLimit": "It can hold up a drain.",
    "KubeContainerWaiting": "Pods that a drain moves may not start.",
    "KubeNodeNotReady": "The node cannot take the pods that a drain moves.",
    "KubeNodeReadinessFlapping": "The node cannot keep the pods that a drain moves.",
    "KubeNodeUnreachable": "The node cannot take the pods that a drain moves.",
    "VirtHandlerDaemonSetRolloutFailing": "Virtual machines may not migrate off a node.",
    "VMCannotBeEvicted": "It can hold up a drain.",
}
_PRECHECK_LABEL = "openShiftUpdatePrecheck"


CRITICAL = Code(
    "critical",
    "A critical alert is firing, so something is already broken. One that an archive shows as silenced only warns.",
    explained_by=[Every(Effect.NODE_DOWN)],
    severity=[FAIL, WARN],
    fix="Follow the alert's runbook. To leave an alert out, name it in the check's option ignore.",
)
UPDATE_RISK = Code(
    "update_risk",
    "A lesser alert is firing that can hold up an update: one that oc adm upgrade recommend heeds, or that the "
    "option also names.",
    explained_by=[Every(Effect.NODE_DOWN)],
    severity=[WARN],
    fix="Follow the alert's runbook before you update.",
)


@cluster_check(
    codes=[CRITICAL, UPDATE_RISK],
    platforms=(OPENSHIFT4,),
    part_is_enough=[QUERIER_ROUTE, INGRESS_CA, QUERY_ALERTS, *ALERT_FILES.values(), CLUSTER_VERSIONS],
    options={
        "ignore": Option(list, [], "Names of alerts to leave out."),
        "also": Option(list, [], "Names of further alerts to warn of."),
    },
)
def alerts(cluster: Cluster, run: Run) -> Events:
    """No critical alert is firing, nor one that puts an update at risk. Live, this takes a login with a token."""
    firing = firing_alerts(cluster)
    yield Examined(len(firing))
    groups: dict[tuple[str, str], list[Alert]] = {}
    for alert in firing:
        if alert.name and (alert.critical or _is_risk(alert, run)):
            groups.setdefault((alert.name, alert.labels.get("namespace", "")), []).append(alert)
    if ignored := sorted({name for name, _namespace in groups if name in run.options["ignore"]}):
        yield Note(f"Firing, but ignored by the user: {listed(ignored, 10)}.")
    for (name, namespace), group in groups.items():
        if name not in ignored:
            yield _finding(cluster, name, namespace, group)


def _is_risk(alert: Alert, run: Run) -> bool:
    return alert.name in (*_UPDATE_RISKS, *run.options["also"]) or alert.labels.get(_PRECHECK_LABEL) == "true"


def _finding(cluster: Cluster, name: str, namespace: str, group: list[Alert]) -> Finding:
    critical = [alert for alert in group if alert.critical]
    first = min(critical or group, key=lambda alert: (alert.silenced, alert.since, sorted(alert.labels.items())))
    description = next(filter(None, map(first.annotations.get, ("description", "message", "summary"))), "")
    since = lasting(cluster.age(first.since))
    opening = f"The {'critical ' if critical else ''}alert {excerpt(name, 100)} "
    opening += f"has been active{since}" if since else "is firing"
    opening += f", in {len(group)} instances" if len(group) > 1 else ""
    opening += ", and is silenced" if first.silenced else ""
    parts = (opening, excerpt(description), _UPDATE_RISKS.get(name, ""))
    runbook = excerpt(first.annotations.get("runbook_url", ""))
    advice = f"Follow the runbook at {runbook}" if runbook else "Look the alert up in the console, under Observe."
    nodes = sorted({alert.labels["node"] for alert in group if alert.labels.get("node")})
    details = {
        "count": len(group),
        "namespaces": [namespace] if namespace else [],
        "nodes": nodes,
        "pods": sorted({f"{namespace}/{alert.labels['pod']}" for alert in group if alert.labels.get("pod")}),
    }
    return Finding(
        CRITICAL if critical else UPDATE_RISK,
        status=FAIL if critical and not first.silenced else WARN,
        subject=Ref("Alert", namespace, name),
        message=" ".join(filter(None, map(sentence, parts))),
        fix=by_hand(advice)
        + by_hand(f"If it does not bear on the update, name {excerpt(name, 100)} in this check's option ignore."),
        details=details,
        patience=FOREVER if update_under_way(optional_cluster_version(cluster)) else 0,
        depends_on=Ref.nodes(nodes),
    )
