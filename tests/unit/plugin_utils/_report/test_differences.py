"""What changed beneath a failure, through the report and a real baseline."""

import json
import shutil

import pytest

from plugins.plugin_utils._render.console import render_console
from plugins.plugin_utils._render.html import render_html
from plugins.plugin_utils._render.junit import render_junit
from plugins.plugin_utils._render.markdown import render_markdown
from plugins.plugin_utils._render.outline import outline_of
from plugins.plugin_utils._report import recall
from tests.unit.harness import ago, run_host, write_files
from tests.unit.module_utils._checks import workload_builders as build
from tests.unit.module_utils._checks.control_plane import test_host_static_pods as static_pods
from tests.unit.module_utils._checks.kubeadm_builders import NODE_FILES, manifest, mirror_pod, report
from tests.unit.module_utils._checks.nodes import test_host_certificates as certificates
from tests.unit.module_utils._checks.nodes import test_host_services as services
from tests.unit.plugin_utils._report.conftest import Gate
from tests.unit.staged_host import KUBEADM_NODE

CHECKS = ["regressions", "pod_health", "node_health", "control_plane", "manifest_changes", "component_flags"]
OLD = {"kernelVersion": "5.15.0-91", "containerRuntimeVersion": "containerd://1.7.2", "kubeletVersion": "v1.33.4"}
NEW = OLD | {"containerRuntimeVersion": "containerd://2.1.0"}
RUNTIME = "runtime from containerd://1.7.2 to containerd://2.1.0"


def node(name, info=OLD, **more):
    item = build.node(name, **more)
    item["status"]["nodeInfo"] = info
    return item


def app(name, works=(), fails=(), image="1.0", namespace="bank", revision="1", **death):
    image = f"registry.example.com/{name}:{image}"
    spec, status = {"replicas": len(works) + len(fails)}, {"readyReplicas": len(works)}
    annotations = {"deployment.kubernetes.io/revision": revision}
    owned = {"owner": ("ReplicaSet", f"{name}-1"), "labels": {"pod-template-hash": "1"}}
    pods = {on: build.pod(f"{name}-1-{on}", image, namespace, on, **owned) for on in (*works, *fails)}
    for on in fails:
        build.crashing(pods[on], **death)
    return [build.workload("Deployment", name, namespace, image, spec, status, annotations=annotations), *pods.values()]


def upgraded(folder, before, after):
    report(folder, CHECKS, objects=before)
    return report(folder, CHECKS, "post", objects=after, version="v1.34.1")


def causes(result):
    return [f for f in result["findings"] if not f["caused_by"] and f["status"] in ("fail", "warn")]


def one(result, code, subject=""):
    (found,) = (f for f in result["findings"] if f["code"] == code and subject in f["subject"])
    return found


HEALTHY = [node("a"), node("b"), *app("ledger", "ab"), *app("cards", "ab")]


@pytest.mark.parametrize("names", ["ab", "xy"], ids=["in place", "replaced"])
def test_unchanged_workloads_that_broke_alike_are_one_finding_that_names_the_change(tmp_path, names):
    after = [*(node(name, NEW) for name in names), *app("ledger", fails=names), *app("cards", fails=names)]
    result = upgraded(tmp_path, HEALTHY, after)
    (cause,) = causes(result)
    assert (cause["code"], cause["status"], cause["change"]) == ("broke_alike", "fail", "new")
    assert f"changed with it: {RUNTIME}." in cause["message"]
    assert "crash loop" in cause["message"]
    assert one(result, "crash_loop", "ledger")["caused_by"] == cause["id"]


@pytest.mark.parametrize(
    ("info", "ledger"),
    [
        (OLD, app("ledger", fails="ab")),
        (OLD | {"kubeletVersion": "v1.34.1"}, app("ledger", fails="ab")),
        (NEW, app("ledger", fails="ab", image="2.0")),
        (NEW, app("ledger", fails="ab", revision="2")),
        (NEW, app("ledger", fails="ab", reason="OOMKilled")),
        (NEW, app("ledger", works="a", fails="b")),
    ],
    ids=["same nodes", "only the kubelet", "new image", "new template", "another way", "works on a changed node"],
)
def test_what_does_not_point_to_the_nodes(tmp_path, info, ledger):
    result = upgraded(tmp_path, HEALTHY, [node("a", info), node("b", info), *ledger, *app("cards", fails="ab")])
    assert [cause["code"] for cause in causes(result)] == ["crash_loop", "crash_loop"]


@pytest.mark.parametrize(
    ("words", "is_shared"), [("accept4: too many open files (24)", True), ("no such table", False)]
)
def test_workloads_that_broke_alike_name_every_change_and_the_error_that_they_share(tmp_path, words, is_shared):
    info = NEW | {"kubeletVersion": "v1.34.1"}
    before, after = [node("a"), node("b")], [node("a", info), node("b", info)]
    for name, message in {"ledger": "cannot read rates: too many open files", "cards": words}.items():
        before += app(name, "ab", namespace="kube-system")
        after += app(name, fails="ab", namespace="kube-system", message=message)
    cause = one(upgraded(tmp_path, before, after), "broke_alike")
    assert cause["subject"].startswith("runtime containerd://2.1.0 and kubelet v1.34.1 under ")
    assert ('Each of them says "too many open files".' in cause["message"]) == is_shared


def test_a_runtime_that_does_not_answer_is_no_difference(tmp_path):
    silent = node("b", OLD | {"containerRuntimeVersion": "containerd://Unknown"}, ready=False)
    assert one(upgraded(tmp_path, HEALTHY[:2], [node("a"), silent]), "not_ready")["differences"] == []


def test_a_better_cause_is_not_displaced(tmp_path):
    after = [node("a"), node("b", NEW, ready=False), *app("ledger", "a", "b"), *app("cards", "a", "b")]
    (cause,) = causes(upgraded(tmp_path, HEALTHY, after))
    assert cause["code"] == "not_ready"
    assert f"Its node changed with it: {RUNTIME}." in cause["differences"]


def test_waivers_of_the_workloads_still_let_the_play_go_on(tmp_path, monkeypatch):
    report(tmp_path, CHECKS, objects=HEALTHY)
    waivers, plain = [{"check": "regressions", "code": "workload_unhealthy", "reason": "Known."}], Gate.report
    monkeypatch.setattr(Gate, "report", lambda gate, *results: plain(gate, *results, waivers=waivers))
    after = [node("a", NEW), node("b", NEW), *app("ledger", fails="ab"), *app("cards", fails="ab")]
    result = report(tmp_path, CHECKS, "post", objects=after, version="v1.34.1")
    assert (one(result, "broke_alike")["status"], result["blocked"]) == ("warn", False)


def test_every_format_shows_what_changed_beneath_a_failure(tmp_path):
    after = [node("a", NEW), node("b", NEW), *app("ledger", fails="ab"), *app("cards", "ab")]
    result = upgraded(tmp_path, HEALTHY, after)
    assert one(result, "crash_loop")["differences"] == [f"Its nodes changed with it: {RUNTIME}."]
    for text in (render_console(result, []), render_markdown(result), render_html(result), render_junit(result)):
        assert "Its nodes changed with it" in " ".join(text.split())


def test_what_failed_before_owes_nothing_to_the_upgrade(tmp_path):
    broken = [*app("ledger", fails="a"), *app("cards", fails="a")]
    result = upgraded(tmp_path, [node("a"), *broken], [node("a", NEW), *broken])
    assert [(f["status"], f["differences"]) for f in causes(result)] == [("warn", [])] * 2


def test_nodes_are_told_apart_without_a_baseline(tmp_path):
    nodes = [node("a"), node("b", OLD | {"kernelVersion": "6.8.0-1"}), node("c", NEW), node("d", NEW)]
    finding = one(report(tmp_path, CHECKS, objects=[*nodes, *app("ledger", "ab", "cd")]), "crash_loop")
    told = "It fails only with runtime containerd://2.1.0, and works with runtime containerd://1.7.2."
    assert (finding["status"], finding["differences"]) == ("warn", [told])
    assert finding["message"].endswith(told)


def test_a_new_image_names_the_one_that_last_worked(tmp_path):
    result = upgraded(tmp_path, HEALTHY, [*HEALTHY[:2], *app("ledger", fails="ab", image="2.0"), *app("cards", "ab")])
    assert causes(result)[0]["message"].endswith("Its image changed with it, to ledger:2.0; ledger:1.0 last worked.")


def test_a_static_pod_names_its_last_version_and_its_changed_settings(tmp_path):
    dead = mirror_pod("--max-requests-inflight=1", version="v1.34.1")
    dead["status"]["containerStatuses"] = [{"name": "kube-apiserver"}]
    result = upgraded(tmp_path, [mirror_pod("--max-requests-inflight=400")], [build.crashing(dead)])
    finding = one(result, "crash_loop")
    assert "kube-apiserver:v1.33.4 last worked" in finding["message"]
    assert "--max-requests-inflight went from 400 to 1" in " ".join(finding["differences"])


def test_a_baseline_without_these_records_gives_no_finding_of_its_own(tmp_path):
    report(tmp_path, CHECKS, objects=HEALTHY)
    baseline = json.loads((tmp_path / "baseline.json").read_text())
    check = baseline["cluster"]["checks"]["regressions"]
    old = {key: check["observation"][key] for key in ("platform", "cli", "nodes", "workloads", "seen")}
    for record in (*old["nodes"].values(), *old["workloads"].values()):
        for key in ("system", "pool", "windows", "images", "revision"):
            record.pop(key, None)
    check["observation"] = old
    (tmp_path / "baseline.json").write_text(json.dumps(baseline))
    after = [node("a", NEW), node("z", NEW), *app("ledger", fails="az"), *app("cards", fails="az")]
    result = report(tmp_path, CHECKS, "post", objects=after, version="v1.34.1")
    assert [(f["code"], f["differences"]) for f in causes(result)] == [("crash_loop", [])] * 2


def cgroups(folder, phase, sign):
    shutil.rmtree(folder / "a", ignore_errors=True)
    root = write_files(folder / "a", {**KUBEADM_NODE, **sign})
    recorded = recall.recall(folder / "baseline.json", phase, "a")[0]
    result = run_host(root, ["host_cgroups"], "a", recorded=recorded, phase=phase, target_version="1.34")
    result["plan"]["only"] = []
    return result


V1, V2 = {"/sys/fs/cgroup/memory": None}, {"/sys/fs/cgroup/cgroup.controllers": "cpu memory\n"}


@pytest.mark.parametrize(("before", "after", "verdict"), [(V2, V1, "warn"), (V1, V2, "pass"), (V2, {}, "skip")])
def test_going_back_to_cgroup_v1_warns(tmp_path, before, after, verdict):
    Gate(tmp_path).report(cgroups(tmp_path, "pre", before))
    assert cgroups(tmp_path, "post", after)["checks"][0]["status"] == verdict


def test_a_hosts_cgroup_version_is_among_its_nodes_changes(tmp_path, monkeypatch):
    plain, hosts = Gate.report, [cgroups(tmp_path, "pre", V1)]
    monkeypatch.setattr(Gate, "report", lambda gate, *results: plain(gate, *results, hosts.pop()))
    report(tmp_path, CHECKS, objects=[node("a"), *app("ledger", "a"), *app("cards", "a")])
    hosts.append(cgroups(tmp_path, "post", V2))
    after = [node("a"), *app("ledger", fails="a"), *app("cards", fails="a")]
    result = report(tmp_path, CHECKS, "post", objects=after, version="v1.34.1")
    assert "cgroup version from v1 to v2" in one(result, "broke_alike")["message"]


def test_an_old_cordon_neither_leads_nor_explains(tmp_path):
    nodes = [node("m", master=True, unschedulable=True), node("a")]
    said = "0/2 nodes are available: 1 Insufficient cpu, 1 node(s) were unschedulable."
    waiting = build.unschedulable(build.pod(namespace="bank", creationTimestamp="2026-01-01T00:00:00Z"), said)
    assert [f["code"] for f in causes(upgraded(tmp_path, nodes, [*nodes, waiting]))] == ["unschedulable", "cordoned"]


def test_two_hundred_equal_faults_are_one_entry_with_all_their_nodes(tmp_path):
    nodes = [node(f"w{number}", ready=False, since=ago(minutes=10 + number)) for number in range(200)]
    for item in nodes:
        item["status"]["conditions"][0]["message"] = "container runtime is down"
    result = report(tmp_path, ["node_health"], objects=nodes)
    (entry,) = outline_of(result).causes
    assert (len(causes(result)), len(entry.machines), entry.symptoms) == (200, 200, [])
    assert "FAIL 200 nodes" in render_console(result, [])
    assert "w199," in render_console(result, [])
    assert "Node/w199" in render_html(result)


@pytest.mark.parametrize(("tolerated", "first"), [("other", "unschedulable"), ("master", "cordoned"), ("", "cordoned")])
def test_a_cordoned_master_explains_only_the_pods_that_it_would_take(tmp_path, tolerated, first):
    master = node("m", master=True, unschedulable=True, taints=[{"key": "master", "effect": "NoSchedule"}])
    said = "0/2 nodes are available: 1 Insufficient cpu, 1 node(s) were unschedulable."
    waiting = build.unschedulable(build.pod(namespace="bank", creationTimestamp="2026-01-01T00:00:00Z"), said)
    waiting["spec"]["tolerations"] = [{"key": tolerated, "operator": "Exists"}]
    assert causes(report(tmp_path, CHECKS, objects=[master, node("a"), waiting]))[0]["code"] == first


def of_host(folder, phase, staged, checks):
    gate = Gate(folder)
    recorded = recall.recall(gate.path, phase, "host1")[0]
    result = staged.check(None, only=checks, recorded=recorded, phase=phase, target_version="1.34")
    result["plan"]["only"] = []
    return gate.report(result)


def test_with_the_api_down_a_dead_static_pod_still_names_the_version_that_worked(tmp_path):
    checks = ["static_manifests", "host_static_pods"]
    staged = static_pods.master(tmp_path / "old", manifest("--v=2"), ["kube-apiserver"])
    of_host(tmp_path, "pre", staged, checks)
    files = manifest("--v=2", version="v1.34.1") | static_pods.log("panic: something new", run=5)
    down = one(of_host(tmp_path, "post", static_pods.master(tmp_path / "new", files), checks), "down")
    assert down["message"].endswith("kube-apiserver changed with it, to 1.34.1; 1.33.4 last worked.")


def test_so_does_a_dead_kubelet(tmp_path):
    def host(version, state):
        staged = services.running(tmp_path / version, NODE_FILES, kubelet=state, containerd=services.UP)
        return staged.tools(kubelet=f"echo Kubernetes v{version}")

    checks = ["kubelet_config", "host_services"]
    of_host(tmp_path, "pre", host("1.33.4", services.UP), checks)
    dead = one(of_host(tmp_path, "post", host("1.34.1", services.DOWN), checks), "inactive")
    assert dead["message"].endswith("kubelet changed with it, to 1.34.1; 1.33.4 last worked.")


def test_an_expired_certificate_is_the_cause_of_a_crash_that_does_not_name_it(tmp_path):
    pki = {"etcd/ca.crt": certificates.CA.pem, "apiserver-etcd-client.crt": certificates.EXPIRED.pem}
    files = {f"/etc/kubernetes/pki/{name}": pem for name, pem in pki.items()}
    staged = static_pods.master(tmp_path / "host", files | static_pods.log(static_pods.NO_ETCD, run=4))
    result = of_host(tmp_path, "post", staged, ["host_certificates", "host_static_pods"])
    first = result["findings"][0]
    assert (first["code"], one(result, "down")["caused_by"]) == ("expired", first["id"])
