import pytest

from plugins.module_utils._checks.nodes.node_health import node_health
from plugins.module_utils._checks.nodes.node_runtime import node_runtime
from tests.unit.harness import codes, links, run_check
from tests.unit.module_utils._checks import kubeadm_builders as build

SOCKET = "kubeadm.alpha.kubernetes.io/cri-socket"


def node(minor, runtime, socket="unix:///run/containerd/containerd.sock", suffix="", **arguments):
    return build.node(
        "host1", f"v1.{minor}.1{suffix}", annotations={SOCKET: socket}, containerRuntimeVersion=runtime, **arguments
    )


def before(target, *objects, **intent):
    version = objects[0]["status"]["nodeInfo"]["kubeletVersion"][1:]
    return run_check(node_runtime, build.cluster(*objects, version=version), "pre", target, **intent)


@pytest.mark.parametrize(
    ("the_node", "target", "found"),
    [
        (node(23, "docker://20.10.7", "/var/run/dockershim.sock"), "1.24", [("dockershim", "fail")]),
        (node(23, "docker://20.10.7", "/var/run/dockershim.sock"), "1.23.17", []),
        (node(23, "docker://20.10.7", "unix:///var/run/cri-dockerd.sock"), "1.24", []),
        (node(24, "docker://20.10.7", ""), "1.25", []),
        (node(23, "docker://20.10.7", "", "-eks-1"), "1.24", [("dockershim", "warn")]),
        (node(25, "containerd://1.5.9-0ubuntu3"), "1.26", [("runtime_too_old", "fail")]),
        (node(23, "containerd://1.6.2", "/var/run/dockershim.sock"), "1.24", [("wrong_socket", "warn")]),
        (node(27, "containerd://1.6.2", "unix:///var/run/crio/crio.sock"), "1.28", [("wrong_socket", "warn")]),
        (node(27, "containerd://1.6.2", "unix:///run/docker/containerd/containerd.sock"), "1.28", []),
        (node(25, "cri-o://1.22.5", "/run/crio/crio.sock"), "1.26", [("runtime_too_old", "fail")]),
        (node(24, "containerd://1.5.9"), "1.25", []),
        (node(25, "containerd://1.6.0"), "1.26", []),
        (node(25, "containerd://1.5.13-k3s1", suffix="+k3s1"), "1.26", []),
        (node(25, "containerd://Unknown"), "1.26", []),
        (
            node(32, "containerd://1.7.2", kernelVersion="4.18.0-553.el8_10.x86_64"),
            "1.33",
            [("kernel_too_old", "fail")],
        ),
        (
            node(31, "containerd://1.7.2", kernelVersion="4.18.0-553.el8_10.x86_64"),
            "1.32",
            [("kernel_too_old", "warn")],
        ),
        (node(33, "containerd://1.7.2", kernelVersion="4.18.0-553.el8_10.x86_64"), "1.34", []),
        (node(32, "containerd://1.7.2", kernelVersion="10.0.17763.5936"), "1.33", []),
    ],
)
def test_what_the_target_needs(the_node, target, found):
    assert codes(before(target, the_node)) == found


def test_it_fails_for_an_assumed_target_and_spares_a_worker_that_stays():
    old = node(25, "containerd://1.5.9")
    assert before("1.26", old, target_origin="next_minor").status == "fail"
    assert before("1.26", old, scope="control_plane").status == "pass"


@pytest.mark.parametrize(("runtime", "words"), [("containerd://1.7.2", "recommend 2.x"), ("cri-o://1.35.1", "to 1.36")])
def test_a_makers_recommendation_is_advice(runtime, words):
    outcome = before("1.36", node(35, runtime, socket=""))
    assert (outcome.status, words in outcome.advice[0]) == ("pass", True)
    assert before("1.35.4", node(35, runtime)).advice == []


@pytest.mark.parametrize("kubelet", [25, 26])
def test_afterwards_it_is_why_the_node_is_down(kubelet):
    source = build.cluster(node(kubelet, "containerd://1.5.9", ready=False), version="1.26.4")
    found = links(run_check(node_runtime, source), run_check(node_health, source))
    assert found == {"node_health:not_ready": "node_runtime:runtime_too_old"}


def test_dockershims_flags_are_one_cause_with_it(tmp_path):
    host = build.staged_node(tmp_path, {build.FLAGS: "KUBELET_KUBEADM_ARGS=--network-plugin=cni"}, "1.23.1")
    shim = before("1.24", node(23, "docker://20.10.7", "/var/run/dockershim.sock"))
    found = links(host.check("kubelet_config", target_version="1.24"), shim)
    assert found == {"kubelet_config:removed_flag": "node_runtime:dockershim"}
