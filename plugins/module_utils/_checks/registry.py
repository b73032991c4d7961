"""Every built-in check. The imports are explicit because Ansible ships only what a module imports."""

from __future__ import annotations

from .._model.codes import Code
from .._model.results import FindingRecord
from .addons.index import CHECKS as ADDONS
from .bootstrap.index import CHECKS as BOOTSTRAP
from .control_plane.index import CHECKS as CONTROL_PLANE
from .declaration import Check, ClusterCheck, HostCheck
from .etcd.index import CHECKS as ETCD
from .kubeadm.index import CHECKS as KUBEADM
from .network.index import CHECKS as NETWORK
from .nodes.index import CHECKS as NODES
from .openshift3.index import CHECKS as OPENSHIFT3
from .openshift4.index import CHECKS as OPENSHIFT4
from .workloads.index import CHECKS as WORKLOADS

# A wait shows the first finding in this order, so the update itself comes before its pods.
CHECKS: tuple[Check, ...] = (
    *CONTROL_PLANE,
    *OPENSHIFT4,
    *OPENSHIFT3,
    *ETCD,
    *KUBEADM,
    *NODES,
    *WORKLOADS,
    *ADDONS,
    *NETWORK,
    *BOOTSTRAP,
)
CLUSTER_CHECKS = [check for check in CHECKS if isinstance(check, ClusterCheck)]
HOST_CHECKS = [check for check in CHECKS if isinstance(check, HostCheck)]
BY_ID = {check.id: check for check in CHECKS}


def code_of(finding: FindingRecord) -> Code | None:
    check = BY_ID.get(finding["check"])
    return check.code(finding["code"]) if check else None
