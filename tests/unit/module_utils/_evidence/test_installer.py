import pytest

from plugins.module_utils._evidence.cluster import Cluster
from plugins.module_utils._evidence.identity import identify
from plugins.module_utils._evidence.installers import detection as installers
from plugins.module_utils._evidence.snapshot import Snapshot
from plugins.module_utils._model.errors import Unreadable
from plugins.module_utils._run.host import collect
from tests.unit.harness import MemorySource
from tests.unit.staged_host import KUBEADM_NODE, OPENSHIFT3_NODE, RHCOS_NODE, StagedHost, inventory

KUBEADM_FLAGS = {"/var/lib/kubelet/kubeadm-flags.env": "A=b\n"}


def node(version="v1.33.4", labels=(), system="Debian"):
    metadata = {"name": "n1", "labels": dict.fromkeys(labels, "x")}
    return {
        "kind": "Node",
        "metadata": metadata,
        "status": {"nodeInfo": {"kubeletVersion": version, "osImage": system}},
    }


def static_pod(name, labels):
    metadata = {"namespace": "kube-system", "name": f"{name}-n1", "labels": labels}
    return {"kind": "Pod", "metadata": metadata, "spec": {"nodeName": "n1"}}


API_SERVER = static_pod("kube-apiserver", {"tier": "control-plane"})


AUTOSCALER = static_pod("dns-autoscaler-7d9c", {"pod-template-hash": "7d9c"})
AUTOSCALER["metadata"]["ownerReferences"] = [{"kind": "ReplicaSet", "name": "dns-autoscaler-7d9c", "controller": True}]


def stored(certificates):
    data = {"ClusterConfiguration": f"certificatesDir: {certificates}\nclusterName: a\n"}
    return {"kind": "ConfigMap", "metadata": {"namespace": "kube-system", "name": "kubeadm-config"}, "data": data}


def installer_of(source):
    snapshot = Snapshot(source)
    return Cluster(snapshot, identify(snapshot), []).installer


@pytest.mark.parametrize(
    ("objects", "installer"),
    [
        ([node(), API_SERVER], installers.Kubeadm),
        ([node(), API_SERVER, static_pod("nginx-proxy", {"k8s-app": "kube-nginx"})], installers.Kubespray),
        ([node(), API_SERVER, static_pod("haproxy", {})], installers.Kubeadm),
        ([node("v1.33.4+rke2r1"), API_SERVER], installers.Rke2),
        ([node("v1.33.4+k3s1")], installers.K3s),
        ([node(system="Talos (v1.9.0)"), API_SERVER], installers.Talos),
        ([node("v1.33.4-eks-113cf36")], installers.Eks),
        ([node("v1.33.4-eks-113cf36", ["cluster.x-k8s.io/machine"])], installers.ClusterApi),
        ([node(labels=["kubernetes.azure.com/cluster"])], installers.Aks),
        ([node(labels=["doks.digitalocean.com/node-id"])], installers.OtherProvider),
        ([node()], installers.Unknown),
        ([node(), API_SERVER, AUTOSCALER], installers.Kubeadm),
        ([node(), API_SERVER, AUTOSCALER, stored("/etc/kubernetes/pki")], installers.Kubeadm),
        ([node(), API_SERVER, stored("/etc/kubernetes/ssl")], installers.Kubeadm),
        ([node(), API_SERVER, AUTOSCALER, stored("/etc/kubernetes/ssl")], installers.Kubespray),
        ([node("v1.33.4-eks-113cf36", ["node-role.kubernetes.io/control-plane"]), API_SERVER], installers.Kubeadm),
    ],
)
def test_a_cluster_shows_its_installer(objects, installer):
    assert type(installer_of(MemorySource(objects))) is installer


def test_openshift_3_is_known_by_its_platform():
    assert type(installer_of(MemorySource([node()], version="3.11.0"))) is installers.OpenShiftAnsible


def test_what_cannot_be_read_leaves_it_unknown():
    faults = dict.fromkeys(("Node", "Pod"), Unreadable("Refused.", "Ask."))
    assert type(installer_of(MemorySource([node(), API_SERVER], faults=faults))) is installers.Unknown


@pytest.mark.parametrize(
    ("files", "groups", "installer"),
    [
        (KUBEADM_FLAGS, ["kube_node"], installers.Kubeadm),
        (KUBEADM_FLAGS | {"/etc/kubernetes/kubelet.env": "A=b\n"}, [], installers.Kubespray),
        (KUBEADM_NODE, ["kube_node"], installers.Kubespray),
        ({"/var/lib/rancher/rke2/agent": None}, [], installers.Rke2),
        (OPENSHIFT3_NODE, [], installers.OpenShiftAnsible),
        ({"/etc/etcd/etcd.conf": "A=b\n"}, ["OSEv3", "etcd"], installers.OpenShiftAnsible),
        (RHCOS_NODE, [], installers.OpenShift4),
        (KUBEADM_NODE, [], installers.Unknown),
    ],
)
def test_a_host_shows_its_installer(tmp_path, files, groups, installer):
    assert type(collect(StagedHost(tmp_path, files).access(inventory=inventory(groups)), []).installer) is installer
