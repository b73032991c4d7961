"""tests/integration/test_platform_pods.py has a real API server judge the rest."""

import pytest

from plugins.module_utils._checks.workloads.platform_pods.check import platform_pods
from tests.unit.harness import codes, run_check

KUBEADM = {"kubeadm.alpha.kubernetes.io/cri-socket": "unix:///run/containerd/containerd.sock"}


@pytest.mark.parametrize(("name", "status"), [("coredns", "fail"), ("office-forwarder", "warn")])
def test_only_the_clusters_own_coredns_is_sure_to_need_its_rights(name, status):
    template = {"spec": {"serviceAccountName": name, "containers": [{"name": "coredns"}]}}
    objects = [
        {"kind": "Node", "metadata": {"name": "m1", "annotations": KUBEADM}},
        {"kind": "Deployment", "metadata": {"namespace": "kube-system", "name": name}, "spec": {"template": template}},
        {"kind": "ClusterRole", "metadata": {"name": "system:basic-user"}},
        {"kind": "ClusterRoleBinding", "metadata": {"name": "basic"}, "roleRef": {"name": "system:basic-user"}},
    ]
    assert codes(run_check(platform_pods, objects, "pre")) == [("no_rights", status)]
