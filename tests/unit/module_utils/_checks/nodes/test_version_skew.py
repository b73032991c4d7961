import json

import pytest

from plugins.module_utils._checks.nodes.version_skew.check import version_skew
from tests.fixtures.openshift import infrastructure
from tests.unit.harness import MemorySource, codes, run_check
from tests.unit.module_utils._checks.kubeadm_builders import mirror_pod
from tests.unit.module_utils._checks.readiness_builders import MASTER, archive, node, openshift, pod


def judge(server, *objects, phase="post", **intent):
    return run_check(version_skew, MemorySource(objects, server), phase, **intent)


@pytest.mark.parametrize(
    ("server", "kubelet", "target", "code"),
    [
        ("1.33.4", "v1.31.9-eks-4f4795d", "1.34", None),
        ("1.33.4", "v1.30.1", "1.34", "too_old_for_target"),
        ("1.33.4", "v1.30.1", "1.33.5", None),
        ("1.33.4", "v1.29.1", "1.34", "too_old"),
        ("1.33.4", "v1.33.9", "1.34", None),
        ("1.33.4", "v1.34.0", "1.34", "too_new"),
        ("1.26.0", "v1.24.0", "1.27", "too_old_for_target"),
        ("1.27.0", "v1.25.0", "1.28", None),
        ("3.7.0", "v1.7.6+a08f5eeb62", "3.9", None),
        ("3.10.0", "v1.10.0+b81c8f8", "3.11", None),
        ("3.11.0", "v1.10.0+b81c8f8", "3.12", None),
        ("3.10.0", "v1.9.1+a0ce1bc657", "3.11", "too_old_for_target"),
    ],
)
def test_the_kubernetes_skew_policy(server, kubelet, target, code):
    assert codes(judge(server, node("a", kubelet), phase="pre", target=target)) == [(code, "fail")] * bool(code)


@pytest.mark.parametrize(
    ("release", "server", "kubelet", "target", "code"),
    [
        ("4.14.1", "1.27.6", "v1.27.6+f67aeb3", "4.16", None),
        ("4.15.1", "1.28.6", "v1.27.6+f67aeb3", "4.16", None),
        ("4.16.1", "1.29.6", "v1.28.6+f67aeb3", "4.17", "too_old_for_target"),
        ("4.15.1", "1.28.6", "v1.26.6+f67aeb3", "4.16", "too_old"),
        ("4.2.1", "1.14.6", "v1.14.6+c07e432", "4.3", None),
        ("5.1.0", "1.37.0", "v1.35.0", "5.2", None),
    ],
)
def test_openshift_is_stricter(release, server, kubelet, target, code):
    outcome = judge(server, openshift(release), node("a", kubelet), phase="pre", target=target)
    assert codes(outcome) == [(code, "fail")] * bool(code)


def test_halfway_through_an_eus_update_the_new_server_sets_the_rule():
    nodes = node("m", "v1.29.6", MASTER), node("w", "v1.27.6")
    assert judge("1.29.6", openshift("4.15.1"), *nodes, target="4.16", scope="control_plane").status == "pass"


@pytest.mark.parametrize(("server", "waits"), [("1.33.4", False), ("1.34.3", True)])
def test_a_node_left_behind_fails_and_is_waited_for_once_the_control_plane_has_arrived(server, waits):
    (finding,) = judge(server, node("a"), target="1.34").findings
    assert (finding.code.name, finding.status, bool(finding.patience)) == ("left_behind", "fail", waits)


@pytest.mark.parametrize(("target", "status"), [("1.34", "pass"), ("1.34.3", "fail")])
def test_the_patch_counts_only_if_the_target_has_one(target, status):
    assert judge("1.34.3", node("a", "v1.34.1"), target=target).status == status


def test_openshifts_patch_is_not_the_kubelets():
    assert judge("1.29.6", openshift("4.16.30"), node("a", "v1.29.6+f67aeb3"), target="4.16.30").status == "pass"


@pytest.mark.parametrize(("kubelet", "status"), [("v1.34.1", "pass"), ("v1.32.1", "warn")])
def test_old_nodes_do_not_fail_where_no_upgrade_was_asked_for(kubelet, status):
    assert judge("1.34.3", node("a", kubelet), target="1.34.3", target_origin="current").status == status


def test_the_scope_spares_workers_but_not_masters():
    outcome = judge("1.34.3", node("m", labels=MASTER), node("w"), target="1.34", scope="control_plane")
    assert [str(finding.subject) for finding in outcome.findings] == ["Node/m"]
    assert outcome.observation["rollouts"] == [{"subject": "Kubelets at 1.34", "desired": 1, "updated": 0, "ready": 1}]


@pytest.mark.parametrize(("name", "status"), [("done", "pass"), ("waiting", "fail"), ("absent", "unknown")])
def test_a_hook_judges_its_own_node_whichever_master_answers(name, status):
    assert judge("1.33.4", node("done", "v1.34.3"), node("waiting"), target="1.34", node=name).status == status


def test_a_master_hook_of_openshift_3_comes_before_its_kubelet():
    assert judge("3.11.0", node("m", "v1.10.0+b81c8f8", MASTER), target="3.11", node="m").status == "pass"


def test_many_nodes_make_one_finding():
    (finding,) = judge("1.34.3", *(node(f"n{n}") for n in range(9)), target="1.34").findings
    assert (str(finding.subject), finding.details["count"]) == ("Kubelet/1.33.4", 9)


def test_a_virtual_kubelet_has_no_version_to_judge():
    assert judge("1.33.4", node("a"), node("v", "v1.19.10-vk", {"type": "virtual-kubelet"})).status == "pass"


def test_a_node_without_a_version_is_unknown():
    assert judge("1.33.4", node("a", None)).status == "unknown"


def test_an_archive_with_only_some_nodes_is_unknown():
    assert run_check(version_skew, archive([node("a")], partial=["Node"])).status == "unknown"


def test_the_node_pools_of_a_hosted_control_plane_may_trail_further():
    hosted = openshift("4.18.1"), infrastructure(topology="External")
    assert judge("1.31.6", *hosted, node("a", "v1.29.6"), phase="pre", target="4.19").status == "pass"
    (finding,) = judge("1.31.6", *hosted, node("a", "v1.28.6"), phase="pre", target="4.19").findings
    assert finding.code.name == "too_old_for_target"
    assert "node pool" in finding.remedy


def test_openshifts_release_is_named_beside_its_kubernetes():
    (finding,) = judge("1.29.6", openshift("4.16.1"), node("a", "v1.28.6"), target="4.16").findings
    assert finding.message.endswith("to 1.29, the Kubernetes of 4.16.")


def test_an_assumed_target_is_said_to_be_assumed():
    outcome = judge("1.33.4", node("a", "v1.30.1"), phase="pre", target="1.34", target_origin="next_minor")
    assert "1.34 is assumed" in outcome.findings[0].message


@pytest.mark.parametrize(
    ("kubelet", "words"), [("v1.33.4-eks-4f4795d", "update-nodegroup-version"), ("v1.33.4+k3s1", "restart k3s-agent")]
)
def test_the_remedy_follows_the_installer(kubelet, words):
    assert words in judge("1.34.3", node("a", kubelet), target="1.34").findings[0].remedy


def static(on, version, program="kube-apiserver", *flags):
    labels = {"labels": {"tier": "control-plane", "component": program}}
    containers = [{"name": program, "image": f"registry.k8s.io/{program}:v{version}", "command": [program, *flags]}]
    return pod(f"{program}-{on}", on, namespace="kube-system", owner="Node", metadata=labels, containers=containers)


@pytest.mark.parametrize(
    ("other", "intent", "status"),
    [
        (static("b", "1.32.8"), {"target": "1.34"}, "fail"),
        (static("b", "1.32.8", "kube-scheduler"), {"target": "1.34"}, "fail"),
        (static("b", "1.32.8"), {"target": "1.34", "target_origin": "next_minor"}, "warn"),
        (static("b", "1.31.8"), {"target": "1.34", "target_origin": "next_minor"}, "fail"),
        (static("b", "1.32.8"), {"target": "1.33"}, None),
        (static("b", "1.33.1"), {"target": "1.35"}, None),
    ],
)
def test_a_master_that_missed_an_upgrade_must_catch_up_first(other, intent, status):
    outcome = judge("1.33.4", node("a"), static("a", "1.33.4"), other, phase="pre", **intent)
    found = [(one.code.name, one.status, str(one.subject)) for one in outcome.findings]
    assert found == [("servers_apart", status, "Node/b")] * bool(status)


def test_the_servers_of_k3s_are_as_old_as_their_kubelets():
    servers = node("a", "v1.33.4+k3s1", MASTER), node("b", "v1.32.4+k3s1", MASTER)
    assert codes(judge("1.33.4", *servers, phase="pre", target="1.34")) == [("servers_apart", "fail")]


@pytest.mark.parametrize(
    ("emulated", "kubelet", "found"),
    [
        ("34", "v1.34.1", []),
        ("33", "v1.34.1", [("emulating", "warn"), ("too_new", "fail")]),
        ("33", "v1.33.4", [("emulating", "warn"), ("left_behind", "fail")]),
    ],
)
def test_an_upgrade_is_not_over_while_the_server_emulates(emulated, kubelet, found):
    version = json.dumps({"gitVersion": "v1.34.3", "emulationMajor": "1", "emulationMinor": emulated})
    source = MemorySource([node("a", kubelet)], documents={"/version": version})
    assert codes(run_check(version_skew, source, target="1.34")) == found


@pytest.mark.parametrize(
    ("flags", "scope", "found"),
    [
        (["--emulated-version=1.31"], "all", [("emulation_too_old", "fail"), ("too_old_for_target", "fail")]),
        (["--emulated-version", "kube=1.32"], "all", [("emulating", "warn"), ("too_old_for_target", "fail")]),
        (["--emulated-version=1.34"], "all", [("emulating", "warn"), ("too_old_for_target", "fail")]),
        (["--emulated-version=1.34"], "control_plane", [("too_old_for_target", "fail")]),
    ],
)
def test_the_emulated_version_outlasts_the_upgrade(flags, scope, found):
    objects = node("a", "v1.31.4"), static("a", "1.34.3", "kube-apiserver", *flags)
    assert codes(judge("1.34.3", *objects, phase="pre", target="1.35", scope=scope)) == found


@pytest.mark.parametrize("answering", ["1.33.4", "1.34.3"])
@pytest.mark.parametrize(
    ("ahead", "words"), [("cp1", None), ("cp2", "its own API server, at 1.33.4"), ("w1", "the API server on cp2")]
)
def test_a_kubelet_is_held_to_the_server_that_it_uses(answering, ahead, words):
    servers = [mirror_pod(on="cp1", version="v1.34.3"), mirror_pod(on="cp2", version="v1.33.4")]
    nodes = [node(name, "v1.34.3" if name == ahead else "v1.33.4") for name in ("cp1", "cp2", "w1")]
    findings = judge(answering, *servers, *nodes, phase="pre", target="1.34").findings
    assert [(words in one.message, "control plane on cp2" in one.remedy) for one in findings] == (
        [(True, True)] if words else []
    )
