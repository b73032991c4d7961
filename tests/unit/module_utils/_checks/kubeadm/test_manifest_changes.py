"""Through the report and a real baseline."""

import json
import shutil
from pathlib import Path

import pytest

from tests.unit.module_utils._checks import kubeadm_builders as build
from tests.unit.module_utils._checks.kubeadm_builders import alarms, manifest, mirror_pod, report
from tests.unit.module_utils._checks.readiness_builders import thing

CHECKS = ["manifest_changes", "component_flags", "static_manifests"]
RELEASED = Path(__file__).parents[4] / "fixtures/formats/baseline-1.1.0-settings.json"
OIDC = ["--oidc-issuer-url=https://hunter2", "--oidc-client-id=hunter2"]


def upgraded(folder, before, after, only=CHECKS, **params):
    report(folder, only, objects=before)
    assert "hunter2" not in (folder / "baseline.json").read_text()
    return report(folder, only, "post", objects=after, version="v1.34.1", **params)


def new(*flags, **arguments):
    return mirror_pod(*flags, **{"version": "v1.34.1", **arguments})


def row(result):
    return next(row for row in result["checks"] if row["id"] == "manifest_changes")


def test_lost_flags_are_named_with_their_nodes_and_what_follows(tmp_path):
    before = [mirror_pod(*OIDC, "--v=4", on=name) for name in ("cp1", "cp2")]
    (finding,) = upgraded(tmp_path, before, [new(), new(*OIDC, "--v=4", on="cp2"), new(on="cp3")])["findings"]
    assert (finding["id"], finding["status"]) == ("manifest_changes:lost:kube-apiserver", "fail")
    assert finding["message"].startswith(
        "On cp1 and cp3, kube-apiserver has lost --oidc-client-id, --oidc-issuer-url and --v,"
    )
    assert "locked out" in finding["message"]


@pytest.mark.parametrize(
    ("before", "after", "found"),
    [
        (mirror_pod(*OIDC), new(*OIDC, "--v=2"), []),
        (mirror_pod(*OIDC), new("--authentication-config=/a"), []),
        (mirror_pod("--feature-gates=ElasticIndexedJob=true"), new(), []),
        (mirror_pod("--feature-gates=ImageVolume=true"), new(), [("lost", "warn")]),
        (mirror_pod(mounts=["/etc/audit"]), new(), [("lost", "warn")]),
        (mirror_pod(), json.loads(json.dumps(new()).replace("Node,RBAC", "RBAC")), [("lost", "warn")]),
        (mirror_pod(env={"HTTPS_PROXY": "http://a:hunter2@proxy"}), new(), [("lost", "warn")]),
        (mirror_pod(), new(env={"HTTPS_PROXY": "http://a:hunter2@proxy"}), [("proxy_gained", "warn")]),
        (
            mirror_pod(program="etcd", version="3.5.21-0", data="/var/lib/restored"),
            mirror_pod(program="etcd", version="3.6.5-0", data="/var/lib/etcd"),
            [("lost", "fail")],
        ),
    ],
)
def test_which_changes_count(tmp_path, before, after, found):
    result = upgraded(tmp_path, [before], [after])
    assert (alarms(result), "hunter2" in json.dumps(result)) == (found, False)


def test_another_value_warns_and_is_shown_where_it_is_no_secret(tmp_path):
    before, after = mirror_pod(*OIDC, "--audit-log-maxage=30"), new(*OIDC, "--audit-log-maxage=7")
    (finding,) = upgraded(tmp_path, [before], [after])["findings"]
    assert (finding["status"], finding["evidence"]["settings"]) == ("warn", ["--audit-log-maxage (was 30, is 7)"])


def test_a_new_master_may_have_values_of_its_own(tmp_path):
    before, after = mirror_pod("--bind-address=10.0.0.1"), new("--bind-address=10.0.0.2", on="cp2")
    assert alarms(upgraded(tmp_path, [before], [after])) == []


def test_a_changed_secret_is_seen_on_a_host(tmp_path):
    host = build.staged_node(tmp_path / "host", manifest(*OIDC))
    report(tmp_path, CHECKS, host=host)
    host.write(manifest(OIDC[0], "--oidc-client-id=hunter3", version="v1.34.1"))
    result = report(tmp_path, CHECKS, "post", host=host.tools(kubelet="echo Kubernetes v1.34.1"))
    assert [f["evidence"]["settings"] for f in result["findings"] if f["code"] == "lost"] == [["--oidc-client-id"]]
    assert "hunter" not in json.dumps(result) + (tmp_path / "baseline.json").read_text()


@pytest.mark.parametrize("api", [True, False])
def test_a_baseline_that_release_110_wrote_still_shows_what_was_lost(tmp_path, api):
    shutil.copy(RELEASED, tmp_path / "baseline.json")
    kubelet = build.KIND + "maxPods: 110\nsyncFrequency: 5m0s\nproviderID: b\n"
    files = manifest("--audit-log-maxage=7", version="v1.34.1") | {build.CONFIG: kubelet}
    host, objects = build.staged_node(tmp_path / "host", files, "1.34.1"), [new("--audit-log-maxage=7")] * api
    result = report(tmp_path, [*CHECKS, "kubelet_config"], "post", objects=objects, host=host, version="v1.34.1")
    assert {f["check"]: f["evidence"]["settings"] for f in result["findings"] if "lost" in f["code"]} == {
        "manifest_changes" if api else "static_manifests": ["--oidc-issuer-url"],
        "kubelet_config": ["maxPods (was 250, is 110)", "cpuManagerPolicy"],
    }


def test_a_change_on_purpose_can_be_ignored(tmp_path):
    options = {"manifest_changes": {"ignore": ["oidc-issuer-url", "--oidc-client-id"]}}
    assert alarms(upgraded(tmp_path, [mirror_pod(*OIDC)], [new()], check_options=options)) == []


def test_kubespray_may_change_its_own_flags(tmp_path):
    result = upgraded(
        tmp_path, [mirror_pod("--apiserver-count=3"), build.KUBESPRAY_MARK], [new(), build.KUBESPRAY_MARK]
    )
    assert (alarms(result), row(result)["advice"]) == ([], ["kube-apiserver no longer has --apiserver-count."])


@pytest.mark.parametrize(
    ("lost", "cause"),
    [({"mounts": ["/etc/enc"]}, "manifest_changes:lost:kube-apiserver"), ({"env": {"GOGC": "50"}}, None)],
)
def test_only_a_loss_that_can_stop_the_pod_explains_it(tmp_path, lost, cause):
    result = upgraded(tmp_path, [mirror_pod(**lost)], [new(ready=False)], only=[*CHECKS, "control_plane"])
    assert [f["caused_by"] for f in result["findings"] if f["code"] == "pod_not_ready"] == [cause]


def test_a_baseline_from_before_this_check_opens_and_is_noted(tmp_path):
    report(tmp_path, ["node_health"], objects=[mirror_pod(*OIDC)])
    result = report(tmp_path, CHECKS, "post", objects=[new()], version="v1.34.1")
    assert (alarms(result), "no baseline" in row(result)["unchecked"][0]) == ([], True)


@pytest.mark.parametrize(
    ("api", "subject"), [(True, "kube-apiserver"), (False, f"cp1:{build.MANIFESTS}/kube-apiserver.yaml")]
)
def test_the_host_tells_where_the_api_does_not(tmp_path, api, subject):
    host = build.staged_node(tmp_path / "host", manifest(*OIDC))
    report(tmp_path, CHECKS, objects=[mirror_pod(*OIDC)], host=host)
    assert "hunter2" not in (tmp_path / "baseline.json").read_text()
    host.write(manifest(version="v1.34.1")).tools(kubelet="echo Kubernetes v1.34.1")
    result = report(tmp_path, CHECKS, "post", objects=[new()] * api, host=host, version="v1.34.1")
    assert [(f["code"], f["subject"]) for f in result["findings"] if f["status"] == "fail"] == [("lost", subject)]


def test_a_manifest_that_has_lost_all_its_flags_is_seen(tmp_path):
    host = build.staged_node(tmp_path / "host", manifest(*OIDC))
    report(tmp_path, CHECKS, host=host)
    bare = build.static_pod(version="v1.34.1")
    del bare["spec"]["containers"][0]["command"][1:]
    host.write({f"{build.MANIFESTS}/kube-apiserver.yaml": json.dumps(bare)}).tools(kubelet="echo Kubernetes v1.34.1")
    others = [mirror_pod(program="etcd")]
    result = report(tmp_path, CHECKS, "post", objects=others, host=host, version="v1.34.1")
    assert [(f["check"], f["code"]) for f in result["findings"] if f["status"] == "fail"] == [
        ("static_manifests", "lost")
    ]


@pytest.mark.parametrize(("reason", "explained"), [("FailedDiscoveryCheck", True), ("MissingEndpoints", False)])
def test_a_new_proxy_explains_an_aggregated_api_that_is_not_reached(tmp_path, reason, explained):
    status = {"conditions": [{"type": "Available", "status": "False", "reason": reason}]}
    spec = {"service": {"namespace": "kube-system", "name": "metrics"}}
    api = thing("APIService", "v1.metrics.k8s.io", apiVersion="apiregistration.k8s.io/v1", spec=spec, status=status)
    after = [new(env={"HTTPS_PROXY": "http://proxy"}), api]
    result = upgraded(tmp_path, [mirror_pod()], after, ["manifest_changes", "api_services"])
    assert (result["findings"][0]["code"] == "proxy_gained") == explained


def with_patch(pod, annotations=(), **resources):
    pod["spec"]["containers"][0]["resources"] = {"requests": {"cpu": "250m"}} | resources
    pod["metadata"]["annotations"] = {**pod["metadata"].get("annotations", {}), **dict(annotations)}
    return pod


@pytest.mark.parametrize(
    ("patch", "words"),
    [
        ({"limits": {"memory": "6Gi"}}, "has lost resource limits.memory"),
        ({"requests": {"cpu": "1"}}, "has lost resource requests.cpu"),
        ({"annotations": {"example.com/token": "hunter2"}}, "has lost annotation example.com/token"),
        ({"annotations": {"kubeadm.kubernetes.io/anything": "1"}}, None),
    ],
)
def test_what_a_patch_gave_is_missed(tmp_path, patch, words):
    findings = upgraded(tmp_path, [with_patch(mirror_pod(), **patch)], [with_patch(new())])["findings"]
    assert [(f["status"], words in f["message"], "--patches" in f["remedy"]) for f in findings] == (
        [("warn", True, True)] if words else []
    )
