"""Every built-in check. The imports are explicit because Ansible ships only what a module imports."""

from __future__ import annotations

from .._model.codes import Code
from .._model.results import FindingRecord
from .addons.addon_versions.check import addon_versions
from .addons.core_addons import core_addons
from .addons.helm_releases.check import helm_releases
from .addons.stored_settings import stored_settings
from .bootstrap.bootstrap_progress import bootstrap_progress
from .control_plane.api_services import api_services
from .control_plane.certificates import certificates
from .control_plane.cluster_version.check import cluster_version
from .control_plane.component_flags.check import component_flags
from .control_plane.control_plane.check import control_plane
from .control_plane.host_static_pods.check import host_static_pods
from .control_plane.master_agreement.check import master_agreement
from .control_plane.rehearsal import rehearsal
from .control_plane.removed_apis.check import removed_apis
from .control_plane.upgrade_path.check import upgrade_path
from .control_plane.webhooks.check import webhooks
from .declaration import Check, ClusterCheck, HostCheck
from .etcd.backups import etcd_backup, host_etcd_backup
from .etcd.etcd_health.check import etcd_health
from .etcd.etcd_space import etcd_space
from .etcd.etcd_version import etcd_version, host_etcd_version
from .etcd.host_etcd.check import host_etcd
from .gates.drained_workloads import drained_workloads
from .gates.node_return import node_return
from .gates.node_turn import node_turn
from .kubeadm.health_job import health_job
from .kubeadm.kubeadm_config import kubeadm_config
from .kubeadm.manifest_changes import manifest_changes
from .kubeadm.static_manifests.check import static_manifests
from .kubespray.check import kubespray_inventory
from .network.api_access.check import api_access
from .network.cluster_dns.check import cluster_dns
from .network.host_forwarding import host_forwarding
from .network.kubelet_access import kubelet_access
from .network.network_plugins import network_plugins
from .network.service_endpoints.check import service_endpoints
from .nodes.host_certificates.check import host_certificates
from .nodes.host_cgroups import host_cgroups
from .nodes.host_clock import host_clock
from .nodes.host_disk import host_disk
from .nodes.host_dns.check import host_dns
from .nodes.host_memory import host_memory
from .nodes.host_packages.check import host_packages
from .nodes.host_rehearsal.check import host_rehearsal
from .nodes.host_services.check import host_services
from .nodes.kubelet_config.check import kubelet_config
from .nodes.kubelet_edits import kubelet_edits
from .nodes.kubelet_restart.check import kubelet_restart
from .nodes.node_health import node_health
from .nodes.node_images.check import node_images
from .nodes.node_runtime import node_runtime
from .nodes.pending_csrs.check import pending_csrs
from .nodes.rancher_config.check import rancher_config
from .nodes.running_kubelets.check import running_kubelets
from .nodes.start_files.check import start_files
from .nodes.start_files.unread import unread_files
from .nodes.version_skew.check import version_skew
from .openshift3.component_versions import component_versions
from .openshift3.credentials.check import sysconfig_credentials
from .openshift3.default_sccs import default_sccs
from .openshift3.etcd_image import etcd_image
from .openshift3.gluster_bricks import gluster_bricks
from .openshift3.master_config import master_config
from .openshift3.node_config.check import node_config
from .openshift3.node_name import node_name
from .openshift3.node_sync import node_sync
from .openshift3.rhel_kernel import rhel_kernel
from .openshift3.upgrader_inventory.check import upgrader_inventory
from .openshift4.alerts.check import alerts
from .openshift4.cluster_operators import cluster_operators
from .openshift4.host_coreos.check import host_coreos
from .openshift4.kernel_modules import kernel_modules
from .openshift4.machine_config.check import machine_config
from .openshift4.machines import machines
from .openshift4.node_os.check import node_os
from .openshift4.olm_extensions import olm_extensions
from .openshift4.olm_operators.check import olm_operators
from .openshift4.olm_subscriptions import olm_subscriptions
from .openshift4.operator_configs import operator_configs
from .openshift4.release_images import release_images
from .openshift4.scc_admission.check import scc_admission
from .openshift4.upgradeable import upgradeable
from .target_changes.applied_manifests import applied_manifests
from .target_changes.network_deprecations import network_deprecations
from .target_changes.prometheus_rules import prometheus_rules
from .target_changes.strict_addresses import strict_addresses
from .workloads.ceph_health import ceph_health
from .workloads.daemonset_images.check import daemonset_images
from .workloads.disruption_budgets.check import disruption_budgets
from .workloads.drain_capacity import drain_capacity
from .workloads.platform_pods.check import platform_pods
from .workloads.pod_health import pod_health
from .workloads.pod_return import pod_return
from .workloads.regressions.check import regressions
from .workloads.storage import storage
from .workloads.virtual_machines import virtual_machines
from .workloads.volume_drivers import volume_drivers
from .workloads.volume_labels import volume_labels
from .workloads.workload_rollouts.check import workload_rollouts

# A wait shows the first finding in this order, so the update itself comes before its pods.
CHECKS: tuple[Check, ...] = (
    upgrade_path,
    cluster_version,
    control_plane,
    api_services,
    removed_apis,
    webhooks,
    certificates,
    component_flags,
    rehearsal,
    host_static_pods,
    master_agreement,
    machine_config,
    cluster_operators,
    upgradeable,
    operator_configs,
    release_images,
    scc_admission,
    machines,
    node_os,
    kernel_modules,
    olm_operators,
    olm_subscriptions,
    olm_extensions,
    alerts,
    sysconfig_credentials,
    node_config,
    node_sync,
    node_name,
    upgrader_inventory,
    kubespray_inventory,
    master_config,
    etcd_image,
    rhel_kernel,
    gluster_bricks,
    default_sccs,
    component_versions,
    etcd_health,
    host_etcd,
    etcd_space,
    etcd_version,
    host_etcd_version,
    etcd_backup,
    host_etcd_backup,
    health_job,
    kubeadm_config,
    manifest_changes,
    static_manifests,
    node_health,
    node_turn,
    node_return,
    version_skew,
    pending_csrs,
    host_clock,
    host_dns,
    host_certificates,
    host_disk,
    host_memory,
    host_services,
    host_packages,
    kubelet_config,
    rancher_config,
    kubelet_edits,
    kubelet_restart,
    start_files,
    unread_files,
    node_images,
    host_rehearsal,
    host_cgroups,
    host_coreos,
    running_kubelets,
    node_runtime,
    pod_health,
    daemonset_images,
    workload_rollouts,
    regressions,
    disruption_budgets,
    drain_capacity,
    drained_workloads,
    pod_return,
    platform_pods,
    storage,
    ceph_health,
    virtual_machines,
    volume_drivers,
    core_addons,
    stored_settings,
    addon_versions,
    helm_releases,
    applied_manifests,
    network_deprecations,
    prometheus_rules,
    strict_addresses,
    volume_labels,
    service_endpoints,
    host_forwarding,
    network_plugins,
    cluster_dns,
    api_access,
    kubelet_access,
    bootstrap_progress,
)
CLUSTER_CHECKS = [check for check in CHECKS if isinstance(check, ClusterCheck)]
HOST_CHECKS = [check for check in CHECKS if isinstance(check, HostCheck)]
BY_ID = {check.id: check for check in CHECKS}


def code_of(finding: FindingRecord) -> Code | None:
    check = BY_ID.get(finding["check"])
    return check.code(finding["code"]) if check else None
