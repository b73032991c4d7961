import pytest

from plugins.module_utils._checks.addons.core_addons import core_addons
from tests.unit.harness import MemorySource, codes, run_check
from tests.unit.module_utils._checks import workload_builders as build
from tests.unit.module_utils._checks.readiness_builders import archive, node

KUBEADM = build.pod("etcd-a", namespace="kube-system", labels={"tier": "control-plane"})
EKS = node("a", "v1.33.4-eks-4f4795d")


def proxy(tag, image="registry.k8s.io/kube-proxy"):
    return build.daemon_set({"kube-proxy": f"{image}:{tag}"}, "kube-proxy", "kube-system")


def coredns(tag):
    return build.workload("Deployment", "coredns", "kube-system", {"coredns": f"coredns/coredns:{tag}"}, {}, {})


@pytest.mark.parametrize(
    ("tag", "target", "found"),
    [
        ("v1.33.4", "1.34", []),
        ("v1.31.0", "1.34", []),
        ("v1.30.0-minimal-eksbuild.3", "1.33.5", []),
        ("v1.30.0-minimal-eksbuild.3", "1.34", [("proxy_skew", "fail")]),
        ("v1.29.9", "1.33.5", [("proxy_skew", "fail")]),
        ("v1.34.0", "1.34", [("proxy_skew", "fail")]),
        # It is the target that is wrong.
        ("v1.33.4", "1.37", []),
    ],
)
def test_kube_proxy_before(tag, target, found):
    assert codes(run_check(core_addons, [proxy(tag)], "pre", target)) == found


def test_an_assumed_target_only_warns():
    assert run_check(core_addons, [proxy("v1.30.0")], "pre", "1.34", target_origin="next_minor").status == "warn"


def test_before_1_25_it_may_trail_by_two():
    source = MemorySource([proxy("v1.22.0", "mcr.microsoft.com/hyperkube")], "1.24.3")
    assert run_check(core_addons, source, "pre", "1.25").status == "fail"


@pytest.mark.parametrize(
    ("installer", "tag", "target", "status", "fix"),
    [
        (KUBEADM, "v1.32.8", "1.33", "fail", "kubeadm upgrade node phase addon kube-proxy"),
        (KUBEADM, "v1.33.1", "1.33.4", "fail", "kubeadm upgrade node phase addon kube-proxy"),
        (EKS, "v1.32.0-eksbuild.2", "1.33", "warn", "aws eks update-addon"),
        (node("a"), "v1.32.8", "1.33", "warn", "the tool that installed it"),
    ],
)
def test_kube_proxy_left_behind(installer, tag, target, status, fix):
    (finding,) = run_check(core_addons, [installer, proxy(tag)], target=target).findings
    assert (finding.code.name, finding.status, fix in finding.remedy) == ("left_behind", status, True)


@pytest.mark.parametrize(
    ("installer", "tag", "target"),
    [
        (KUBEADM, "v1.33.4", "1.33.4"),
        (KUBEADM, "v1.32.8", None),
        (KUBEADM, "v1.33.4", "1.34"),
        (EKS, "v1.33.0-eksbuild.2", "1.33.4"),
    ],
)
def test_what_is_not_due_passes(installer, tag, target):
    assert run_check(core_addons, [installer, proxy(tag)], target=target).status == "pass"


@pytest.mark.parametrize(
    ("installer", "tag", "phase", "status"),
    [
        (KUBEADM, "v1.11.3", "post", "warn"),
        (KUBEADM, "v1.12.0", "post", "pass"),
        (KUBEADM, "v1.11.3", "pre", "pass"),
        (EKS, "v1.11.3", "post", "pass"),
    ],
)
def test_only_kubeadms_coredns_must_follow(installer, tag, phase, status):
    assert run_check(core_addons, [installer, proxy("v1.33.4"), coredns(tag)], phase, "1.33").status == status


def test_a_cluster_without_kube_proxy_is_skipped_and_a_source_without_it_unknown():
    assert run_check(core_addons, []).status == "skip"
    assert run_check(core_addons, archive([], absent=["DaemonSet", "Pod"])).status == "unknown"


def proxy_pod(tag, on="a", **more):
    return build.pod(
        f"kube-proxy-{on}", {"kube-proxy": f"rancher/hardened-kubernetes:{tag}"}, "kube-system", on, **more
    )


@pytest.mark.parametrize(("kubelet", "status"), [("v1.33.4+rke2r1", "fail"), ("v1.29.1+rke2r1", "skip")])
def test_a_static_pod_counts_where_its_node_has_moved_on_without_it(kubelet, status):
    static = proxy_pod("v1.29.1-rke2r1-build20240117", annotations={"kubernetes.io/config.mirror": "1"})
    assert run_check(core_addons, [node("a", kubelet), static]).status == status


def test_its_pods_stand_in_for_a_daemon_set_that_was_not_saved():
    pods = [proxy_pod("v1.29.1", on, owner=("DaemonSet", "kube-proxy")) for on in "ab"]
    (finding,) = run_check(core_addons, archive(pods, absent=["DaemonSet"])).findings
    assert (finding.code.name, str(finding.subject)) == ("proxy_skew", "DaemonSet/kube-system/kube-proxy")


def test_an_image_with_no_version_is_noted():
    assert "does not show" in run_check(core_addons, [proxy("latest")]).unchecked[0]


@pytest.mark.parametrize(
    ("kubelet", "tag", "phase", "status"),
    [
        ("v1.33.4+rke2r1", "v1.33.2-rke2r1-build20250618", "post", "fail"),
        ("v1.33.4+rke2r2", "v1.33.4-rke2r1-build20250814", "post", "skip"),
        ("v1.33.4+rke2r1", "v1.33.2-rke2r1-build20250618", "pre", "skip"),
        # A provider pairs its builds as it likes.
        ("v1.33.4-gke.1000", "v1.33.2-gke.500", "post", "skip"),
    ],
)
def test_a_static_pod_of_rke2_must_follow_its_nodes_patch_release(kubelet, tag, phase, status):
    static = proxy_pod(tag, annotations={"kubernetes.io/config.mirror": "1"})
    outcome = run_check(core_addons, [node("a", kubelet), static], phase=phase, target="1.33.4")
    assert outcome.status == status
    assert all(one.fix.steps[-1].command.endswith("restart rke2-agent") for one in outcome.findings)
