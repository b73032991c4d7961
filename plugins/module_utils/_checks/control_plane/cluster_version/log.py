"""What the cluster-version operator's log adds, where its status names no operator to ask."""

from __future__ import annotations

from dataclasses import replace

from ...api import POD_LOGS, PODS, Cluster, Finding
from ...common.logs.reading import LogReader
from ...common.signatures.signature import Speaker

_PODS = PODS.where(namespace="openshift-cluster-version")
LOG_EVIDENCE = (_PODS, POD_LOGS)


def with_operator_log(cluster: Cluster, finding: Finding) -> Finding:
    if finding.details.get("operators"):
        return finding
    pods = (pod for pod in cluster.detail(_PODS) if pod.name.startswith("cluster-version-operator-"))
    pod = max((pod for pod in pods if pod.containers), key=lambda pod: pod.created, default=None)
    if pod is None or not (quote := LogReader(cluster).complaint(pod, pod.containers[0])):
        return finding
    quote = replace(quote, source="The operator's log")
    fix = quote.fix(Speaker(cluster.installer, cluster.cli)) if quote.is_cause else finding.fix
    details = {**finding.details, **quote.details}
    return replace(finding, message=quote.added_to(finding.message), fix=fix, details=details)
