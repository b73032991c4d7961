"""What is stored for the next start: the ConfigMaps of kube-proxy, CoreDNS, the kubelet and kubeadm."""

import pytest
import yaml

from plugins.module_utils._checks.addons.stored_settings import stored_settings
from plugins.module_utils._checks.control_plane.component_flags.check import component_flags
from plugins.module_utils._checks.declaration import Observed
from plugins.module_utils._checks.kubeadm.kubeadm_config import kubeadm_config
from plugins.module_utils._checks.nodes.kubelet_edits import kubelet_edits
from plugins.module_utils._checks.registry import BY_ID
from plugins.module_utils._checks.workloads.pod_return import pod_return
from plugins.module_utils._run.runner import Outcome
from tests.unit.harness import ago, codes, links, run_check, run_host, write_files
from tests.unit.module_utils._checks import workload_builders as build
from tests.unit.plugin_utils._report import cluster_faults as faults

KUBEADM = "kubeadm.alpha.kubernetes.io/cri-socket"
NODE = {"kind": "Node", "metadata": {"name": "m1", "annotations": {KUBEADM: "unix:///run/containerd/containerd.sock"}}}
COREFILE = '. {\n  errors # no } here\n  forward . 10.0.0.1 {\n    policy random\n  }\n  template IN A {\n    answer "{{ .Name }} }"\n  }\n}\n'  # noqa: E501


def config_map(name, key, text, manager="kubectl-edit", field="data", hours=1):
    edit = {"manager": manager, "time": ago(hours=hours), "fieldsV1": {f"f:{field}": {}}}
    metadata = {"namespace": "kube-system", "name": name, "managedFields": [edit]}
    return {"kind": "ConfigMap", "metadata": metadata, "data": {key: text}}


def pod(name, hours=5, image="registry.k8s.io/any:v1.33.4", command=(), **spec):
    state = {"running": {"startedAt": ago(hours=hours)}}
    return {
        "kind": "Pod",
        "metadata": {"namespace": "kube-system", "name": f"{name}-m1", "creationTimestamp": ago(hours=hours)},
        "spec": {
            "nodeName": "m1",
            "containers": [{"name": name, "image": image, "command": [name, *command]}],
            "volumes": [{"configMap": {"name": name}}],
            **spec,
        },
        "status": {
            "conditions": [{"type": "Ready", "status": "True"}],
            "containerStatuses": [{"name": name, "state": state}],
        },
    }


def judged(*objects, check=stored_settings):
    return run_check(check, [NODE, *objects], "pre", "1.34")


@pytest.mark.parametrize(
    ("text", "hours", "expected"),
    [
        (COREFILE.replace("errors", "reload"), 5, []),
        (COREFILE, 5, [("never_read", "warn")]),
        (COREFILE, 0.5, []),
        (COREFILE.replace("errors", "erors"), 5, [("unknown_plugin", "fail")]),
        (COREFILE.replace("errors", "federation"), 5, [("unknown_plugin", "fail")]),
        (COREFILE.replace("errors", "k8s_gateway"), 5, [("unknown_plugin", "warn")]),
        (COREFILE.replace("errors", "k8s_gateway"), 0.5, []),
        (COREFILE.replace("errors", "kubernetai"), 5, [("unknown_plugin", "warn")]),
        (COREFILE[:-2], 5, [("unparsable", "fail")]),
    ],
)
def test_the_corefile(text, hours, expected):
    assert codes(judged(config_map("coredns", "Corefile", text), pod("coredns", hours))) == expected


@pytest.mark.parametrize(
    ("text", "edit", "expected"),
    [
        ("mode: IPVS", {}, [("invalid_value", "fail")]),
        ("mode: [", {}, [("unparsable", "fail")]),
        ("mode: ipvs", {}, [("never_read", "warn")]),
        ("mode: ipvs", {"hours": 9}, []),
        ("", {}, []),
        ("mode: ipvs", {"manager": "kubeadm"}, []),
        ("mode: ipvs", {"field": "metadata"}, []),
    ],
)
def test_kube_proxy(text, edit, expected):
    assert codes(judged(config_map("kube-proxy", "config.conf", text, **edit), pod("kube-proxy"))) == expected


def test_a_stored_value_is_the_cause_of_the_same_on_a_node(tmp_path):
    text = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nhairpinMode: veth\n"
    unit = "[Service]\nExecStart=/usr/bin/kubelet --config=/var/lib/kubelet/config.yaml\n"
    files = {
        "/var/lib/kubelet/config.yaml": text,
        "/etc/systemd/system/kubelet.service": unit,
        "/etc/kubernetes/manifests": None,
    }
    node = run_host(write_files(tmp_path, files), "kubelet_config", phase="pre", target_version="1.34")
    stored = judged(config_map("kubelet-config", "kubelet", text))
    assert links(stored, node) == {"kubelet_config:invalid_value": "stored_settings:invalid_value"}


@pytest.mark.parametrize(
    ("others", "edited", "expected"),
    [({}, "vi changed it", ["never_read"]), ({"maxPods": "90"}, "vi changed it", []), ({}, "", [])],
)
def test_a_kubelet_setting_that_no_node_has_yet(others, edited, expected):
    hosts = {name: {"settings": own, "ignored": [], "vital": []} for name, own in (("a", {}), ("b", others))}
    observed = Observed("pre", None, hosts, {"settings": {"maxPods": "90"}, "edited": edited}, None, {})
    outcome = Outcome(kubelet_edits)
    for event in kubelet_edits.compare(observed):
        outcome.add(event)
    assert [code for code, _ in codes(outcome)] == expected


def kubeadm(manager="kubectl-edit", **fields):
    text = yaml.safe_dump({"apiVersion": "kubeadm.k8s.io/v1beta4", **fields})
    return config_map("kubeadm-config", "ClusterConfiguration", text, manager)


def arguments(name, *values):
    return {"extraArgs": [{"name": name, "value": value} for value in values]}


KEYS = pod("kube-apiserver", command=[f"--service-account-key-file=/etc/{name}.pub" for name in "ab"])
ETCD = pod("etcd", image="registry.k8s.io/etcd:3.5.21-0", command=["--data-dir=/var/lib/etcd"])
SCHEDULER = pod("kube-scheduler", command=["--leader-elect=true"])
AUTHORIZER = pod("kube-apiserver", command=["--authorization-mode=Node,RBAC"])
COREDNS = {
    "kind": "Deployment",
    "metadata": {"namespace": "kube-system", "name": "coredns"},
    "spec": {"template": pod("coredns", image="registry.k8s.io/coredns/coredns:v1.13.1")},
}


@pytest.mark.parametrize(
    ("config", "running", "expected"),
    [
        (kubeadm(), KEYS, [("will_be_lost", "fail")]),
        (kubeadm(apiServer=arguments("service-account-key-file", "/etc/b.pub", "/etc/a.pub")), KEYS, []),
        (kubeadm(etcd={"local": {"dataDir": "/mnt/etcd"}}), ETCD, [("other_data_folder", "fail")]),
        (kubeadm(etcd={"local": {"imageTag": "3.5.9-0"}}), ETCD, [("goes_back", "warn")]),
        (kubeadm(etcd={"local": {"imageTag": "3.5.21-0", "dataDir": "/var/lib/etcd/"}}), ETCD, []),
        (kubeadm(), COREDNS, [("goes_back", "warn")]),
        (kubeadm(dns={"imageTag": "v1.13.1"}), COREDNS, []),
        (kubeadm(scheduler=arguments("v", "4")), SCHEDULER, [("never_read", "warn")]),
        (kubeadm("kubeadm", scheduler=arguments("v", "4")), SCHEDULER, []),
        (kubeadm(), SCHEDULER, []),
        (kubeadm(scheduler=arguments("leader-elect", "false")), SCHEDULER, [("never_read", "warn")]),
        (kubeadm(scheduler=arguments("leader-elect", "true")), SCHEDULER, []),
        (kubeadm(apiServer=arguments("authorization-mode", "RBAC")), AUTHORIZER, [("never_read", "warn")]),
        (kubeadm(apiServer=arguments("authorization-mode", "Node,RBAC")), AUTHORIZER, []),
        (kubeadm(), AUTHORIZER, []),
    ],
)
def test_kubeadm_config(config, running, expected):
    assert codes(judged(config, running, check=kubeadm_config)) == expected


def test_a_misspelt_flag_is_the_cause_and_not_that_it_is_new():
    objects = (kubeadm(scheduler=arguments("profilling", "false")), SCHEDULER)
    outcomes = [judged(*objects, check=check) for check in (kubeadm_config, component_flags)]
    assert links(*outcomes) == {"kubeadm_config:never_read": "component_flags:removed_flag"}


@pytest.mark.parametrize(("flag", "status"), [("--v=2", "fail"), ("--admission-control-config-file=/a", "warn")])
def test_pod_security_fails_where_nothing_can_be_exempt(flag, status):
    labels = {"pod-security.kubernetes.io/enforce": "baseline"}
    namespace, agent = (
        {"kind": "Namespace", "metadata": {"name": "kube-system", "labels": labels}},
        pod("a", hostPID=True),
    )
    agent["metadata"]["ownerReferences"] = [{"kind": "DaemonSet", "name": "agent", "controller": True}]
    outcome = judged(namespace, agent, pod("kube-apiserver", command=[flag]), check=pod_return)
    assert codes(outcome) == [("pod_security", status)]


def test_a_corefile_that_no_pod_mounts_is_a_leftover():
    assert codes(judged(config_map("coredns", "Corefile", COREFILE.replace("errors", "proxy")), pod("kube-dns"))) == []


@pytest.mark.parametrize(("name", "explained"), [("coredns", True), ("other", False)])
@pytest.mark.parametrize("crashes", [True, False])
def test_a_corefile_explains_only_the_pods_that_read_it(name, explained, crashes):
    broken = pod(name)
    broken["status"] |= {"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}]}
    objects = [
        config_map("coredns", "Corefile", COREFILE.replace("errors", "erors")),
        build.crashing(broken) if crashes else broken,
        *([] if explained else [pod("coredns")]),
    ]
    outcomes = judged(*objects), judged(*objects, check=BY_ID["pod_health"])
    assert all(outcome.findings for outcome in outcomes)
    assert list(links(*outcomes).values()) == ["stored_settings:unknown_plugin"] * explained


def test_pod_security_explains_the_pods_that_were_refused():
    labels = {"pod-security.kubernetes.io/enforce": "baseline"}
    agents = build.daemon_set(namespace="kube-system")
    name, agent = agents["metadata"]["name"], pod("a", hostPID=True)
    agent["metadata"]["ownerReferences"] = [{"kind": "DaemonSet", "name": name, "controller": True}]
    refusal = {
        "kind": "Event",
        "metadata": {"namespace": "kube-system", "name": "refusal"},
        "involvedObject": {"kind": "DaemonSet", "namespace": "kube-system", "name": name},
        "type": "Warning",
        "reason": "FailedCreate",
        "lastTimestamp": ago(hours=0),
        "message": 'Error creating: pods "a" is forbidden: violates PodSecurity "baseline:latest": host namespaces',
    }
    cause = judged(
        {"kind": "Namespace", "metadata": {"name": "kube-system", "labels": labels}}, agent, check=pod_return
    )
    symptom = run_check(BY_ID["daemonset_images"], [agents, faults.node(), refusal])
    assert links(cause, symptom) == {"daemonset_images:pods_missing": "pod_return:pod_security"}
