import pytest

from plugins.module_utils._checks.workloads.pod_health import pod_health as CHECK
from plugins.module_utils._evidence.source import Coverage
from tests.unit.harness import MemorySource, ago, codes, links, run_check
from tests.unit.module_utils._checks.workload_builders import (
    crashing,
    daemon_pod,
    node,
    only,
    pod,
    unready,
    unschedulable,
    waiting,
    with_each_field_nulled,
)

FATAL = "F0408 02:00:35.283346 1 start_node.go:162] open /etc/origin/node/node-config.yaml: no such file or directory"


def check(*objects, **intent):
    return run_check(CHECK, list(objects), **intent)


def system_pod(name="p", **more):
    return pod(name, namespace="kube-system", **more)


def restarted(restarts, died, lived, code=1):
    item = system_pod()
    death = {"exitCode": code, "startedAt": ago(seconds=died + lived), "finishedAt": ago(seconds=died)}
    running = {"running": {"startedAt": ago(seconds=max(1, died - 160))}}
    item["status"]["containerStatuses"][0] |= {
        "restartCount": restarts,
        "state": running,
        "lastState": {"terminated": death},
    }
    return item


def test_crashing_sdn_pods_are_one_finding_with_the_fatal_line():
    pods = [crashing(daemon_pod(of="sdn", namespace="openshift-sdn", on=name)) for name in ("n1", "n2", "n3")]
    finding = only(run_check(CHECK, MemorySource(pods, "3.10.0", logs={"sdn-n1-2": f"I0408 reading\n{FATAL}\n"})))
    assert (finding.code.name, finding.status, str(finding.subject)) == (
        "crash_loop",
        "fail",
        "DaemonSet/openshift-sdn/sdn",
    )
    assert finding.message.endswith(FATAL)
    assert (finding.details["nodes"], finding.details["log_line"]) == (["n1", "n2", "n3"], FATAL)
    assert finding.remedy.endswith("oc logs -n openshift-sdn sdn-n1-2 -c main --previous --tail=50")


def test_without_a_log_the_termination_message_is_quoted():
    assert only(check(crashing(system_pod(), message=FATAL))).details["log_line"] == FATAL


def test_few_logs_are_read_and_none_of_users():
    pods = [crashing(pod(f"p{n}", namespace=namespace)) for n in range(50) for namespace in ("kube-system", "a")]
    findings = run_check(CHECK, MemorySource(pods, logs={f"p{n}": FATAL for n in range(50)})).findings
    assert [finding.status for finding in findings if "log_line" in finding.details] == ["fail"] * 20


@pytest.mark.parametrize(
    ("item", "code"),
    [
        (waiting(system_pod(), "ErrImagePull"), "image_pull"),
        (waiting(system_pod(), "CreateContainerConfigError"), "cannot_start"),
        (waiting(system_pod(), "ContainerCreating"), "pending"),
        (unschedulable(system_pod()), "unschedulable"),
        (unready(system_pod()), "not_ready"),
        (restarted(6, died=170, lived=5), "crash_loop"),
    ],
)
def test_the_platform_fails_and_users_warn(item, code):
    assert codes(check(item)) == [(code, "fail")]
    item = item | {"metadata": item["metadata"] | {"namespace": "shop"}}
    assert codes(check(item)) == [(code, "warn")]
    assert only(check(item)).patience == 0
    assert codes(check(item, options={"platform_namespaces": ["sh*"]})) == [(code, "fail")]


def test_a_crashing_init_container():
    item = unready(system_pod(init={"setup": "a"}), phase="Pending")
    item["status"]["initContainerStatuses"] = [{"name": "setup", "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]
    assert "container setup" in only(check(item)).message


def test_the_router_is_the_platforms_on_openshift_3():
    pods = [unschedulable(pod("router-1-deploy", namespace="default"))]
    assert run_check(CHECK, MemorySource(pods, "3.10.0")).status == "fail"
    assert run_check(CHECK, pods).status == "warn"


@pytest.mark.parametrize(
    "item",
    [
        system_pod(),
        unready(system_pod(), phase="Succeeded"),
        unready(system_pod("installer-3-n1"), phase="Failed", state={"terminated": {"exitCode": 1}}),
        restarted(90, died=7200, lived=5),
        restarted(90, died=170, lived=86400),
        restarted(1, died=170, lived=5),
        unready(system_pod(), ago(seconds=30)),
        unschedulable(system_pod(creationTimestamp=ago(seconds=30))),
        crashing(system_pod(deletionTimestamp=ago(seconds=10))),
    ],
)
def test_what_is_no_fault(item):
    assert check(item).status == "pass"


def test_jobs_and_pods_that_do_not_go_only_warn():
    assert codes(check(crashing(system_pod(owner=("Job", "j"))))) == [("crash_loop", "warn")]
    assert codes(check(system_pod(deletionTimestamp=ago(hours=1)))) == [("terminating", "warn")]


def test_only_recent_trouble_is_waited_for():
    assert only(check(unready(system_pod(), ago(minutes=6)))).patience > 3600
    assert only(check(unready(system_pod(), ago(days=6)))).patience == 0
    assert only(check(crashing(system_pod()))).patience == 60


def test_static_pods_are_left_to_control_plane():
    outcome = check(crashing(system_pod("kube-scheduler-n1")))
    assert outcome.findings == []
    assert "control_plane" in outcome.row()["reason"]


def test_one_node():
    assert check(system_pod(), crashing(system_pod("q", on="n2")), node="n1").status == "pass"


@pytest.mark.parametrize(("namespace", "status"), [("kube-system", "pass"), ("shop", "unknown")])
def test_part_of_a_cluster(namespace, status):
    gaps = {"Pod": Coverage("Only some.", frozenset([namespace]))}
    assert run_check(CHECK, MemorySource([system_pod()], gaps=gaps, layout="saved")).status == status


def test_null_fields_never_raise():
    for variant in with_each_field_nulled([crashing(system_pod()), restarted(6, 170, 5), unschedulable(pod())]):
        assert ("internal_error", "error") not in codes(check(*variant))


def test_a_container_that_is_up_again_after_a_reboot_gets_time_to_prove_itself():
    finding = only(check(restarted(12, died=170, lived=20)))
    assert "is up again" in finding.message
    assert finding.patience > 1200


@pytest.mark.parametrize("namespace", ["calico-system", "cilium"])
def test_the_network_plugin_is_the_platforms(namespace):
    assert check(crashing(pod(namespace=namespace))).status == "fail"


def test_only_nodes_can_show_that_a_saved_pod_has_not_waited_long():
    def saved(*objects):
        return run_check(CHECK, MemorySource(objects, layout="saved")).status

    newest = unschedulable(system_pod(creationTimestamp=ago(seconds=0)))
    assert (saved(newest), saved(newest, node("n1")), saved(system_pod())) == ("unknown", "pass", "pass")


@pytest.mark.parametrize(("count", "exit_code", "named"), [(9, 0, True), (1, 0, False), (9, 1, False)])
def test_a_sandbox_that_keeps_being_killed(count, exit_code, named):
    event = {
        "kind": "Event",
        "metadata": {"name": "e", "namespace": "kube-system"},
        "involvedObject": {"kind": "Pod", "namespace": "kube-system", "name": "p"},
        "reason": "SandboxChanged",
        "message": "Pod sandbox changed, it will be killed and re-created.",
        "type": "Normal",
        "count": count,
    }
    assert ("cgroup driver" in only(check(crashing(system_pod(), exitCode=exit_code), event)).message) == named


@pytest.mark.parametrize(
    ("on", "line", "blamed"),
    [
        ("n1", 'E0301 1 proxier.go:1] iptables-restore v1.8.9 (nf_tables): unknown option "--xor-mark"', True),
        ("n2", 'E0301 1 proxier.go:1] iptables-restore v1.8.9 (nf_tables): unknown option "--xor-mark"', False),
        ("n1", "E0301 1 healthcheck.go:1] listen tcp :30100: bind: address already in use", False),
    ],
)
def test_a_ready_kube_proxy_is_asked_why_a_service_does_not_answer(on, line, blamed):
    logs = {"dns": "[ERROR] failed to list: dial tcp 10.96.0.1:443: i/o timeout", "kube-proxy-x": line}
    source = MemorySource([unready(system_pod("dns")), system_pod("kube-proxy-x", on=on)], logs=logs)
    assert links(run_check(CHECK, source)) == ({"pod_health:not_ready": "pod_health:not_working"} if blamed else {})


@pytest.mark.parametrize(("seconds_apart", "crashes"), [(0, 0), (7, 3)])
def test_containers_that_ended_in_one_second_went_with_their_node(seconds_apart, crashes):
    pods = [restarted(9, 30 + number * seconds_apart, 200, code=255) for number in range(3)]
    for number, item in enumerate(pods):
        item["metadata"]["name"] = f"p{number}"
    assert codes(check(*pods)) == [("crash_loop", "fail")] * crashes
