"""Faults of one small cluster, each as the objects that make a real check report it. The node in trouble is host1."""

import json

from tests.fixtures import openshift as ocp
from tests.unit.harness import MemorySource, ago
from tests.unit.module_utils._checks import workload_builders as build
from tests.unit.module_utils._checks.addons import test_helm_releases as helm
from tests.unit.module_utils._checks.control_plane import test_certificates as certificates
from tests.unit.module_utils._checks.control_plane.test_control_plane import lock
from tests.unit.module_utils._checks.control_plane.test_webhooks import admission
from tests.unit.module_utils._checks.nodes.test_pending_csrs import APPROVED, SERVING, csr
from tests.unit.module_utils._checks.readiness_builders import thing
from tests.unit.module_utils._checks.workloads.test_volume_drivers import CSI, EBS, csi_node, volume

NODE, NAMESPACE, API = "host1", "openshift-catalog", "v1.catalog.example.com"
DISCOVERY = "F0521 14:49:15.9 1 main.go:1] failed to discover resources: catalog.example.com/v1: the server is unable"
UNTRUSTED = "F0521 14:49:15.9 1 main.go:1] x509: certificate has expired or is not yet valid"
NO_CNI = "container runtime network not ready: cni plugin not initialized"


def node(name=NODE, ready=True, said="", version="v1.33.4", **more):
    item = build.node(name, ready, **more)
    item["status"]["conditions"][0]["message"] = said
    item["status"]["nodeInfo"] = {"kubeletVersion": version}
    return item


def web(name="api-1", image=build.NEW, on=NODE, **more):
    """A pod of the Deployment api, which is behind the Service api and uses the claim data."""
    labels = {"app": "api", "pod-template-hash": "h"}
    item = build.pod(name, image, NAMESPACE, on, ("ReplicaSet", "api-h"), labels, **more)
    item["spec"]["volumes"] = [{"persistentVolumeClaim": {"claimName": "data"}}]
    return item


def agent(on=NODE):
    return build.pod(f"calico-node-{on}", namespace="kube-system", on=on, owner=("DaemonSet", "calico-node"))


def coredns():
    return build.pod("coredns-1", namespace="kube-system", on=NODE, labels={"k8s-app": "kube-dns"})


def static(manifest, on=NODE, **more):
    return build.pod(f"{manifest}-{on}", namespace="kube-system", on=on, **more)


def pending(item):
    return build.waiting(item, "ContainerCreating")


def unplaced(item):
    item["spec"]["nodeName"], item["status"] = None, {"phase": "Pending"}
    return item


def deployment(reason="ReplicaSetUpdated", **status):
    progressing = build.condition("Progressing", reason != "ProgressDeadlineExceeded", reason=reason)
    status = {"replicas": 2, "updatedReplicas": 1, "readyReplicas": 1, "conditions": [progressing]} | status
    return build.workload("Deployment", "api", NAMESPACE, build.NEW, {"replicas": 1}, status)


def rolling(*new_pods, **more):
    return [deployment(**more), web("api-old", build.OLD, "other"), *new_pods]


SERVICE = thing("Service", "api", NAMESPACE, spec={"selector": {"app": "api"}, "ports": [{"port": 443}]})
BACKEND = {"service": {"namespace": NAMESPACE, "name": "api"}}


def api_service(said=""):
    status = {"conditions": [build.condition("Available", False, message=said)]}
    return thing("APIService", API, spec=BACKEND, status=status)


def foreign_certificate():
    serving = certificates.pem(key=certificates.OTHER_KEY)
    secret = certificates.secret(serving, namespace=NAMESPACE, metadata=certificates.FROM_SERVICE_CA)
    return [certificates.api_service(certificates.pem(), API, **BACKEND), secret]


def budget(healthy=1, wanted=1, expected=1, **metadata):
    counts = {"currentHealthy": healthy, "desiredHealthy": wanted, "expectedPods": expected, "disruptionsAllowed": 0}
    spec = {"selector": {"matchLabels": {"app": "api"}}}
    item = thing("PodDisruptionBudget", "api", NAMESPACE, metadata, spec=spec, status=counts)
    return [item, node(unschedulable=True), node("other")]


def claim(phase, **metadata):
    fields = {"spec": {"volumeName": "pv-1"}, "status": {"phase": phase}}
    return thing("PersistentVolumeClaim", "data", NAMESPACE, {"creationTimestamp": ago(hours=1), **metadata}, **fields)


def attachment(**metadata):
    spec = {"nodeName": NODE, "attacher": EBS, "source": {"persistentVolumeName": "pv-1"}}
    item = thing("VolumeAttachment", "csi-1", None, {"creationTimestamp": ago(hours=1), **metadata}, spec=spec)
    return [item, claim("Bound"), web()]


def mounting(source):
    bound = thing("PersistentVolumeClaim", "data", NAMESPACE, spec={"volumeName": "pv-1"})
    return [bound, volume(source, namespace=NAMESPACE), csi_node(), pending(web())]


def helm_job():
    return build.crashing(build.pod("helm-install-shop-x", namespace="kube-system", owner=("Job", "helm-install-shop")))


def etcd(members):
    names = [NODE, *(f"m{n}" for n in range(1, members))]
    pods = [static("etcd", name, labels={"component": "etcd"}) for name in names]
    return [build.crashing(pods[0]), *pods[1:], *(node(name, master=True) for name in names)]


def master(state="Degraded", reason="unexpected on-disk state", **more):
    return ocp.node(NODE, "master", "old", "new", state, reason, **more)


def operator(kind, name="catalog", said=f"a pod on node/{NODE} is down", **more):
    return [ocp.clusterversion(), ocp.operator(name, ocp.cond(kind, kind == "Degraded", said), **more)]


def update(*conditions, **more):
    return [ocp.clusterversion("4.15.3", *conditions, **more)]


def alerting(*alerts):
    answer = json.dumps({"status": "success", "data": {"alerts": alerts}})
    return MemorySource([ocp.clusterversion(), ocp.querier_route("q")], documents={"q/api/v1/alerts": answer})


def live(*objects, log="", version="1.33.4"):
    logs = {item["metadata"]["name"]: log for item in objects if item["kind"] == "Pod"}
    return MemorySource(objects, version, {"/readyz": "ok", "/healthz": "ok"}, logs)


FAILING = ocp.cond("Failing", True, "Cluster operator catalog is degraded")
STILL_ROLLING = ocp.cond("Progressing", True, f"a pod on node/{NODE} is not updated")
EVICTING = f'failed to drain node: error when evicting pods/"api-1" -n "{NAMESPACE}"'
OLD_ROUTER = build.workload("DeploymentConfig", "router", "default", "r.io/router:v3.10", {}, {})
UNADMITTED = f'F0521 14:49:15.9 1 main.go:1] failed calling webhook "a.b": Post "https://api.{NAMESPACE}.svc:443/"'
BLAMING = {
    "a route": "RouteHealthAvailable: failed to GET route (https://console.apps.lab.test)",
    "a webhook": f"ValidatingAdmissionWebhookConfigurationDegraded: a.b: unable to find service api.{NAMESPACE}",
    "a pool": "error during syncRequiredMachineConfigPools: error MachineConfigPool master is not ready, retrying.",
}
PRE = {"phase": "pre", "target": "4.15.9"}

# check:code, and after a blank what sets it apart: its source, and the arguments of run_check.
CLUSTER_FAULTS = {
    "addon_versions:breaks": [[build.workload("Deployment", "api", NAMESPACE, "kedacore/keda:2.8.2", {}, {}), web()]],
    "helm_releases:removed_api": [[helm.revision(), helm_job()], {"enabled": helm.READ}],
    "pod_health:crash_loop of a Helm job": [[helm_job()]],
    "volume_drivers:no_driver": [mounting(CSI)],
    "volume_drivers:type_removed": [mounting("rbd")],
    "storage:claim_pending for a driver": [
        [claim("Pending", annotations={"volume.kubernetes.io/storage-provisioner": EBS}), web()]
    ],
    "storage:claim_deleted": [[claim("Bound", deletionTimestamp=ago(days=1)), unplaced(web())]],
    "alerts:critical": [alerting(ocp.alert("Down", node=NODE))],
    "alerts:update_risk": [alerting(ocp.alert("KubeNodeNotReady", "warning", node=NODE))],
    "api_services:unavailable": [[api_service(), SERVICE, web()]],
    "api_services:x509": [[api_service("x509: certificate signed by unknown authority"), SERVICE, web()]],
    "certificates:untrusted": [foreign_certificate(), {"options": {"read_secrets": True}}],
    "cluster_operators:degraded": [operator("Degraded")],
    "cluster_operators:degraded of etcd": [operator("Degraded", "etcd", "A member is slow.")],
    "cluster_operators:not_updated": [operator("Progressing", version="4.14.0")],
    "cluster_operators:not_updated of machine-config": [operator("Progressing", "machine-config", version="4.14.0")],
    "cluster_operators:unavailable": [operator("Available")],
    "cluster_operators:unavailable ingress": [operator("Available", "ingress", "The load balancer is pending.")],
    **{
        f"cluster_operators:{code} for {cause}": [operator(kind, "console", said)]
        for code, kind in (("degraded", "Degraded"), ("unavailable", "Available"))
        for cause, said in BLAMING.items()
    },
    "control_plane:crash_loop on a webhook": [live(build.crashing(static("kube-scheduler")), log=UNADMITTED)],
    "daemonset_images:pods_missing of the platform": [[build.daemon_set(namespace=NAMESPACE), node()]],
    "machine_config:drain_failed on no pod": [
        [ocp.clusterversion(), master(reason="failed to drain node"), ocp.pool("master", 1)]
    ],
    "cluster_operators:progressing": [[ocp.clusterversion(), ocp.operator("catalog", STILL_ROLLING)]],
    "machine_config:no_room": [
        [ocp.clusterversion(), ocp.pool("master", 1), ocp.node(NODE, "master", ready=False)],
        PRE,
    ],
    "cluster_version:failing": [update(FAILING)],
    "cluster_version:not_at_target": [[], {"target": "1.34"}],
    "cluster_version:stalled": [update(FAILING, to="4.15.9")],
    "cluster_version:updating": [update(to="4.15.9")],
    "component_versions:missing": [live(version="3.11.0"), {"target": "3.11"}],
    "component_versions:wrong_version": [live(OLD_ROUTER, version="3.11.0"), {"target": "3.11"}],
    "control_plane:crash_loop": [live(build.crashing(static("kube-controller-manager")), log=DISCOVERY)],
    "control_plane:crash_loop of etcd": [live(build.crashing(static("etcd")))],
    "control_plane:crash_loop of the API server": [live(build.crashing(static("kube-apiserver")))],
    "control_plane:crash_loop of the scheduler": [live(build.crashing(static("kube-scheduler")))],
    "control_plane:crash_loop on a certificate": [live(build.crashing(static("kube-apiserver")), log=UNTRUSTED)],
    "control_plane:api_not_ready": [MemorySource([node()], "1.33.4", {"/readyz": "[-]etcd failed: reason withheld"})],
    "control_plane:lease_stale": [live(lock("Lease", 600))],
    "control_plane:pod_missing": [live(static("kube-apiserver", "m1"), node("m1", master=True), node(master=True))],
    "control_plane:pod_not_ready": [live(build.unready(static("kube-apiserver")))],
    "disruption_budgets:awaits_pods": [[*budget(1, 1, 2), web("api-2"), build.unready(web())]],
    "disruption_budgets:never_allows": [[*budget(), web()]],
    "disruption_budgets:not_observed": [[*budget(generation=2), web()]],
    "etcd_health:member_unhealthy": [etcd(5)],
    "etcd_health:no_spare_member": [etcd(3)],
    "etcd_health:quorum_lost": [MemorySource(etcd(2), layout="must-gather")],
    "machine_config:drain_failed": [[ocp.clusterversion(), master(reason=EVICTING), ocp.pool("master", 1)]],
    "machine_config:node_degraded": [[ocp.clusterversion(), master(), ocp.pool("master", 1)]],
    "machine_config:node_updating": [[ocp.clusterversion(), master("Working")], {"node": NODE}],
    "machine_config:pool_degraded": [[ocp.clusterversion(), master(), ocp.pool("master", 1)]],
    "machine_config:pool_updating": [[ocp.clusterversion(), master("Working"), ocp.pool("master", 1, updated=0)]],
    "node_health:cordoned": [[node(unschedulable=True), node("other")]],
    "node_health:cordoned_for_update": [[ocp.clusterversion(), master("Working", cordoned=True)]],
    "node_health:network_unavailable": [[node(conditions=[build.condition("NetworkUnavailable", True)])]],
    "node_health:not_ready": [[node(ready=False)]],
    "node_health:not_ready for its network": [[node(ready=False, said=NO_CNI)]],
    "node_health:pressure": [[node(conditions=[build.condition("DiskPressure", True)])]],
    "pending_csrs:client_pending": [[csr(username=f"system:node:{NODE}")]],
    "pending_csrs:not_issued": [[csr(status=APPROVED)]],
    "pending_csrs:serving_pending": [[csr(username=f"system:node:{NODE}", signerName=SERVING)]],
    "pod_health:cannot_start": [[build.waiting(web(), "CreateContainerError")]],
    "pod_health:crash_loop": [live(build.crashing(web()))],
    "pod_health:crash_loop of CoreDNS": [[build.crashing(coredns())]],
    "pod_health:crash_loop of the network": [[build.crashing(agent())]],
    "pod_health:crash_loop on an API": [live(build.crashing(web("client-1")), log=DISCOVERY)],
    "pod_health:image_pull": [[build.waiting(web(), "ImagePullBackOff")]],
    "pod_health:not_ready": [[build.unready(web())]],
    "pod_health:not_ready of CoreDNS": [[build.unready(coredns())]],
    "pod_health:not_ready of the network": [[build.unready(agent())]],
    "pod_health:not_ready on two nodes": [[build.unready(web()), build.unready(web("api-2", on="other"))]],
    "pod_health:pending": [[pending(web())]],
    "pod_health:pending with no node": [[unplaced(web())]],
    "pod_health:terminating": [[web(deletionTimestamp=ago(hours=1))]],
    "pod_health:unschedulable": [[build.unschedulable(web())]],
    "pod_health:unschedulable for cordons": [[build.unschedulable(web(), "1 node(s) were unschedulable.")]],
    "pod_health:unschedulable for dead nodes": [[build.unschedulable(web(), "0/3 nodes are available: NodeNotReady")]],
    "storage:attach_stuck": [attachment()],
    "storage:claim_pending": [[claim("Pending"), web()]],
    "storage:detach_stuck": [attachment(deletionTimestamp=ago(hours=1))],
    "upgrade_path:update_unfinished": [update(ocp.cond("Progressing", True, "waiting on catalog"), to="4.15.9"), PRE],
    "version_skew:left_behind": [[node(version="v1.32.0")], {"target": "1.33"}],
    "webhooks:no_ready_backend": [[admission(clientConfig=BACKEND), SERVICE, web()]],
    "workload_rollouts:in_progress": [rolling(build.unready(web(), ago(seconds=5)))],
    "workload_rollouts:in_progress with no node": [rolling(unplaced(web(creationTimestamp=ago(seconds=5))))],
    "workload_rollouts:not_observed": [[deployment(observedGeneration=1), web(image=build.OLD)]],
    "workload_rollouts:stalled": [rolling(web(), reason="ProgressDeadlineExceeded")],
    "workload_rollouts:stuck_crashing": [rolling(build.crashing(web()))],
    "workload_rollouts:stuck_image_pull": [rolling(build.waiting(web(), "ImagePullBackOff"))],
    "workload_rollouts:stuck_not_ready": [rolling(build.unready(web()))],
    "workload_rollouts:stuck_scheduling": [rolling(build.unschedulable(web()))],
    "workload_rollouts:stuck_scheduling with no node": [rolling(unplaced(web()))],
    "workload_rollouts:stuck_terminating": [rolling(web(image=build.OLD, deletionTimestamp=ago(hours=1)))],
    "daemonset_images:pods_missing": [[build.daemon_set(), node()]],
}
