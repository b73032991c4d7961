"""The checkout is a stand-in here. tests/integration/test_kubespray_checkout.py has Ansible work one out."""

import json
import subprocess
from dataclasses import replace

import pytest

from plugins.module_utils._checks.declaration import Observed
from plugins.module_utils._checks.kubespray.check import kubespray_inventory
from plugins.module_utils._evidence.checkout import Assertion, Checkout
from plugins.module_utils._evidence.identity import identify
from plugins.module_utils._evidence.snapshot import Snapshot
from plugins.module_utils._model.plan import Run
from plugins.module_utils._run.judge import observe
from plugins.module_utils._run.runner import evaluate
from tests.unit.harness import MemorySource, codes
from tests.unit.module_utils._checks import kubeadm_builders as build
from tests.unit.staged_host import KUBEADM_NODE, StagedHost, inventory, only_finding, status

DEFAULTS = {
    "runc_binary_checksum": "{{ runc_checksums[image_arch][runc_version] }}",
    "ctl_checksum": "{{ ctl_checksums[image_arch][calico_ctl_version] }}",
    "calico_ctl_version": "{{ calico_version }}",
    "kube_feature_gates": [],
    "cilium_hubble_metrics": {},
}
VALUES = {
    "kubelet_checksums": {"amd64": {"1.34.2": "a", "1.34.1": "b", "1.33.5": "c"}},
    "runc_checksums": {"amd64": {"1.3.4": "a", "1.3.2": 0}, "arm64": {"1.3.3": "a"}},
    "ctl_checksums": {"amd64": {"3.30.1": "a"}},
    "kube_version": "1.34.2",
}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    return StagedHost(tmp_path_factory.mktemp("host"), {"/etc/kubernetes/kubelet.env": "A=1\n"})


def check(host, target, variables, assertions=None, options=None):
    """With `assertions`, there is a checkout."""
    variables = {"kube_network_plugin": "calico"} | variables
    known = replace(inventory(["kube_node"]), variable=variables.get, names=variables.keys)
    if assertions is not None:
        checkout = Checkout("/srv/kubespray", DEFAULTS, (VALUES | variables).get, lambda: assertions)
        known = replace(known, checkout=lambda folder: checkout)
    result = host.check("kubespray_inventory", options, inventory=known, target_version=target)
    assert "hush" not in json.dumps(result)
    return result


@pytest.mark.parametrize(
    ("minor", "variables"),
    [
        (31, {"kubeadm_patches": {"enabled": True, "source_dir": "/hush"}}),
        (31, {"cloud_provider": "openstack"}),
        (32, {"etcd_version": "v3.5.21"}),
        (33, {"kube_network_plugin": "weave"}),
        (35, {"kubelet_static_pod_path": "/hush"}),
    ],
)
def test_a_change_counts_from_the_minor_that_no_older_kubespray_installs(host, minor, variables):
    finding = only_finding(check(host, f"1.{minor}", variables))
    assert (finding["code"], finding["status"], finding["subject"]) == (
        "refused",
        "fail",
        f"host1:{next(iter(variables))}",
    )
    assert status(check(host, f"1.{minor - 1}", variables)) == "pass"


def test_a_sound_inventory_passes_and_says_that_no_checkout_was_asked(host):
    sound = {"kubeadm_patches": [{"target": "etcd"}], "cloud_provider": "external", "kube_version": "1.35.1"}
    (row,) = check(host, "1.35", sound)["checks"]
    assert (row["status"], "No checkout" in row["reason"]) == ("pass", True)


def test_another_installer_or_inventory_is_skipped(host, tmp_path):
    assert status(check(StagedHost(tmp_path, KUBEADM_NODE | {"/etc/kubernetes/admin.conf": "a"}), "1.35", {})) == "skip"
    assert status(host.check("kubespray_inventory", inventory=inventory(["kube_node"]))) == "skip"


def test_without_a_target_the_inventory_names_it(host):
    assert codes(check(host, None, {"kube_version": "v1.32.4"})) == [("refused", "fail")]
    assert codes(check(host, None, {"kube_version": "v1.31.9"})) == []


@pytest.mark.parametrize(
    ("target", "variables", "expected"),
    [
        ("1.34", {"runc_version": "1.3.3", "calico_version": "3.30.1", "cilium_hubble_metrics": ["dns"]}, []),
        ("1.34", {"runc_version": "1.3.2"}, [("unknown_version", "fail")]),
        ("1.34", {"runc_version": "1.1.0", "runc_binary_checksum": "a"}, []),
        ("1.34", {"calico_version": "3.28.0"}, [("unknown_version", "fail")]),
        ("1.34", {"kube_feature_gates": {"A": "hush"}}, [("wrong_type", "warn")]),
        ("1.34.2", {"kube_version": "1.34.1"}, [("wrong_version", "warn")]),
        ("1.33", {}, [("wrong_version", "warn")]),
        ("1.35", {"runc_version": "1.4.0"}, [("unknown_version", "warn")]),
    ],
)
def test_the_checkouts_defaults_and_checksums(host, target, variables, expected):
    assert codes(check(host, target, variables, [])) == expected


def test_a_checkout_that_was_named_must_have_the_target(host):
    assert codes(check(host, "1.34.9", {}, [], {"checkout": "/srv/kubespray"})) == [("unknown_version", "fail")]


def test_one_variable_is_one_finding_and_what_was_not_worked_out_is_noted(host):
    assertions = [Assertion("A", "a", False, ["kube_network_plugin"]), Assertion("B", "b", None)]
    result = check(host, "1.34", {"kube_network_plugin": "weave"}, assertions)
    assert (codes(result), "1 of the 2 assertions" in result["checks"][0]["reason"]) == ([("refused", "fail")], True)


def test_only_the_first_host_of_a_group_in_the_play_asks_the_checkout(host):
    variables = {"groups": {"all": ["a", "host1"], "kube_node": ["a", "host1"]}, "runc_version": "1.0.0"}
    assert status(check(host, "1.34", variables, [])) == "pass"
    assert status(check(host, "1.34", variables | {"ansible_play_hosts_all": ["host1"]}, [])) == "fail"


def compared(host, variables, node="host1"):
    networking = {"serviceSubnet": "10.9.0.0/18,fd00::/116", "podSubnet": "10.8.0.0/18", "dnsDomain": "lab.test"}
    objects = [
        build.mirror_pod(),
        build.stored_config(imageRepository="old.lab.test/k8s", networking=networking),
        {
            "kind": "Node",
            "metadata": {"name": node},
            "status": {"nodeInfo": {"containerRuntimeVersion": "containerd://2.0.5"}},
        },
    ]
    snapshot = Snapshot(MemorySource(objects))
    cluster = observe(kubespray_inventory.observer, snapshot, identify(snapshot), Run("pre"))["data"]
    hosts = {"host1": check(host, "1.34", variables)["observations"]["checks"]["kubespray_inventory"]}
    observed = Observed("pre", None, hosts, cluster, None, {"host1": node})
    return evaluate(kubespray_inventory, lambda: kubespray_inventory.compare(observed), "host1")


@pytest.mark.parametrize(
    ("variables", "code"),
    [
        ({"kube_service_addresses": "10.9.0.0/18", "container_manager": "containerd"}, None),
        ({"kube_image_repo": "new.lab.test", "kubeadm_image_repo": "old.lab.test/k8s"}, None),
        ({"kube_image_repo": "me:hush@new.lab.test"}, None),
        ({"cluster_name": "shop", "dns_domain": "lab.test", "containerd_version": "2.1.0"}, None),
        ({"kube_pods_subnet": "10.7.0.0/18", "ipv4_stack": False}, None),
        ({"kube_pods_subnet": "10.7.0.0/18"}, "differs"),
        ({"cluster_name": "shop"}, "differs"),
        ({"container_manager": "crio"}, "differs"),
        ({"containerd_version": "1.7.27"}, "wrong_version"),
    ],
)
def test_the_inventory_against_the_cluster(host, variables, code):
    assert codes(compared(host, variables)) == ([(code, "warn")] if code else [])


def test_the_fix_for_a_new_repository_changes_only_kubernetes_own(host):
    (finding,) = compared(host, {"kube_image_repo": "new.lab.test:5/k8s"}).records()
    (edit,) = (part for part in finding["fix"]["steps"][0]["command"].split(" && ") if part.startswith("sed"))
    stored = "dns:\n  imageRepository: a\nimageRepository: old.lab.test/k8s\n"
    done = subprocess.run(["sh", "-c", edit.partition(' < "$old')[0]], input=stored, capture_output=True, text=True)
    assert done.stdout == stored.replace("old.lab.test", "new.lab.test:5")


def test_the_node_must_have_the_name_that_kubespray_goes_by(host):
    assert codes(compared(host, {}, "host1.lab.test")) == [("wrong_name", "warn")]
    assert codes(compared(host, {"kube_override_hostname": "HOST1.lab.test"}, "host1.lab.test")) == []
    assert codes(compared(host, {"cloud_provider": "aws"}, "host1.lab.test")) == []


@pytest.mark.parametrize(("pinned", "verdict"), [("1.31.4", "fail"), ("1.31.9", "pass")])
def test_a_version_that_was_not_raised_yet_is_not_the_target(tmp_path, pinned, verdict):
    host = StagedHost(tmp_path, {"/etc/kubernetes/kubelet.env": "A=1\n"}).tools(kubelet="echo Kubernetes v1.31.4")
    assert status(check(host, None, {"kube_version": pinned, "etcd_version": "v3.5.16"})) == verdict
