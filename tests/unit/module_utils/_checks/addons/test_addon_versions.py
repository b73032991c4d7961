import pytest

from plugins.module_utils._checks.addons.addon_versions.check import addon_versions
from plugins.module_utils._model.errors import BadInput
from plugins.module_utils._model.versions import Version
from plugins.module_utils._releases.addons import ADDONS
from tests.unit.harness import MemorySource, codes, run_check
from tests.unit.module_utils._checks import workload_builders as build
from tests.unit.module_utils._checks.readiness_builders import openshift

CERT_MANAGER = "quay.io/jetstack/cert-manager-controller"


def running(image, name="istiod", namespace="tools", replicas=1, **metadata):
    return build.workload("Deployment", name, namespace, image, {"replicas": replicas}, {}, **metadata)


def before(*objects, now="1.32.4", target="1.33", **intent):
    workloads = [running(one) if isinstance(one, str) else one for one in objects]
    return run_check(addon_versions, MemorySource(workloads, now), "pre", target, **intent)


OUTGROWN = {
    "Argo CD": ("quay.io/argoproj/argocd:v3.0.6", "3.1"),
    "Calico": ("docker.io/calico/node:v3.29.3", "3.30"),
    "cert-manager": (f"{CERT_MANAGER}:v1.16.2", "1.17"),
    "Cilium": (f"quay.io/cilium/cilium:v1.17.3@sha256:{'a' * 64}", "1.18"),
    "ingress-nginx": ("registry.k8s.io/ingress-nginx/controller:v1.12.1", "1.13"),
    "Istio": ("docker.io/istio/pilot:1.25.2-distroless", "1.26"),
    "Karpenter": ("public.ecr.aws/karpenter/controller:1.3.3", "1.5"),
    "KEDA": ("ghcr.io/kedacore/keda:2.17.1", "2.18"),
    "Kyverno": ("reg.kyverno.io/kyverno/kyverno:v1.14.1", "1.15"),
    "Longhorn": ("rancher/mirrored-longhornio-longhorn-manager:v1.8.1", "1.8.2"),
    "Rook": ("rook/ceph:v1.16.7", "1.17"),
    "cluster-autoscaler": ("registry.k8s.io/autoscaling/cluster-autoscaler:v1.32.0", "1.33"),
}


@pytest.mark.parametrize("name", ADDONS)
def test_each_add_on_warns_outside_its_range_and_passes_at_the_release_that_we_name(name):
    image, successor = OUTGROWN[name]
    (finding,) = before(image).findings
    assert (finding.code.name, finding.status, name in finding.message) == ("unsupported", "warn", True)
    assert f" to {successor}" in finding.remedy
    outcome = before(f"{image.partition(':')[0]}:v{successor}")
    assert (outcome.status, outcome.examined, outcome.reasons) == ("pass", 1, [])


@pytest.mark.parametrize("image", ["harbor.example.com:5000/proxy/calico/node:v3.29.0", "mirror/calico-node:v3.29.0"])
def test_a_mirror_is_seen_through(image):
    assert before(image).status == "warn"


@pytest.mark.parametrize(
    "workload",
    [
        "rancher/hardened-cluster-autoscaler:v1.10.2",
        "registry.k8s.io/cpa/cluster-proportional-autoscaler:v1.8.8",
        "nginx/nginx-ingress:1.12.0",
        "rancher/nginx-ingress-controller:nginx-1.0.2-hardened2",
        "mcr.microsoft.com/oss/cilium/cilium:1.14.10",
        "quay.io/cilium/hubble-ui:v0.13.0",
        "ghcr.io/kedacore/keda-admission-webhooks:2.10.0",
        running("shop/pilot:1.14.0", name="autopilot"),
        running("calico/node:v3.24.0", replicas=0),
    ],
)
def test_namesakes_and_what_a_distribution_upgrades_are_left_out(workload):
    outcome = before(workload)
    assert (outcome.status, outcome.examined) == ("pass", 0)


@pytest.mark.parametrize(
    ("image", "target"),
    [
        (f"{CERT_MANAGER}:v9.0.0", "1.33"),
        (f"{CERT_MANAGER}:latest", "1.33"),
        (f"{CERT_MANAGER}@sha256:{'a' * 64}", "1.33"),
    ],
)
def test_what_the_table_does_not_know_is_a_note(image, target):
    outcome = before(image, target=target)
    assert (outcome.status, len(outcome.unchecked)) == ("pass", 1)


def test_a_target_beyond_every_table_is_unknown():
    assert before(f"{CERT_MANAGER}:v1.21.0", target="1.45").status == "unknown"


def test_the_label_tells_the_release_of_an_image_with_no_tag():
    pinned = running(f"{CERT_MANAGER}@sha256:{'a' * 64}", labels={"app.kubernetes.io/version": "v1.16.2"})
    assert before(pinned).status == "warn"


def test_a_release_older_than_the_table_is_outside_its_range():
    assert "Calico 3.22.5 is older than 3.24" in before("calico/node:v3.22.5").findings[0].message


def test_one_release_is_one_finding_and_two_revisions_are_two():
    old = [running("istio/pilot:1.24.0", name) for name in ("istiod", "istiod-east")]
    assert len(before(*old, running("istio/pilot:1.25.0", "istiod-canary")).findings) == 2


@pytest.mark.parametrize(
    ("image", "now", "target", "said"),
    [
        ("cluster-autoscaler:v1.32.0", "1.32.4", "1.33", "No release of cluster-autoscaler supports both"),
        ("ingress-nginx/controller:v1.15.1", "1.35.0", "1.36", "retired"),
        ("kedacore/keda:2.17.0", "1.36.0", "1.37", "a release that its makers list for Kubernetes 1.37"),
    ],
)
def test_where_no_release_supports_both_ends(image, now, target, said):
    assert said in before(image, now=now, target=target).findings[0].remedy


@pytest.mark.parametrize(("origin", "status"), [("given", "fail"), ("next_minor", "fail")])
def test_only_a_known_break_fails(origin, status):
    outcome = before("kedacore/keda:2.8.2", now="1.25.9", target="1.26", target_origin=origin)
    assert (codes(outcome), "KEDA to 2.10" in outcome.findings[0].remedy) == ([("breaks", status)], True)


def test_a_patch_upgrade_is_only_advised_before_and_after():
    calico = running("calico/node:v3.28.0")
    after = run_check(addon_versions, [calico], "post", "1.33.4", started_from=Version(1, 33, 1))
    for outcome in before(calico, target="1.32.9"), after:
        assert (outcome.status, len(outcome.advice)) == ("pass", 1)
    assert run_check(addon_versions, [calico], "post", "1.33.4", started_from=Version(1, 32, 1)).status == "warn"


def test_kubespray_will_upgrade_its_own_network_plugin():
    mark = build.pod("nodelocaldns", namespace="kube-system")
    assert before(running("calico/node:v3.29.3", namespace="kube-system"), mark).status == "pass"


def test_openshift_is_judged_by_its_kubernetes():
    outcome = before(OUTGROWN["Kyverno"][0], openshift("4.19.3"), target="4.20")
    assert "not on 1.33" in outcome.findings[0].message


def test_users_add_add_ons_and_override_our_rows():
    mine = {
        "acme": {"images": ["acme/operator"], "releases": ["2.4=1.31-1.32", "2.5=1.32-1.34"]},
        "longhorn": {"releases": ["1.8=1.29-1.33"]},
    }
    (finding,) = before("acme/operator:2.4.1", OUTGROWN["Longhorn"][0], options={"addons": mine}).findings
    assert "upgrade acme to 2.5" in finding.remedy


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("text", "must be a mapping"),
        ({"images": ["a"]}, "both images and releases"),
        ({"image": "a"}, "unknown key image"),
        ({"images": ["a:1"], "releases": ["1.0=1.30-1.31"]}, "with its tag"),
        ({"images": ["a"], "releases": ["1.0=1.30-1.31", "1.1=1.33-1.31"]}, "Release 2 "),
    ],
)
def test_a_bad_row_names_itself(entry, said):
    with pytest.raises(BadInput, match=said) as refusal:
        before(options={"addons": {"acme": entry}})
    assert "acme" in refusal.value.message


@pytest.mark.parametrize(
    ("image", "stops"),
    [
        ("quay.io/cilium/cilium:v1.15.4", "1.16 and 1.17"),
        ("rook/ceph:v1.15.2", "1.16"),
        ("rook/ceph:v1.16.2", ""),
        ("ghcr.io/kedacore/keda:2.15.0", ""),
    ],
)
def test_an_add_on_that_skips_no_minor_is_told_its_stops(image, stops):
    (finding,) = before(image).findings
    assert finding.remedy.partition("latest patch of ")[2] == (stops and f"{stops} on the way.")


@pytest.mark.parametrize(("target", "status"), [("1.25", "pass"), ("1.26", "warn")])
def test_a_release_before_the_first_row_does_not_reach_the_end_of_that_row(target, status):
    assert before("quay.io/cilium/cilium:v1.11.2", now="1.24.3", target=target).status == status


@pytest.mark.parametrize(
    ("image", "namespace", "found"),
    [
        ("docker.io/calico/node:v3.22.1", "calico-system", [("breaks", "fail")]),
        ("docker.io/calico/node:v3.22.1", "kube-system", [("unsupported", "warn")]),
        ("mcr.microsoft.com/oss/calico/node:v3.20.6", "calico-system", [("breaks", "warn")]),
        ("mcr.microsoft.com/oss/calico/node:v3.23.3", "calico-system", []),
    ],
)
def test_a_break_may_hold_for_one_way_to_install_and_warns_for_a_providers_copy(image, namespace, found):
    assert codes(before(running(image, namespace=namespace), now="1.24.3", target="1.25")) == found
