import hashlib
import json
from dataclasses import replace
from unittest import mock

import pytest

from plugins.module_utils._checks.common.settings.configuration import ConfigFile, Configuration
from plugins.module_utils._checks.common.settings.diff import Diff, diff
from plugins.module_utils._checks.common.settings.values import records, shown
from plugins.module_utils._formats.arguments import flags_of_container


def api_server(*flags, **where):
    return Configuration("kube-apiserver", flags_of_container(flags), **where)


def kubelet(*flags, **document):
    return Configuration("kubelet", flags_of_container(flags), (ConfigFile("/config.yaml", document),))


def kept(configuration, before=None):
    return json.loads(json.dumps(records([configuration], before)))


def settings(recorded):
    return recorded["configurations"][0]["settings"]


def test_configurations_are_equal_whatever_their_places_and_differ_by_any_field():
    one = kubelet("--v=2", a={"b": {"c": {"d": {"e": 0}}}})
    other = kubelet("--v=2", a={"b": {"c": {"d": {"e": 1}}}})
    assert len({one, replace(one, node="w2", origin="elsewhere"), other, replace(one, flags=())}) == 3


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (kubelet(syncFrequency="90s"), kubelet(syncFrequency="1m30s")),
        (kubelet("--image-gc-high-threshold-percent=80"), kubelet(imageGCHighThresholdPercent=80)),
        (kubelet("--rotate-certificates"), kubelet(rotateCertificates=True)),
        (
            api_server("--oidc-required-claim=b=x", "--oidc-required-claim=a=y"),
            api_server("--oidc-required-claim=a=y", "--oidc-required-claim=b=x"),
        ),
    ],
)
def test_another_spelling_is_no_difference(old, new):
    assert diff(old.settings, new.settings) == diff(settings(kept(old)), new.settings) == Diff()


def test_each_value_of_a_repeated_flag_counts_and_so_does_the_order_of_name_servers():
    assert list(diff(api_server("--a=1", "--a=2").settings, api_server("--a=2").settings).changed) == ["--a"]
    assert diff(kubelet(clusterDNS=["::1", "::2"]).settings, kubelet(clusterDNS=["::2", "::1"]).settings).changed


def test_equal_secrets_cannot_be_told_from_their_fingerprints():
    assert len(set(settings(kept(api_server("--a=hunter2", "--b=hunter2"))).values())) == 2


def test_fingerprints_are_compared_only_under_one_salt():
    before, now = kept(api_server("--a=hunter2")), api_server("--a=hunter3")
    assert diff(settings(before), settings(kept(now, before))) == Diff(changed={"--a": (None, None)})
    assert diff(settings(before), settings(kept(now))) == Diff()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("variable PIN", "1234"),
        ("storageDriverPassword", "1234"),
        ("--a", "password=1234"),
        ("--a", "/hunter2+x"),
        ("--a", "deadbeef"),
        ("--a", "https://a:1@10.0.0.1"),
        ("--etcd-servers", "https://a:hunter2@10.0.0.1"),
        ("staticPodURLHeader.X-Mode", "hunter2"),
    ],
)
def test_what_may_be_secret_is_not_shown(name, value):
    assert shown(name, value) is None


def test_a_usual_kubelet_costs_no_slow_hash():
    usual = kubelet(
        "--kubeconfig=/etc/kubernetes/kubelet.conf",
        "--container-runtime-endpoint=unix:///run/containerd/containerd.sock",
        "--pod-infra-container-image=registry.k8s.io/pause:3.10",
        "--node-ip=10.0.0.1,fd00::1",
        apiVersion="kubelet.config.k8s.io/v1beta1",
        authorization={"mode": "Webhook"},
        cgroupDriver="systemd",
        clusterDomain="cluster.local",
        evictionHard={"nodefs.available": "10%"},
        syncFrequency="1m0s",
    )
    with mock.patch.object(hashlib, "scrypt", wraps=hashlib.scrypt) as scrypt:
        assert (settings(kept(usual)), scrypt.call_count) == (usual.settings, 0)
