import pytest

from plugins.module_utils._checks.common.explanation.explainer import WORKLOAD_EVIDENCE, Explainer
from plugins.module_utils._checks.workloads.daemonset_images.check import daemonset_images
from plugins.module_utils._checks.workloads.pod_health import pod_health
from plugins.module_utils._checks.workloads.workload_rollouts.check import workload_rollouts
from plugins.module_utils._evidence.cluster import Cluster
from plugins.module_utils._evidence.identity import identify
from plugins.module_utils._evidence.snapshot import Snapshot
from plugins.module_utils._model.plan import Run
from plugins.module_utils._model.refs import Ref
from plugins.module_utils._model.versions import Version
from tests.unit.harness import MemorySource, ago, codes, linked, links, run_check
from tests.unit.module_utils._checks.workload_builders import (
    NEW,
    OLD,
    crashing,
    daemon_pod,
    daemon_set,
    node,
    only,
    pod,
    unready,
    unschedulable,
    waiting,
    workload,
)

SYSTEM = "kube-system"
UNKNOWN_REFUSAL = 'Error creating: pods "agent-x" is forbidden: the moon is waning'
NO_HANDLER = 'Failed to create pod sandbox: no runtime for "kata" is configured'
NO_NETWORK = "Failed to create pod sandbox: failed to setup network for sandbox: not yet"
FORBIDDEN = (
    'failed to list *v1.Service: services is forbidden: User "system:serviceaccount:a:b" cannot list resource "x"'
)


def event(item, reason, message, seconds=5, count=1, uid=None):
    metadata = item["metadata"]
    about = {"kind": item["kind"], "namespace": metadata["namespace"], "name": metadata["name"], "uid": uid}
    facts = {"reason": reason, "message": message, "type": "Warning", "count": count, "involvedObject": about}
    return {"kind": "Event", "metadata": metadata, "lastTimestamp": ago(seconds=seconds), **facts}


def explainers(source, count=1):
    snapshot = Snapshot(source)
    return [Explainer(Cluster(snapshot, identify(snapshot), WORKLOAD_EVIDENCE), Run()) for _ in range(count)]


def new_pod(name="p", seconds=30):
    return waiting(pod(name, namespace=SYSTEM, creationTimestamp=ago(seconds=seconds)), "ContainerCreating")


def half_rolled(**status):
    agents = daemon_set(name="agent", nodes=2, updatedNumberScheduled=0, **status)
    return agents, daemon_pod(OLD, "n1", 1, of="agent"), node("n1"), node("n2")


def test_a_workload_is_followed_to_its_pod_once_in_a_pass():
    dying = crashing(daemon_pod(of="agent", namespace=SYSTEM))
    source = MemorySource([dying], logs={"agent-n1-2": "panic: the gears are jammed"})
    first, second = (one.workload(Ref("DaemonSet", SYSTEM, "agent")) for one in explainers(source, 2))
    assert first is second
    assert first.message.endswith("Its log says: panic: the gears are jammed")
    assert (first.subject, first.since) == (Ref("Pod", SYSTEM, "agent-n1-2"), ago(hours=2))
    assert Ref.node("n1") in first.needs


def test_a_workload_is_followed_to_what_refuses_its_pods():
    agents, *rest = half_rolled(currentNumberScheduled=1)
    (explainer,) = explainers(MemorySource([agents, *rest, event(agents, "FailedCreate", UNKNOWN_REFUSAL)]))
    explanation = explainer.workload(Ref("DaemonSet", "brokers", "agent"))
    assert (explanation.quote.line, explanation.details["said_at"]) == (UNKNOWN_REFUSAL, ago(seconds=5))
    assert explainer.workload(Ref("DaemonSet", "brokers", "other")) is None


def test_a_healthy_cluster_is_asked_for_no_event_and_only_for_kube_proxys_log():
    class Untouchable(MemorySource):
        def log_tail(self, *name):
            assert name[1].startswith("kube-proxy-")
            return ""

    objects = [daemon_set(name="kube-proxy", namespace=SYSTEM), daemon_pod(of="kube-proxy", namespace=SYSTEM)]
    source = Untouchable([*objects, new_pod(seconds=3)], faults={"Event": AssertionError()})
    assert [run_check(check, source).status for check in (pod_health, daemonset_images)] == ["pass", "pass"]


def test_every_check_says_the_same_of_a_pod():
    dying = daemon_pod(NEW, of="agent", namespace=SYSTEM, creationTimestamp=ago(seconds=9))
    death = {"terminated": {"exitCode": 1, "startedAt": ago(seconds=3), "finishedAt": ago(seconds=2)}}
    unready(dying, ago(seconds=9), restartCount=1, state=death, lastState=death)
    source = MemorySource([daemon_set(name="agent", namespace=SYSTEM), dying], logs={"agent-n1-2": "panic: jammed"})
    health, rollout = (only(run_check(check, source)) for check in (pod_health, daemonset_images))
    assert (health.details["log_line"], health.fix) == (rollout.details["log_line"], rollout.fix)


@pytest.mark.parametrize(
    ("seconds", "uid", "code"),
    [(5, "uid-agent", "pods_missing"), (5, "of-an-earlier-one", "in_progress"), (900, None, "in_progress")],
)
def test_a_rollout_whose_pods_are_refused_is_not_under_way(seconds, uid, code):
    agents, old, *nodes = half_rolled(currentNumberScheduled=1)
    old["metadata"]["creationTimestamp"] = ago(seconds=600)
    refusal = event(agents, "FailedCreate", UNKNOWN_REFUSAL, seconds, uid=uid)
    finding = only(run_check(daemonset_images, [agents, old, *nodes, refusal]))
    assert (finding.code.name, "no pod on n2" in finding.message) == (code, code == "pods_missing")


def test_a_network_plugin_that_is_refused_explains_its_nodes_pods():
    plugin = daemon_set(name="calico-node", namespace=SYSTEM, currentNumberScheduled=0, numberReady=0)
    objects = [plugin, node("n1"), event(plugin, "FailedCreate", UNKNOWN_REFUSAL), new_pod(seconds=900)]
    found = links(run_check(daemonset_images, objects), run_check(pod_health, objects))
    assert found == {"pod_health:pending": "daemonset_images:pods_missing"}


@pytest.mark.parametrize(
    ("message", "count", "seconds", "status"),
    [(NO_HANDLER, 1, 5, "fail"), (NO_HANDLER, 1, 100, "pass"), (NO_NETWORK, 2, 5, "pass"), (NO_NETWORK, 5, 5, "fail")],
)
def test_a_failed_sandbox_counts_at_once(message, count, seconds, status):
    item = new_pod(seconds=120)
    assert (
        run_check(pod_health, [item, event(item, "FailedCreatePodSandBox", message, seconds, count)]).status == status
    )


def test_a_node_without_its_sandbox_image_is_one_cause():
    message = 'Failed to create pod sandbox: failed to get sandbox image "r.test/pause:3": no such host'
    items = [new_pod("a"), new_pod("b")]
    outcome = run_check(pod_health, [*items, *(event(item, "FailedCreatePodSandBox", message) for item in items)])
    first, second = linked(outcome)
    assert first["same_as"] == second["same_as"] is not None


@pytest.mark.parametrize(("log", "status"), [(FORBIDDEN, "fail"), ("[ERROR] the cache is still cold", "pass")])
def test_forbidden_in_a_log_counts_at_once(log, status):
    starting = unready(pod(namespace=SYSTEM), ago(seconds=15))
    assert run_check(pod_health, MemorySource([starting], logs={"p": log})).status == status


def test_an_event_of_an_earlier_pod_of_that_name_is_passed_over():
    item = waiting(pod(uid="second"), "ContainerCreating")
    earlier = event(item, "FailedAttachVolume", "Multi-Attach error for volume", uid="first")
    own = event(item, "FailedMount", "the share is asleep", seconds=50, uid="second")
    assert only(run_check(pod_health, [item, earlier, own])).details["log_line"] == "the share is asleep"


def test_an_event_of_a_step_that_is_over_is_passed_over():
    item = waiting(pod(), "ContainerCreating")
    attach = event(item, "FailedAttachVolume", "Multi-Attach error for volume", seconds=400)
    outcome = run_check(pod_health, [item, attach, event(item, "FailedCreatePodSandBox", NO_HANDLER)])
    assert only(outcome).details["log_line"] == NO_HANDLER


def test_an_event_from_before_the_fault_is_passed_over():
    item = unready(pod(), ago(minutes=10))
    before = event(item, "Unhealthy", "Readiness probe failed: warming up", seconds=1800)
    assert "log_line" not in only(run_check(pod_health, [item, before])).details


def test_saved_events_of_the_newer_api():
    item = waiting(pod(), "ContainerCreating")
    newer = event(item, "FailedMount", "")
    newer |= {"regarding": newer.pop("involvedObject"), "note": "the share is asleep", "apiVersion": "events.k8s.io/v1"}
    outcome = run_check(pod_health, MemorySource([item, node("n1"), newer], layout="saved"))
    assert only(outcome).details["log_line"] == "the share is asleep"


def test_a_pod_is_followed_to_its_claim():
    item = unschedulable(pod(), "0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims.")
    item["spec"]["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    claim = {"kind": "PersistentVolumeClaim", "metadata": {"name": "data", "namespace": "brokers"}}
    outcome = run_check(pod_health, [item, event(claim, "ProvisioningFailed", "the pool is dry")])
    assert only(outcome).details["log_line"] == "the pool is dry"


@pytest.mark.parametrize(("probe", "count", "found"), [("Liveness", 12, 1), ("Liveness", 3, 0), ("Readiness", 12, 0)])
def test_restarts_by_a_liveness_probe(probe, count, found):
    item = pod()
    death = {"exitCode": 143, "startedAt": ago(minutes=20), "finishedAt": ago(minutes=4)}
    item["status"]["containerStatuses"][0] |= {"restartCount": 4, "lastState": {"terminated": death}}
    outcome = run_check(pod_health, [item, event(item, "Unhealthy", f"{probe} probe failed: 500", 245, count)])
    assert [(f.status, "liveness probe" in f.message) for f in outcome.findings] == [("warn", True)] * found


@pytest.mark.parametrize(("back_off", "restarts", "status"), [(11, 5, "pass"), (45, 5, "warn"), (11, 40, "warn")])
def test_the_back_off_tells_one_exit_from_a_loop(back_off, restarts, status):
    item = pod()
    death = {"exitCode": 1, "startedAt": ago(seconds=back_off + 30), "finishedAt": ago(seconds=back_off + 10)}
    state = {"state": {"running": {"startedAt": ago(seconds=10)}}, "lastState": {"terminated": death}}
    item["status"]["containerStatuses"][0] |= {"restartCount": restarts, **state}
    assert run_check(pod_health, [item]).status == status


def timed_by_runtime(*ages):
    line = f"[ERROR] plugin/kubernetes: {FORBIDDEN}"
    return "".join(f"{ago(seconds=age).removesuffix('Z')}.123456789Z {line}\n" for age in ages)


def refused_at(*clocks):
    return "".join(f"E0301 {clock}.000000 1 reflector.go:1] {FORBIDDEN}\n" for clock in clocks)


@pytest.mark.parametrize(
    ("log", "status"),
    [
        (refused_at("11:58:00", "11:58:50", "11:59:40"), "fail"),
        (f"[ERROR] plugin/kubernetes: {FORBIDDEN}\n" * 3, "warn"),
        (timed_by_runtime(100, 50, 10), "fail"),
        (timed_by_runtime(3700, 3650, 3600), None),
        (timed_by_runtime(7200, 3600, 10), None),
        (refused_at("11:59:40"), None),
        (refused_at("08:00:00", "10:00:00", "11:59:40"), None),
        (refused_at("10:58:00", "10:58:50", "10:59:40"), None),
    ],
)
def test_ready_dns_is_asked_when_a_pod_fails(log, status):
    dns = pod("dns", namespace=SYSTEM, labels={"k8s-app": "kube-dns"})
    outcome = run_check(pod_health, MemorySource([dns, crashing(pod())], logs={"dns": log}))
    assert dict(codes(outcome)).get("not_working") == status
    assert links(outcome) == ({"pod_health:crash_loop": "pod_health:not_working"} if status else {})
    assert run_check(pod_health, MemorySource([dns, pod()], logs={"dns": log})).status == "pass"


WAITS = 'I0301 11:50:00.0 1 shared_informer.go:1] "Waiting for caches to sync" controller="service config"\n'
SYNCED = 'I0301 11:50:01.0 1 shared_informer.go:1] "Caches are synced" controller="{} config"\n'
NO_SERVER = 'E0301 11:59:00.0 1 reflector.go:1] "Failed to watch" err="dial tcp 198.51.100.1:8443: i/o timeout"\n'


@pytest.mark.parametrize(
    ("log", "status"),
    [
        pytest.param(WAITS + NO_SERVER * 3, "fail", id="never reached it"),
        pytest.param(WAITS + refused_at("11:58:00", "11:58:50", "11:59:40"), "fail", id="always refused"),
        pytest.param(WAITS + SYNCED.format("service") + NO_SERVER * 3, "fail", id="no endpoints"),
        pytest.param(WAITS + NO_SERVER, "pass", id="starting"),
        pytest.param(
            WAITS + SYNCED.format("service") + SYNCED.format("endpoint slice") + NO_SERVER * 9, "pass", id="an outage"
        ),
        pytest.param(NO_SERVER * 9, "pass", id="its start is out of sight"),
        pytest.param("", "pass", id="no log"),
    ],
)
def test_a_ready_proxy_must_have_read_the_services(log, status):
    proxy = daemon_pod(of="kube-proxy", namespace=SYSTEM)
    outcome = run_check(pod_health, MemorySource([proxy], logs={proxy["metadata"]["name"]: log}))
    assert (outcome.status, "not_working" in dict(codes(outcome))) == (status, status == "fail")


@pytest.mark.parametrize(
    ("namespace", "seconds", "baseline", "waits"),
    [(SYSTEM, 40, True, True), (SYSTEM, 40, False, False), (SYSTEM, 900, True, False), ("shop", 40, True, False)],
)
def test_a_wait_goes_on_for_platform_pods_that_come_back_after_a_reboot(namespace, seconds, baseline, waits):
    counters = {"replicas": 1, "updatedReplicas": 1, "readyReplicas": 0}
    dns = pod("dns-a1-x", namespace=namespace, owner=("ReplicaSet", "dns-a1"), labels={"pod-template-hash": "a1"})
    objects = [
        workload("Deployment", "dns", namespace, NEW, {"replicas": 1}, counters),
        daemon_set(name="agent", namespace=namespace, numberReady=0),
        *(unready(item, ago(seconds=seconds)) for item in (dns, daemon_pod(of="agent", namespace=namespace))),
    ]
    for check in (workload_rollouts, daemonset_images):
        findings = run_check(check, objects, started_from=Version(1, 32, 0) if baseline else None).findings
        assert any(finding.code.name == "in_progress" and finding.patience > 3600 for finding in findings) == waits


@pytest.mark.parametrize(("namespace", "status"), [("shop", "warn"), (SYSTEM, "fail")])
def test_a_refused_network_plugin_fails_only_beneath_a_pod_of_the_platform(namespace, status):
    plugin = daemon_pod(of="calico-node", namespace=SYSTEM)
    logs = {plugin["metadata"]["name"]: timed_by_runtime(100, 50, 10)}
    outcome = run_check(pod_health, MemorySource([plugin, crashing(pod(namespace=namespace))], logs=logs))
    assert dict(codes(outcome))["not_working"] == status
