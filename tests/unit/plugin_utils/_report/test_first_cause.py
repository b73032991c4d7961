"""Whole broken clusters, with their logs and Events: every cluster check runs, and the cause must come first."""

import pytest

from plugins.module_utils._checks.registry import BY_ID, CLUSTER_CHECKS
from tests.fixtures import openshift as ocp
from tests.unit.harness import MemorySource, ago, linked, run_check
from tests.unit.module_utils._checks import workload_builders as build
from tests.unit.module_utils._checks.control_plane.test_control_plane import lock
from tests.unit.module_utils._checks.control_plane.test_webhooks import admission
from tests.unit.module_utils._checks.readiness_builders import thing
from tests.unit.plugin_utils._report import cluster_faults as made
from tests.unit.plugin_utils._report.cluster_faults import NAMESPACE, NODE, agent, coredns, static, web

NO_API = 'F0301 1 main.go:1] Get "https://10.96.0.1:443/api": dial tcp 10.96.0.1:443: connect: no route to host'
NO_DRIVER = "driver name disk.csi.test not found in the list of registered CSI drivers"
WAITING = "Waiting for a volume to be created either by the external provisioner 'disk.csi.test' or manually"
MASTER, CONTROL_PLANE = "node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"


def event(about, reason, message, kind="Warning", minutes=1):
    names = {"kind": about["kind"], **{key: about["metadata"][key] for key in ("namespace", "name")}}
    fields = {"involvedObject": names, "reason": reason, "message": message, "type": kind}
    return thing("Event", f"{reason}-{minutes}", names["namespace"], lastTimestamp=ago(minutes=minutes), **fields)


def system(name, kind="DaemonSet", **more):
    return build.pod(f"{name}-1", namespace="kube-system", on=NODE, owner=(kind, name), **more)


def failures(*objects, **logs):
    """A keyword is the start of a pod's name, with _ for -."""
    pods = [item["metadata"]["name"] for item in objects if item["kind"] == "Pod"]
    texts = {pod: text for start, text in logs.items() for pod in pods if pod.startswith(start.replace("_", "-"))}
    nodes = [] if any(item["kind"] == "Node" for item in objects) else [made.node(), made.node("other")]
    source = MemorySource([*objects, *nodes], documents={"/readyz": "ok"}, logs=texts)
    checks = [check for check in CLUSTER_CHECKS if not check.layout]
    fitting = [check for check in checks if "kubernetes" in check.platforms and "post" in check.phases]
    return [one for one in linked(*(run_check(check, source) for check in fitting)) if one["status"] == "fail"]


def one_cause(found, subject, *words, symptoms=1):
    first = found[0]
    assert subject in first["subject"], [(one["id"], one["caused_by"]) for one in found]
    assert all(word in f"{first['message']} {first['remedy']}" for word in words), first
    assert [one["id"] for one in found[1:] if not one["caused_by"]] == []
    assert len(found) > symptoms


def test_etcd_then_its_api_server_then_the_scheduler():
    pods = [build.crashing(static(name, labels={"component": name})) for name in ("kube-scheduler", "kube-apiserver")]
    found = failures(
        *pods,
        *made.etcd(3)[:3],
        etcd='{"level":"fatal","msg":"discovery failed","error":"walpb: crc mismatch"}',
        kube_apiserver='E0301 1 run.go:72] "command failed" err="context deadline exceeded"',
        kube_scheduler='E0301 1 server.go:1] "Leaderelection lost"',
    )
    one_cause(found, "etcd-host1", "damaged", symptoms=3)


def test_a_dead_scheduler_holds_a_rollout_up():
    rollout = made.rolling(made.unplaced(web()))
    scheduler = [build.crashing(static("kube-scheduler")), lock("Lease", 600, "kube-scheduler")]
    found = failures(
        *rollout, *scheduler, kube_scheduler="Error: unknown flag: --port\nUsage:\n  kube-scheduler [flags]"
    )
    one_cause(found, "kube-scheduler", "--port", symptoms=2)


def test_kube_proxy_then_the_network_plugin_then_coredns():
    pods = [build.crashing(system("kube-proxy")), build.crashing(agent()), made.pending(coredns())]
    sandbox = event(coredns(), "FailedCreatePodSandBox", "failed to setup network for sandbox: plugin failed")
    found = failures(*pods, sandbox, kube_proxy="F0301 unrecognized feature gate: Old", calico=NO_API)
    one_cause(found, "kube-proxy", "Old", symptoms=2)


def test_a_network_plugins_init_container_keeps_the_node_and_coredns_down():
    plugin = made.pending(agent())
    plugin["spec"]["initContainers"] = [{"name": "install", "image": build.NEW}]
    plugin["status"]["initContainerStatuses"] = [build.crashing(agent())["status"]["containerStatuses"][0]]
    plugin["status"]["initContainerStatuses"][0]["name"] = "install"
    dns = build.unschedulable(coredns(), "1 node(s) had untolerated taint {node.kubernetes.io/not-ready: }")
    found = failures(plugin, dns, made.node(ready=False, said=made.NO_CNI), calico="E0301 Failed to check br_netfilter")
    one_cause(found, "calico-node", "container install", "modprobe br_netfilter", symptoms=2)


def test_a_csi_drivers_crash_keeps_a_pod_from_its_volume():
    mount = event(web(), "FailedMount", f"MountVolume.MountDevice failed: {NO_DRIVER}", minutes=5)
    later = event(web(), "FailedMount", "Unable to attach or mount volumes: timed out waiting for the condition")
    driver = build.crashing(system("disk-csi-node"))
    one_cause(failures(made.pending(web()), mount, later, driver, disk="F0301 no disks"), "disk-csi-node", "no disks")


def test_a_claims_events_name_its_provisioner():
    claim = made.claim("Pending")
    pod = build.unschedulable(web(), "0/2 nodes are available: pod has unbound immediate PersistentVolumeClaims.")
    objects = [claim, pod, event(claim, "ExternalProvisioning", WAITING, "Normal")]
    one_cause(failures(*objects), "PersistentVolumeClaim", "Install the CSI driver disk.csi.test")
    controller = build.crashing(system("disk-csi-controller", "StatefulSet"))
    one_cause(failures(*objects, controller, disk="E0301 no EC2 IMDS role found"), "disk-csi", "AWS", symptoms=2)


def test_an_attachments_events_are_on_its_pod():
    silent = event(web(), "FailedAttachVolume", "timed out waiting for external-attacher of disk.csi.test CSI driver")
    controller = build.crashing(system("disk-csi-controller", "StatefulSet"))
    source = MemorySource([*made.attachment(), silent, controller])
    crash, stuck = linked(*(run_check(BY_ID[check], source) for check in ("storage", "pod_health")))
    assert (stuck["caused_by"], "disk.csi.test does not attach" in stuck["message"]) == (crash["id"], True)


def test_a_dead_webhook_refuses_a_statefulsets_pods():
    workload = build.workload("StatefulSet", "db", NAMESPACE, build.NEW, {"replicas": 1}, {"replicas": 0})
    refusal = f'failed calling webhook "a.test": Post "https://api.{NAMESPACE}.svc:443/check": service not found'
    found = failures(workload, event(workload, "FailedCreate", refusal), admission(clientConfig=made.BACKEND))
    one_cause(found, f"Service/{NAMESPACE}/api")
    assert "a.test does not answer" in found[1]["message"]


def test_a_helm_job_of_rke2_fails_with_helms_words():
    log = '+ helm upgrade canal\nError: UPGRADE FAILED: "canal" has no deployed releases\n+ exit'
    found = failures(build.crashing(system("helm-install-rke2-canal", "Job")), helm=log)
    one_cause(found, "Job/kube-system/helm-install", "helm history", symptoms=0)


def test_a_pod_that_runs_but_is_not_ready():
    log = "[INFO] plugin/reload: Running\n[ERROR] plugin/errors: no way out\n[INFO] still here"
    one_cause(failures(build.unready(coredns()), coredns=log), "coredns", "no way out", symptoms=0)
    probe = event(coredns(), "Unhealthy", "Readiness probe failed: statuscode: 503")
    one_cause(failures(build.unready(coredns()), probe, coredns="[INFO] all is well"), "coredns", "503", symptoms=0)


def test_an_old_event_is_not_the_cause():
    old = event(web(), "FailedMount", NO_DRIVER, minutes=300)
    assert "disk.csi.test" not in failures(made.pending(web()), old)[0]["message"]


@pytest.mark.parametrize(("labels", "named"), [([CONTROL_PLANE], True), ([CONTROL_PLANE, MASTER], False)])
def test_a_pod_that_selects_the_old_role(labels, named):
    pod = build.unschedulable(web(), "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector.")
    pod["spec"]["nodeSelector"] = {MASTER: ""}
    assert (CONTROL_PLANE in failures(pod, made.node(labels=dict.fromkeys(labels, "")))[0]["remedy"]) == named


def test_the_cluster_version_operators_log_adds_to_its_status():
    pod = ocp.pod("openshift-cluster-version", "cluster-version-operator-1", NODE)
    failing = ocp.clusterversion("4.15.3", ocp.cond("Failing", True, 'Could not update deployment "a/b" (1 of 9)'))
    log = 'E0301 1 task.go:1] error running apply: admission webhook "policy.test" denied the request: no\nI0301 on'
    source = MemorySource([failing, pod], logs={"cluster-version-operator-1": log})
    (finding,) = run_check(BY_ID["cluster_version"], source, "pre").findings
    assert "policy.test denies" in finding.message
    assert "policy.test" in finding.remedy
