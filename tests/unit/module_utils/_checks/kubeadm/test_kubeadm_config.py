import json

import pytest

from plugins.module_utils._checks.kubeadm.kubeadm_config import kubeadm_config
from plugins.module_utils._model.errors import NotPermitted
from tests.unit.harness import codes, run_check
from tests.unit.module_utils._checks import kubeadm_builders as build
from tests.unit.module_utils._checks.kubeadm_builders import extra_args, mirror_pod, stored_config

ENCRYPTION = "--encryption-provider-config=/etc/enc/keys.yaml"


def before(*objects, target="1.34", **arguments):
    return run_check(kubeadm_config, list(objects), "pre", target, **arguments)


@pytest.mark.parametrize(
    ("pod", "status", "named", "field"),
    [
        (mirror_pod(ENCRYPTION), "fail", "--encryption-provider-config", "apiServer.extraArgs"),
        (mirror_pod("--oidc-issuer-url", "https://hunter2"), "fail", "--oidc-issuer-url", "apiServer.extraArgs"),
        (mirror_pod("--service-cluster-ip-range=10.0.0.0/8"), "fail", "ip-range", "networking.serviceSubnet"),
        (mirror_pod(program="etcd", data="/var/lib/restored"), "fail", "/var/lib/restored", "etcd.local.dataDir"),
        (
            mirror_pod("--bind-address=0.0.0.0", program="kube-scheduler"),
            "warn",
            "--bind-address",
            "scheduler.extraArgs",
        ),
        (
            mirror_pod("--enable-admission-plugins=NodeRestriction,AlwaysPullImages"),
            "warn",
            "=AlwaysPullImages,",
            "extraArgs",
        ),
        (mirror_pod(env={"TOKEN": "hunter2"}), "warn", "variable TOKEN", "apiServer.extraEnvs"),
        (mirror_pod(mounts=["/var/log/audit"]), "warn", "mount /var/log/audit", "apiServer.extraVolumes"),
    ],
)
def test_an_edit_that_the_stored_configuration_lacks(pod, status, named, field):
    (record,) = before(pod, stored_config()).records()
    assert (record["code"], record["status"]) == ("will_be_lost", status)
    assert (named in record["message"], field in record["remedy"], "hunter2" in json.dumps(record)) == (
        True,
        True,
        False,
    )


def test_what_the_stored_configuration_has_or_implies_is_kept():
    pods = [
        mirror_pod(ENCRYPTION, "--profiling=false", "--etcd-servers=https://b,https://a", mounts=["/etc/enc/"]),
        mirror_pod("--service-cluster-ip-range=10.233.0.0/18,fd00::/108", on="cp2"),
        mirror_pod("--allocate-node-cidrs=true", "--cluster-cidr=10.244.0.0/16", program="kube-controller-manager"),
        mirror_pod(program="etcd", data="/data/etcd"),
    ]
    api_server = {
        "extraArgs": {"encryption-provider-config": "/etc/enc/keys.yaml", "profiling": False},
        "extraVolumes": [{"name": "enc", "hostPath": "/etc/enc", "mountPath": "/etc/enc"}],
    }
    config = stored_config(
        "v1beta3",
        apiServer=api_server,
        networking={"podSubnet": "10.244.0.0/16", "serviceSubnet": "10.233.0.0/18,fd00::/108"},
        etcd={"external": {"endpoints": ["https://a", "https://b"]}, "local": {"dataDir": "/data/etcd/"}},
    )
    assert before(*pods, config).status == "pass"


def test_another_value_is_as_lost():
    config = stored_config(apiServer=extra_args("--encryption-provider-config=/etc/old.yaml"))
    (finding,) = before(mirror_pod(ENCRYPTION), config).findings
    assert (finding.status, "with another value" in finding.message) == ("fail", True)


@pytest.mark.parametrize(
    ("flag", "mount", "status"),
    [
        (ENCRYPTION, "/etc/enc", "fail"),
        (ENCRYPTION, "/etc/enc/keys.yaml", "fail"),
        (ENCRYPTION, "/etc/en", "warn"),
        ("--oidc-ca-file=/etc/kubernetes/pki/oidc/ca.crt", "/etc/kubernetes/pki/oidc", "warn"),
        ("--audit-log-path=/var/log/k8s/audit.log", "/var/log/k8s", "warn"),
    ],
)
def test_a_flag_that_stays_without_the_mount_of_its_file_stops_the_program(flag, mount, status):
    assert before(mirror_pod(flag, mounts=[mount]), stored_config(apiServer=extra_args(flag))).status == status


def test_nobody_is_told_to_keep_what_the_target_refuses():
    pod = mirror_pod("--cloud-provider=external", "--feature-gates=CPUManager=true", version="v1.32.1")
    assert [before(pod, stored_config(), target=target).status for target in ("1.32.9", "1.33")] == ["warn", "pass"]


def test_proxy_variables_are_advice_and_patched_flags_can_be_ignored():
    pod = mirror_pod(ENCRYPTION, mounts=["/etc/enc"], env={"https_proxy": "http://a:hunter2@proxy"})
    outcome = before(pod, stored_config(), options={"ignore": ["encryption-provider-config", "/etc/enc"]})
    assert (outcome.status, "proxy variables" in outcome.advice[0]) == ("pass", True)


def test_kubesprays_inventory_may_hold_the_edit_and_replaces_the_configuration():
    outcome = before(mirror_pod(ENCRYPTION), stored_config("v1beta2"), build.KUBESPRAY_MARK)
    assert (codes(outcome), "inventory" in outcome.findings[0].remedy) == ([("will_be_lost", "warn")], True)


@pytest.mark.parametrize(
    ("config", "target", "found"),
    [
        (stored_config("v1beta3"), "1.36", []),
        (stored_config("v1beta3"), "1.37", [("unusable", "fail")]),
        (build.config_map("kubeadm-config", "ClusterConfiguration", "a: [\n"), "1.34", [("unusable", "fail")]),
        (stored_config(featureGates={"NodeLocalCRISocket": True}), "1.36", []),
        (stored_config(featureGates={"NodeLocalCRISocket": True}), "1.37", [("removed_gate", "warn")]),
    ],
)
def test_what_the_targets_kubeadm_cannot_read(config, target, found):
    assert codes(before(mirror_pod(), config, target=target)) == found


def test_edits_are_unknown_without_the_configuration():
    assert [before(pod).status for pod in (mirror_pod(), mirror_pod(ENCRYPTION))] == ["pass", "unknown"]
    refused = build.cluster(mirror_pod(ENCRYPTION), faults={"ConfigMap": NotPermitted("No configmaps.")})
    assert run_check(kubeadm_config, refused, "pre", "1.34").reasons == ["No configmaps."]


def test_other_installers_are_skipped():
    assert before(build.node(version="v1.33.4+rke2r1"), mirror_pod(ENCRYPTION)).status == "skip"


@pytest.mark.parametrize(
    ("settings", "target", "frozen"),
    [
        ({"imageRepository": "k8s.gcr.io"}, "1.34", True),
        ({"imageRepository": "k8s.gcr.io", "dns": {"imageRepository": "k8s.gcr.io/coredns"}}, "1.34", False),
        ({"imageRepository": "k8s.gcr.io"}, "1.25", False),
        ({"imageRepository": "registry.k8s.io"}, "1.34", False),
    ],
)
def test_the_old_registry(settings, target, frozen):
    assert (
        codes(before(mirror_pod(), stored_config(**settings), target=target)) == [("frozen_registry", "warn")] * frozen
    )


def test_a_gate_that_needs_another_is_still_an_edit_that_is_lost():
    pod = mirror_pod("--feature-gates=ClusterTrustBundleProjection=true,ClusterTrustBundle=true", version="v1.34.1")
    assert "ClusterTrustBundleProjection" in before(pod, stored_config(), target="1.35").findings[0].message


@pytest.mark.parametrize(
    "pods",
    [
        [mirror_pod("--audit-policy-file=/etc/audit/policy.yaml", mounts=["/etc/audit"])],
        [mirror_pod("--api-audiences=a", "--api-audiences=b")],
        [mirror_pod("--oidc-client-id=a"), mirror_pod("--oidc-client-id=b", on="cp2")],
    ],
)
def test_a_flag_with_a_mount_or_without_one_clear_value_is_not_stored_by_a_command(pods):
    (record,) = before(*pods, stored_config()).records()
    assert [step["command"] for step in record["fix"]["steps"]] == [None]
