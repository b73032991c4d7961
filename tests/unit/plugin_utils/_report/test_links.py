"""What explains what, and in which order, on findings that real checks made."""

import functools

import pytest

from plugins.module_utils._checks.registry import BY_ID
from tests.unit.harness import linked, run_check
from tests.unit.module_utils._checks import workload_builders as build
from tests.unit.module_utils._checks.bootstrap.bundles import ADDRESSES
from tests.unit.plugin_utils._report import cluster_faults as cluster
from tests.unit.plugin_utils._report.cluster_faults import CLUSTER_FAULTS, NODE
from tests.unit.plugin_utils._report.host_faults import HOST_FAULTS

# Each cause, with its symptoms.
LINKS = {
    "certificates:untrusted": "api_services:unavailable, api_services:x509, control_plane:crash_loop, "
    "pod_health:crash_loop on an API",
    "api_services:unavailable": "control_plane:crash_loop, pod_health:crash_loop on an API",
    "workload_rollouts:not_observed": "api_services:x509, regressions:workload_unhealthy",
    "control_plane:crash_loop": "control_plane:lease_stale, workload_rollouts:not_observed, "
    "disruption_budgets:not_observed, pending_csrs:not_issued",
    "control_plane:crash_loop of etcd": "control_plane:crash_loop of the API server, control_plane:pod_not_ready, "
    "control_plane:api_not_ready, etcd_health:quorum_lost, etcd_health:no_spare_member, etcd_health:member_unhealthy",
    "control_plane:crash_loop of the scheduler": "pod_health:pending with no node, "
    "workload_rollouts:in_progress with no node, workload_rollouts:stuck_scheduling with no node",
    "sysconfig_credentials:master_env_aborts": "control_plane:crash_loop, control_plane:pod_not_ready, "
    "control_plane:pod_missing, control_plane:lease_stale, workload_rollouts:not_observed, "
    "disruption_budgets:not_observed, pending_csrs:not_issued",
    "node_config:no_sync": "node_config:config_missing, node_config:config_empty, node_config:config_invalid, "
    "node_config:differs_from_config_map",
    "node_config:config_missing": "pod_health:crash_loop of the network, pod_health:not_ready of the network, "
    "node_health:not_ready, node_health:network_unavailable, host_services:inactive",
    "host_services:no_environment_file": "host_services:inactive",
    "host_services:inactive runtime": "host_services:inactive, node_health:not_ready, host_static_pods:down",
    "host_services:not_restarted": "version_skew:left_behind",
    "host_static_pods:down": "control_plane:crash_loop of the API server, control_plane:pod_missing",
    "host_static_pods:down of etcd": "host_static_pods:down, host_etcd:member_down",
    "host_certificates:expired": "node_health:not_ready, control_plane:crash_loop on a certificate, "
    "host_services:inactive on a certificate, host_static_pods:down on a certificate, "
    "host_static_pods:down, control_plane:pod_not_ready, host_etcd:tls_failed",
    "host_disk:low_inodes": "node_health:pressure",
    "pod_health:crash_loop of the network": "node_health:not_ready for its network, node_health:network_unavailable, "
    "pod_health:crash_loop of CoreDNS, pod_health:not_ready of CoreDNS, pod_health:pending",
    "node_health:not_ready": "pod_health:crash_loop, pod_health:not_ready, pod_health:pending, pod_health:terminating, "
    "pod_health:cannot_start, pod_health:unschedulable for dead nodes, control_plane:crash_loop, "
    "control_plane:pod_not_ready, control_plane:pod_missing, cluster_operators:degraded, "
    "cluster_operators:unavailable, "
    "etcd_health:quorum_lost, etcd_health:no_spare_member, etcd_health:member_unhealthy, storage:attach_stuck, "
    "storage:detach_stuck, alerts:critical, alerts:update_risk, machine_config:pool_degraded, "
    "machine_config:pool_updating, workload_rollouts:in_progress, workload_rollouts:stuck_crashing, "
    "workload_rollouts:stuck_not_ready, workload_rollouts:stuck_terminating, daemonset_images:pods_missing, "
    "cluster_operators:progressing, machine_config:no_room, regressions:node_not_ready, "
    "version_skew:left_behind",
    "node_health:cordoned": "pod_health:unschedulable for cordons, regressions:node_cordoned",
    "disruption_budgets:never_allows": "machine_config:drain_failed",
    "machine_config:node_degraded": "node_health:cordoned, node_health:cordoned_for_update, node_health:not_ready, "
    "machine_config:pool_degraded, machine_config:pool_updating, cluster_operators:degraded, "
    "cluster_operators:unavailable, cluster_operators:not_updated of machine-config, version_skew:left_behind, "
    "cluster_version:stalled, cluster_version:failing, upgrade_path:update_unfinished, cluster_operators:progressing",
    "machine_config:pool_degraded": "cluster_operators:degraded for a pool, cluster_operators:unavailable for a pool",
    "cluster_operators:unavailable ingress": "cluster_operators:degraded for a route, "
    "cluster_operators:unavailable for a route",
    "webhooks:no_ready_backend": "cluster_operators:degraded for a webhook, "
    "cluster_operators:unavailable for a webhook, control_plane:crash_loop on a webhook",
    "daemonset_images:pods_missing of the platform": "cluster_operators:degraded",
    "pending_csrs:client_pending": "node_health:not_ready",
    "machine_config:pool_updating": "node_health:cordoned_for_update",
    "storage:claim_pending": "pod_health:unschedulable, pod_health:pending",
    "storage:claim_deleted": "pod_health:unschedulable",
    "volume_drivers:no_driver": "pod_health:pending, storage:attach_stuck, storage:claim_pending for a driver",
    "volume_drivers:type_removed": "pod_health:pending",
    "addon_versions:breaks": "pod_health:crash_loop, pod_health:not_ready",
    "helm_releases:removed_api": "pod_health:crash_loop of a Helm job",
    "storage:attach_stuck": "pod_health:pending",
    "pod_health:crash_loop": "workload_rollouts:stuck_crashing, workload_rollouts:stalled, api_services:unavailable, "
    "webhooks:no_ready_backend, disruption_budgets:awaits_pods, cluster_operators:degraded, "
    "cluster_operators:unavailable, cluster_operators:progressing, regressions:workload_unhealthy",
    "pod_health:image_pull": "workload_rollouts:stuck_image_pull",
    "pod_health:not_ready": "workload_rollouts:stuck_not_ready",
    "pod_health:terminating": "workload_rollouts:stuck_terminating, machine_config:drain_failed, "
    "machine_config:drain_failed on no pod",
    "pod_health:unschedulable": "workload_rollouts:stuck_scheduling",
    "etcd_health:no_spare_member": "cluster_operators:degraded of etcd, cluster_operators:unavailable",
    "cluster_operators:degraded": "cluster_operators:not_updated, cluster_version:stalled, cluster_version:failing, "
    "upgrade_path:update_unfinished",
    "cluster_operators:not_updated": "cluster_version:stalled",
    "cluster_version:not_at_target": "cluster_operators:not_updated, host_packages:not_upgraded, "
    "node_config:not_upgraded, sysconfig_credentials:no_master_env, component_versions:wrong_version, "
    "component_versions:missing, version_skew:left_behind, machine_config:pool_updating, machine_config:node_updating",
    "host_dns:odd_nameserver": "host_dns:unresolved, host_dns:resolver_broken, host_dns:srv_missing",
    "host_clock:skewed": "host_certificates:expired, host_certificates:not_yet_valid, host_etcd:tls_failed, "
    "host_etcd:unhealthy, host_etcd:member_down, pending_csrs:client_pending, pending_csrs:serving_pending, "
    "bootstrap_progress:etcd_not_formed, bootstrap_progress:no_containers, bootstrap_progress:certificates_not_signed",
    "host_dns:unresolved": "host_etcd:member_down, host_etcd:unreachable, pending_csrs:client_pending, "
    "pending_csrs:serving_pending, bootstrap_progress:etcd_not_formed, bootstrap_progress:no_containers, "
    "bootstrap_progress:certificates_not_signed",
    "host_etcd:member_down on m1": "host_etcd:unreachable",
    "host_etcd:blocked": "host_etcd:unreachable",
    "bootstrap_progress:etcd_not_formed": "host_etcd:member_down, host_etcd:unreachable, host_etcd:unhealthy",
}
NO_LINKS = {
    "cluster_operators:unavailable ingress": "cluster_operators:degraded",
    "pending_csrs:serving_pending": "node_health:not_ready",
    "pod_health:crash_loop": "machine_config:drain_failed on no pod",
    "api_services:unavailable": "pod_health:crash_loop of CoreDNS",
    "control_plane:crash_loop of etcd": "control_plane:crash_loop on a certificate, workload_rollouts:not_observed",
    "control_plane:crash_loop of the scheduler": "pod_health:unschedulable, control_plane:lease_stale",
    "host_certificates:expired": "control_plane:crash_loop of etcd",
    "host_etcd:member_down": "host_etcd:unreachable",
    "host_services:inactive": "host_services:inactive runtime",
    "node_health:not_ready": "pod_health:not_ready on two nodes, pod_health:image_pull, pod_health:unschedulable",
    "pod_health:crash_loop of CoreDNS": "api_services:unavailable, webhooks:no_ready_backend, node_health:not_ready",
    "pod_health:crash_loop of the network": "pod_health:crash_loop",
}


def pairs(table):
    return [(cause, symptom) for cause, symptoms in table.items() for symptom in symptoms.split(", ")]


@pytest.fixture(scope="module")
def finding(tmp_path_factory):
    @functools.cache
    def finding(name):
        check, code = name.split()[0].split(":")
        if name in HOST_FAULTS:
            found = HOST_FAULTS[name](tmp_path_factory.mktemp("host"))["findings"]
        else:
            source, *arguments = CLUSTER_FAULTS[name]
            found = run_check(BY_ID[check], source, **next(iter(arguments), {})).records()
        wanted = [one for one in found if (one["check"], one["code"]) == (check, code)]
        assert wanted, [(one["code"], one["message"]) for one in found]
        return wanted[0]

    return finding


def arranged(*findings):
    return linked({"findings": findings}, machine_of={ADDRESSES[0]: NODE})


def cause_of(symptom, cause):
    return next(one["caused_by"] for one in arranged(symptom, cause) if one["id"] == symptom["id"])


@pytest.mark.parametrize(("cause", "symptom"), pairs(LINKS))
def test_a_cause_explains_its_symptom(finding, cause, symptom):
    assert cause_of(finding(symptom), finding(cause)) == finding(cause)["id"]


@pytest.mark.parametrize(("bystander", "fault"), pairs(NO_LINKS))
def test_a_link_needs_evidence(finding, bystander, fault):
    assert cause_of(finding(fault), finding(bystander)) is None


def test_a_waived_finding_is_no_cause(finding):
    assert cause_of(finding("pod_health:not_ready"), finding("node_health:not_ready") | {"waiver": "Known."}) is None


def test_a_deadlock_has_a_first_cause_and_loses_no_finding(finding):
    circle = ["api_services:x509", "control_plane:crash_loop", "workload_rollouts:not_observed"]
    assert [one["code"] for one in arranged(*map(finding, reversed(circle)))] == ["x509", "crash_loop", "not_observed"]


def test_what_broke_comes_before_the_news_and_the_control_plane_first_whatever_they_explain(finding):
    names = [
        *("cluster_version:not_at_target", "version_skew:left_behind", "host_packages:not_upgraded"),
        *("pod_health:image_pull", "workload_rollouts:stuck_image_pull", "node_health:pressure"),
        *("node_health:cordoned", "control_plane:crash_loop of etcd"),
    ]
    causes = [one["code"] for one in arranged(*map(finding, names)) if not one["caused_by"]]
    assert causes == ["crash_loop", "pressure", "image_pull", "not_at_target", "cordoned"]


def sixty_nodes(*checks, said=cluster.NO_CNI):
    names = [f"node-{number}" for number in range(60)]
    objects = [cluster.node(name, False, said) for name in names] + [build.crashing(cluster.agent(n)) for n in names]
    findings = linked(*(run_check(BY_ID[check], objects) for check in checks))
    return [one for one in findings if not one["caused_by"]]


def test_a_network_plugin_that_crashes_on_sixty_nodes_is_one_cause():
    (cause,) = sixty_nodes("node_health", "pod_health")
    assert (cause["subject"], len(cause["nodes"])) == ("DaemonSet/kube-system/calico-node", 60)


@pytest.mark.parametrize("said", [cluster.NO_CNI, "container runtime is down"])
def test_sixty_nodes_that_give_one_reason_stand_side_by_side(said):
    causes = sixty_nodes("node_health", said=said)
    assert (len(causes), {one["same_as"] for one in causes}) == (60, {"node_health:not_ready:Node/node-0"})


def test_a_warning_of_something_broken_comes_before_a_cordon(finding):
    names = ["node_health:cordoned", "pod_health:image_pull"]
    found = arranged(*(finding(name) | {"status": "warn"} for name in names))
    assert [one["code"] for one in found] == ["image_pull", "cordoned"]
