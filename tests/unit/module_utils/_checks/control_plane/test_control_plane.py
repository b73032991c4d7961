import json

import pytest

from plugins.module_utils._checks.control_plane.control_plane.check import control_plane as CHECK
from plugins.module_utils._checks.workloads.pod_health import pod_health
from plugins.module_utils._model import errors
from tests.unit.harness import MemorySource, ago, codes, links, run_check
from tests.unit.module_utils._checks.workload_builders import crashing, node, only, pod, unready, with_each_field_nulled

FATAL = "F0521 14:49:15.966744 1 controllermanager.go:166] could not init cloud provider: AuthFailure"
OPENSHIFT4 = {"kind": "ClusterVersion", "metadata": {"name": "version"}, "status": {"desired": {"version": "4.16.1"}}}


def check(*objects, documents=None, **source):
    documents = documents or {"/readyz": "ok", "/healthz": "ok"}
    return run_check(CHECK, MemorySource(objects, documents=documents, **source))


def static(manifest, on="m1", namespace="kube-system"):
    return pod(f"{manifest}-{on}", namespace=namespace, on=on)


def lock(kind, seconds, name="kube-controller-manager", namespace="kube-system", term=15):
    record = {"holderIdentity": "m1_1234", "leaseDurationSeconds": term, "renewTime": ago(seconds=seconds)}
    annotations = {"control-plane.alpha.kubernetes.io/leader": json.dumps(record)}
    metadata = {"name": name, "namespace": namespace, "annotations": annotations}
    return {"kind": kind, "metadata": metadata, "spec": record if kind == "Lease" else None}


def test_a_managed_control_plane_passes_and_says_what_it_hides():
    outcome = check(node("worker"), static("kube-apiserver-proxy"))
    assert (outcome.status, outcome.examined) == ("pass", 1)
    assert "shows no pods" in outcome.row()["reason"]


@pytest.mark.parametrize(("version", "path"), [("1.33.4", "/readyz"), ("3.11.0", "/healthz")])
def test_an_api_server_that_is_not_ready(version, path):
    answer = "[+]ping ok\n[-]etcd failed: reason withheld\nreadyz check failed\n"
    finding = only(check(version=version, documents={path: answer}))
    assert (finding.code.name, finding.details["failing"]) == ("api_not_ready", ["etcd"])


def test_refused_readiness_costs_nothing_else():
    outcome = check(lock("Lease", 600), documents={"/readyz": errors.Unreadable("403")})
    assert codes(outcome) == [("lease_stale", "fail"), ("unreadable", "error")]


def test_crashing_controllers_are_one_finding_with_the_fatal_line():
    locks = [lock("ConfigMap", 9000), lock("ConfigMap", 9000, "kube-scheduler")]
    pods = [static("master-api"), crashing(static("master-controllers"))]
    finding = only(check(*pods, *locks, version="3.10.0", logs={"master-controllers-m1": FATAL}))
    assert (finding.code.name, str(finding.subject)) == ("crash_loop", "Pod/kube-system/master-controllers-m1")
    assert (finding.details["nodes"], finding.details["log_line"]) == (["m1"], FATAL)
    assert "No other has led for 2 hours" in finding.message
    assert "master-restart controllers" in finding.remedy


@pytest.mark.parametrize(
    ("manifest", "namespace"),
    [
        ("kube-apiserver", "kube-system"),
        ("etcd", "openshift-etcd"),
        ("openshift-kube-scheduler", "openshift-kube-scheduler"),
    ],
)
def test_static_pods_that_are_not_ready(manifest, namespace):
    assert codes(check(unready(static(manifest, namespace=namespace)))) == [("pod_not_ready", "fail")]
    assert codes(check(unready(static(manifest, namespace=namespace), ago(seconds=20)))) == []
    assert codes(check(unready(static(f"{manifest}-guard", namespace=namespace)))) == []


def test_a_master_that_lacks_what_the_others_have():
    nodes = [node("m1", master=True), node("m2", master=True), node("worker")]
    finding = only(
        check(
            *nodes, static("etcd"), static("kube-scheduler"), static("kube-apiserver"), static("kube-apiserver", "m2")
        )
    )
    assert (finding.code.name, str(finding.subject), finding.details["components"]) == (
        "pod_missing",
        "Node/m2",
        ["scheduler"],
    )


@pytest.mark.parametrize(
    ("objects", "version", "stale"),
    [
        ([lock("Lease", 2)], "1.33.4", None),
        ([lock("Lease", 120)], "1.33.4", "Lease/kube-system/kube-controller-manager"),
        ([lock("Lease", 120, term=137)], "1.33.4", None),
        ([lock("Lease", 2), lock("Endpoints", 9000)], "1.20.0", None),
        ([lock("Endpoints", 120)], "1.15.0", "Endpoints/kube-system/kube-controller-manager"),
        (
            [lock("ConfigMap", 120, "openshift-master-controllers")],
            "3.9.0",
            "ConfigMap/kube-system/openshift-master-controllers",
        ),
        ([OPENSHIFT4, lock("Lease", 120, "kube-scheduler")], "1.29.0", None),
        (
            [OPENSHIFT4, lock("Lease", 120, "kube-scheduler", "openshift-kube-scheduler")],
            "1.29.0",
            "Lease/openshift-kube-scheduler/kube-scheduler",
        ),
    ],
)
def test_leases(objects, version, stale):
    findings = check(*objects, version=version).findings
    assert [(finding.code.name, str(finding.subject)) for finding in findings] == (
        [("lease_stale", stale)] if stale else []
    )


@pytest.mark.parametrize(("ready_for", "status"), [(5, "warn"), (45, "fail")])
def test_a_scheduler_that_has_just_started_gets_time_to_take_the_lease(ready_for, status):
    scheduler = static("kube-scheduler")
    scheduler["status"]["conditions"] = [
        {"type": "Ready", "status": "True", "lastTransitionTime": ago(seconds=ready_for)}
    ]
    assert codes(check(scheduler, lock("Lease", 62, "kube-scheduler"))) == [("lease_stale", status)]


def test_a_capture_is_judged_by_its_pods_alone():
    assert check(lock("Lease", 9000), static("kube-apiserver"), layout="must-gather").status == "pass"
    assert check(crashing(static("kube-apiserver")), layout="must-gather").status == "fail"
    assert check(node("m1"), layout="saved").status == "unknown"


def test_null_fields_never_raise():
    objects = [lock("Lease", 99), lock("ConfigMap", 99), crashing(static("etcd")), node("m2", master=True)]
    for variant in with_each_field_nulled(objects):
        assert ("internal_error", "error") not in codes(check(*variant, version="1.20.0"))


@pytest.mark.parametrize(
    ("name", "made", "status"),
    [
        ("kube-controller-manager", {}, "pass"),
        ("kube-controller-manager", {"creationTimestamp": ago(hours=23.5)}, "fail"),
        ("kube-controller-manager", {"owner": ("Operator", "db")}, "fail"),
        ("kube-scheduler", {"namespace": "kube-system"}, "pass"),
        ("kube-scheduler", {"namespace": "kube-system", "on": None}, "fail"),
        ("kube-scheduler", {"namespace": "batch"}, "fail"),
    ],
)
def test_a_lease_is_a_leftover_only_if_its_component_has_worked_since(name, made, status):
    outcome = check(lock("Lease", 86400, name), pod(**{"owner": ("ReplicaSet", "web"), **made}))
    assert outcome.status == status
    assert ("leftover" in outcome.row()["reason"]) == (status == "pass")


def test_the_two_locks_of_openshift_3_are_of_one_process():
    locks = lock("ConfigMap", 2), lock("ConfigMap", 9000, "openshift-master-controllers")
    assert check(*locks, version="3.11.0").status == "pass"


def released(program, on, tag):
    images = {program: f"registry.k8s.io/{program}:{tag}", "healthcheck": "registry.k8s.io/healthcheck:1.2.0"}
    return pod(f"{program}-{on}", images, namespace="kube-system", on=on)


def two_masters(first, second, served="1.34.3", layout="live", **intent):
    pods = [released(program, "m1", first) for program in ("kube-apiserver", "kube-scheduler")]
    pods += [released(program, "m2", second) for program in ("kube-apiserver", "kube-scheduler")]
    source = MemorySource([*pods, released("etcd", "m1", "3.6.4-0")], served, {"/readyz": "ok"}, layout=layout)
    return run_check(CHECK, source, **intent)


def test_a_master_that_the_upgrade_passed_over():
    finding = only(two_masters("v1.34.3", "v1.33.4", target="1.34"))
    assert (finding.code.name, finding.status, str(finding.subject)) == ("pod_outdated", "fail", "Node/m2")
    assert "1.34.3 has not reached this node's API server (1.33.4) and scheduler (1.33.4)" in finding.message


@pytest.mark.parametrize(
    ("tags", "intent", "statuses"),
    [
        (("v1.34.3", "v1.34.3-rke2r1-build20251210"), {"target": "1.34.3"}, []),
        (("v1.34.3", "v1.33.4"), {"phase": "pre", "target": "1.34"}, ["warn"]),
        (("v1.34.3", "v1.34.1"), {}, ["warn"]),
        (("v1.33.4", "v1.33.4"), {"target": "1.34", "served": "1.33.4"}, []),
        (("v1.33.4", "v1.33.4"), {"target": "1.34", "served": "1.33.4", "node": "m2"}, ["fail"]),
        # A capture takes its version from the kubelets, which may be all that was upgraded.
        (("v1.33.4", "v1.33.4"), {"target": "1.34", "layout": "cluster-info-dump"}, ["fail", "fail"]),
    ],
)
def test_static_pods_against_their_peers_and_the_target(tags, intent, statuses):
    assert codes(two_masters(*tags, **intent)) == [("pod_outdated", status) for status in statuses]


def test_undated_files_cannot_excuse_a_static_pod():
    assert check(unready(static("etcd"), ago(seconds=0)), layout="saved").status == "unknown"


LOST = 'E0301 11:59:00.000000 1 server.go:1] "Leaderelection lost"'
ETCD_FULL = "E0301 11:59:00.000000 1 leaderelection.go:1] Failed to update lock: mvcc: database space exceeded"
READY = {"/readyz": "ok"}


def restarted_scheduler():
    item = static("kube-scheduler")
    death = {"exitCode": 1, "startedAt": ago(seconds=300), "finishedAt": ago(seconds=100)}
    running = {"running": {"startedAt": ago(seconds=60)}}
    item["status"]["containerStatuses"][0] |= {"restartCount": 4, "state": running, "lastState": {"terminated": death}}
    return item


@pytest.mark.parametrize(
    ("log", "renewed", "status"),
    [(LOST, 2, "pass"), (FATAL, 2, "fail"), (LOST, 200, "fail"), (ETCD_FULL, 2, "pass"), (ETCD_FULL, 200, "fail")],
)
def test_a_scheduler_that_leads_again_is_history(log, renewed, status):
    objects = restarted_scheduler(), lock("Lease", renewed, "kube-scheduler")
    assert check(*objects, logs={"kube-scheduler-m1": log}).status == status


@pytest.mark.parametrize(("restarts", "etcd_age", "status"), [(4, 9000, "pass"), (30, 110, "pass"), (30, 9000, "fail")])
def test_a_scheduler_that_keeps_losing_its_lease_is_not_history(restarts, etcd_age, status):
    scheduler, etcd = restarted_scheduler(), static("etcd")
    scheduler["status"]["containerStatuses"][0]["restartCount"] = restarts
    etcd["metadata"]["creationTimestamp"] = ago(seconds=etcd_age)
    assert check(scheduler, etcd, layout="must-gather", logs={"kube-scheduler-m1": LOST}).status == status


def new_etcd():
    return pod("etcd-m1", namespace="kube-system", on="m1", creationTimestamp=ago(seconds=40))


@pytest.mark.parametrize(
    ("objects", "diagnosed"),
    [
        ([new_etcd(), lock("Lease", 50)], "warn"),
        ([lock("Lease", 50), lock("Lease", 50, "kube-scheduler")], "warn"),
        ([new_etcd(), unready(crashing(static("kube-scheduler")), ago(seconds=20))], "warn"),
        ([new_etcd(), node("m1", master=True), static("kube-scheduler", "m2")], "warn"),
        ([static("etcd"), lock("Lease", 50)], "fail"),
        ([new_etcd(), lock("Lease", 500)], "fail"),
        ([new_etcd(), crashing(static("kube-scheduler"))], "fail"),
    ],
)
def test_diagnose_allows_for_an_upgrade_at_work_and_a_gate_waits(objects, diagnosed):
    source = MemorySource(objects, documents=READY, logs={"kube-scheduler-m1": LOST})
    assert (run_check(CHECK, source, diagnosing=True).status, run_check(CHECK, source).status) == (diagnosed, "fail")


def test_a_static_pod_that_was_just_replaced_does_not_inherit_its_wait():
    assert check(unready(new_etcd(), ago(hours=1))).status == "pass"


@pytest.mark.parametrize(("port", "status"), [(6434, "fail"), (6443, "pass")])
def test_a_scheduler_that_dials_the_wrong_port_gets_no_grace(port, status):
    log = f'E0301 Get "https://10.0.0.5:{port}/api/v1/pods": dial tcp 10.0.0.5:{port}: connect: connection refused'
    scheduler = unready(static("kube-scheduler"), ago(seconds=6), state={"running": {"startedAt": ago(seconds=5)}})
    assert check(static("kube-apiserver"), scheduler, logs={"kube-scheduler-m1": log}).status == status


def test_a_stale_lease_quotes_the_pod_that_should_hold_it():
    logs = {"kube-scheduler-m1": "E0301 1 leaderelection.go:1] error retrieving resource lock: Unauthorized"}
    finding = only(check(static("kube-scheduler"), lock("Lease", 200, "kube-scheduler"), logs=logs))
    assert finding.message.endswith("resource lock: Unauthorized")


def unseen(name="new", seconds=90, **spec):
    item = pod(name, on=None, creationTimestamp=ago(seconds=seconds))
    return item | {"spec": item["spec"] | spec, "status": {"phase": "Pending"}}


def test_a_dead_scheduler_shows_in_the_pods_that_it_leaves():
    objects = [unseen(), pod("old")]
    assert links(check(*objects), run_check(pod_health, objects)) == {
        "pod_health:pending": "control_plane:not_scheduling"
    }
    assert codes(check(*objects, lock("Lease", 200, "kube-scheduler"))) == [("lease_stale", "fail")]


@pytest.mark.parametrize(
    "objects",
    [
        [unseen(seconds=20)],
        [unseen(schedulerName="volcano")],
        [unseen(schedulingGates=[{"name": "queue"}])],
        [unseen(), pod("later", creationTimestamp=ago(seconds=30))],
    ],
)
def test_what_is_no_dead_scheduler(objects):
    assert check(*objects).status == "pass"
