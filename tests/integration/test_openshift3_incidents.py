"""The three faults of an upgrade to 3.10, all at once: a real API server and controllers, and hosts in containers."""

import pytest

from plugins.module_utils._checks.registry import HOST_CHECKS
from plugins.module_utils._evidence.installers.openshift import MASTER_ENV
from plugins.module_utils._model.editing import BACKUPS
from tests.fixtures.openshift3 import as_openshift, daemon_set
from tests.lab import ROOT
from tests.lab.containers import Container, podman_connection_env
from tests.lab.kubelet import CRASH_LOOP, RUNNING

BROKER, CATALOG = "openshift-template-service-broker", "kube-service-catalog"
MASTER_LABEL = {"node-role.kubernetes.io/master": "true"}
SYSCONFIG = "/etc/sysconfig/atomic-openshift-node"
# The containers are too small, run no services, and have only stand-ins for certificates.
HOST_READINESS = [check.id for check in HOST_CHECKS if check.id not in ("sysconfig_credentials", "node_config")]


@pytest.fixture
def front(control_plane):
    with as_openshift(control_plane, "3.9.29") as server:
        yield server


@pytest.fixture
def hosts():
    volumes = [f"{ROOT}/examples/demo:/demo:ro"]
    with Container("master-1", volumes) as master, Container("node-1", volumes) as node:
        yield master, node


def broker(release):
    return daemon_set(BROKER, "apiserver", release, "OnDelete", nodeSelector=MASTER_LABEL)


def catalog(release):
    return daemon_set(CATALOG, "controller-manager", release, nodeSelector=MASTER_LABEL)


def sync_with_the_wrong_mount():
    path = "/etc/sysconfig/origin-node"
    mounts = {"volumeMounts": [{"name": "sysconfig", "mountPath": path}]}
    volumes = [{"name": "sysconfig", "hostPath": {"path": path}}]
    return daemon_set("openshift-node", "sync", "3.10.45", container=mounts, volumes=volumes)


def controllers_pod():
    labels = {"openshift.io/component": "controllers"}
    metadata = {"name": "master-controllers-master-1", "namespace": "kube-system", "labels": labels}
    metadata["annotations"] = {"kubernetes.io/config.mirror": "static"}
    containers = [{"name": "controllers", "image": "registry.example.com/openshift3/ose-control-plane:v3.10.45"}]
    spec = {"nodeName": "master-1", "containers": containers}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def pod_of(cluster, namespace, node):
    return cluster.get(f"/api/v1/namespaces/{namespace}/pods?fieldSelector=spec.nodeName={node}")["items"][0]


def register_nodes(kubelet, version):
    kubelet.add_node("master-1", version, MASTER_LABEL)
    kubelet.add_node("node-1", version)


def install_39(cluster, kubelet, master, node):
    master.run("/demo/host / master rotate")
    node.run("/demo/host / node")
    register_nodes(kubelet, "1.9.1+a0ce1bc657")
    for namespace in (BROKER, CATALOG, "openshift-node", "openshift-sdn"):
        cluster.namespace(namespace)
    config = node.run("/demo/host /tmp/later node sync; cat /tmp/later/etc/origin/node/node-config.yaml")
    for group in ("master", "compute"):
        metadata = {"name": f"node-config-{group}", "namespace": "openshift-node"}
        cluster.apply(
            {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"node-config.yaml": config}}
        )
    for workload in [cluster.apply(broker("3.9.29")), cluster.apply(catalog("3.9.29"))]:
        kubelet.roll_out(workload)


def upgrade_badly(cluster, kubelet, master, node):
    master.run("/demo/host / upgrade sync")
    node.run("/demo/host / upgrade stall")
    register_nodes(kubelet, "1.10.0+b81c8f8")
    cluster.apply(broker("3.10.45"))
    kubelet.roll_out(cluster.apply(sync_with_the_wrong_mount()))
    sdn = kubelet.roll_out(cluster.apply(daemon_set("openshift-sdn", "sdn", "3.10.45", "OnDelete")))
    kubelet.set_state(pod_of(cluster, "openshift-sdn", "node-1"), CRASH_LOOP)
    kubelet.add_node("node-1", "1.10.0+b81c8f8", ready=False)
    kubelet.settle(lambda: cluster.get(sdn)["status"]["numberReady"] == 1)
    kubelet.settle(lambda: cluster.get(broker("3.10.45"))["status"]["observedGeneration"] == 2)
    cluster.stop_controller_manager()
    kubelet.set_state(cluster.create(controllers_pod()), CRASH_LOOP)
    cluster.apply(catalog("3.10.45"))


def mend_credentials(remedy, cluster, kubelet, master):
    """No file has the good key any more, so the operator types it, and only then restarts."""
    stand_in = 'master-restart() { echo "restarted $1"; }'
    assert "restarted" not in master.run(f"{stand_in}\n{remedy}")
    master.run(f"grep -q of-2017 {BACKUPS}{MASTER_ENV} && sed -i s/of-2017/of-2018/ {MASTER_ENV}")
    restart = remedy.partition("Then run: ")[2].splitlines()[0]
    assert "restarted controllers" in master.run(f"{stand_in}\n{restart}")
    cluster.start_controller_manager()
    kubelet.set_state(cluster.get(controllers_pod()), RUNNING)


def mend_sync(remedy, cluster, kubelet, node):
    cluster.shell(remedy)
    kubelet.roll_out(sync_with_the_wrong_mount())
    assert pod_of(cluster, "openshift-node", "node-1")["spec"]["volumes"][0]["hostPath"]["path"] == SYSCONFIG
    node.run("/demo/host / sync")
    kubelet.set_state(pod_of(cluster, "openshift-sdn", "node-1"), RUNNING)
    register_nodes(kubelet, "1.10.0+b81c8f8")


def test_each_fault_is_reported_with_its_cause_and_passes_once_mended(control_plane, kubelet, front, hosts, ansible):
    master, node = hosts
    groups = {master: "node-config-master", node: "node-config-compute"}
    nodes = {host.hostname: host.vars | {"openshift_node_group_name": group} for host, group in groups.items()}
    inventory = {"masters": {"hosts": {"master-1": None}}, "nodes": {"hosts": nodes}}
    kubeconfig = control_plane.write_kubeconfig("front", {}, f"http://127.0.0.1:{front.server_port}")

    def gate(playbook):
        variables = {"upgrade_guard_kubeconfig": kubeconfig, "upgrade_guard_skip": HOST_READINESS}
        variables["upgrade_guard_wait_timeout"] = 0
        run = ansible.run(playbook, inventory=inventory, extra_vars=variables, env=podman_connection_env())
        report = run.report(playbook)
        assert (run.rc != 0) == report["blocked"]
        return report, {finding["id"]: finding for finding in report["findings"] if finding["status"] == "fail"}

    install_39(control_plane, kubelet, master, node)
    _, failures = gate("pre_upgrade")
    assert [finding["code"] for finding in failures.values()] == ["files_disagree"]

    upgrade_badly(control_plane, kubelet, master, node)
    front.release = "3.10.45"
    report, failures = gate("post_upgrade")
    credentials = failures["sysconfig_credentials:credentials_differ:master-1:/etc/origin/master/master.env"]
    controllers = failures["control_plane:crash_loop:Pod/kube-system/master-controllers-master-1"]
    unobserved = failures[f"daemonset_images:not_observed:DaemonSet/{CATALOG}/controller-manager"]
    mount = failures["node_config:sync_mounts_wrong_file:node-1:DaemonSet/openshift-node/sync"]
    missing = failures["node_config:config_missing:node-1:/etc/origin/node/node-config.yaml"]
    sdn = failures["pod_health:crash_loop:DaemonSet/openshift-sdn/sdn"]
    on_delete = failures[f"daemonset_images:on_delete:DaemonSet/{BROKER}/apiserver"]
    assert report["blocked"]
    assert (controllers["caused_by"], unobserved["caused_by"]) == (credentials["id"], controllers["id"])
    assert sdn["caused_by"] in (missing["id"], mount["id"])
    assert (credentials["caused_by"], on_delete["caused_by"]) == (None, None)

    mend_credentials(credentials["remedy"], control_plane, kubelet, master)
    mend_sync(mount["remedy"], control_plane, kubelet, node)
    with kubelet:
        control_plane.shell(on_delete["remedy"])
    for workload in (broker("3.10.45"), catalog("3.10.45"), daemon_set("openshift-sdn", "sdn", "3.10.45")):
        kubelet.roll_out(workload)
    report, _ = gate("post_upgrade")
    assert (report["verdict"], report["findings"]) == ("pass", [])
