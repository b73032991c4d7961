"""What the cluster-version operator's log adds, where its status names no operator to ask."""

from __future__ import annotations

import re
from dataclasses import replace

from ...api import POD_LOGS, PODS, Cluster, Finding, Json, condition
from ...common.logs.reading import LogReader
from ...common.openshift.conditions import message_of
from ...common.signatures.signature import Speaker

_PODS = PODS.where(namespace="openshift-cluster-version")
LOG_EVIDENCE = (_PODS, POD_LOGS)
_REFUSED = re.compile(r'Could not update ([\w.]+ "[^"\s]+")')


def refused_object(failure: str) -> str:
    """The manifest that the operator cannot apply, as its log names it too. The status leaves out why."""
    found = _REFUSED.search(failure)
    return found[1] if found else ""


def with_operator_log(cluster: Cluster, cluster_version: Json, finding: Finding) -> Finding:
    if finding.details.get("operators"):
        return finding
    pods = (pod for pod in cluster.detail(_PODS) if pod.name.startswith("cluster-version-operator-"))
    pod = max((pod for pod in pods if pod.containers), key=lambda pod: pod.created, default=None)
    if pod is None:
        return finding
    logs, about = LogReader(cluster), refused_object(message_of(condition(cluster_version, "Failing")))
    if not (quote := logs.complaint(pod, pod.containers[0], about) or logs.complaint(pod, pod.containers[0])):
        return finding
    quote = replace(quote, source="The operator's log")
    fix = quote.fix(Speaker(cluster.installer, cluster.cli)) if quote.is_cause else finding.fix
    details = {**finding.details, **quote.details}
    needs = {*(finding.depends_on or ()), *quote.needs([])}
    return replace(finding, message=quote.added_to(finding.message), fix=fix, details=details, depends_on=needs)
