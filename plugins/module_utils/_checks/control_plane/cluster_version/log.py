"""What the cluster-version operator's log adds, where its status names no operator to ask."""

from __future__ import annotations

from dataclasses import replace

from ...api import POD_LOGS, PODS, Cluster, Finding
from ...common.logs.reading import LogReader
from ...common.signatures.signature import Place

_PODS = PODS.where(namespace="openshift-cluster-version")
LOG_EVIDENCE = (_PODS, POD_LOGS)


def with_operator_log(cluster: Cluster, finding: Finding) -> Finding:
    if finding.details.get("operators"):
        return finding
    pods = (pod for pod in cluster.detail(_PODS) if pod.name.startswith("cluster-version-operator-"))
    pod = max((pod for pod in pods if pod.containers), key=lambda pod: pod.created, default=None)
    if pod is None or not (account := LogReader(cluster).complaint(pod, pod.containers[0])):
        return finding
    account = replace(account, speaker="The operator's log")
    remedy = account.fix(Place(cluster.installer, cluster.cli)) if account.is_cause else str(finding.fix)
    details = {**finding.details, **account.details}
    return replace(finding, message=account.told(finding.message), fix=remedy, details=details)
