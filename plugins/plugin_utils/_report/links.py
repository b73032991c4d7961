"""What explains what. A link needs evidence: something that both findings name, or a cause that is cluster-wide.

The first link that fits a symptom wins, so the more telling evidence comes first.
"""

from __future__ import annotations

from dataclasses import dataclass

from .clues import Keys, Picks, apis_in_log, cluster_wide, either, fact, found, host, namespace, nodes, pods, subject


@dataclass(frozen=True)
class Link:
    cause: Picks
    symptom: Picks
    cause_keys: Keys
    # By default the same kind of key as the cause's.
    symptom_keys: Keys | None = None
    # Whether all of the symptom's keys need a cause: one bad node does not explain pods that crash on ten.
    every: bool = False


_ROLLOUTS = "daemonset_images workload_rollouts"
_STUCK = "stuck_image_pull stuck_crashing stuck_scheduling stuck_not_ready stuck_terminating"
_CRASHES = found("control_plane pod_health", "crash_loop")
_STATIC_POD_DOWN = found("control_plane", "crash_loop pod_not_ready pod_missing")
_CONTROLLERS_DOWN = found("control_plane", "crash_loop pod_not_ready lease_stale", component="controller manager")
_UNOBSERVED = found(f"{_ROLLOUTS} disruption_budgets", "not_observed")
_BROKEN_ENVIRONMENT = found(
    "sysconfig_credentials",
    "master_env_aborts carriage_return credentials_missing credentials_differ credentials_added",
    subject=r"^(?!.*-node$)",
)
_NO_NODE_CONFIG = found("node_config", "config_missing config_empty config_invalid differs_from_config_map")
_BROKEN_SYNC = found("node_config", "sync_mounts_wrong_file no_sync no_config_map config_map_invalid")
_BROKEN_CHAIN = found(
    "node_config",
    "no_sysconfig no_config_name bad_config_name no_bootstrap_file no_credentials config_missing config_empty "
    "config_invalid named_file_missing",
)
_NETWORK_PLUGIN = r"/(openshift-sdn|openshift-ovn-kubernetes)/|/(calico-node|kube-flannel[\w-]*|cilium)$"
_NODE_DOWN = found("node_health", "not_ready network_unavailable")
_STUCK_CODES = "node_degraded node_unreconcilable drain_failed"
_STUCK_NODE = found("machine_config", _STUCK_CODES)
_STUCK_MASTER = found("machine_config", _STUCK_CODES, pool="^master$")
_POOL_BEHIND = found("machine_config", "pool_degraded pool_updating")
_OPERATOR_DOWN = found("cluster_operators", "unavailable degraded")
_SHORT_OF_A_MASTER = r"NodeInstaller|NodeController|nodes are failing|requested instances are unavailable"
_HELD_UPDATE = either(found("cluster_version", "stalled failing"), found("upgrade_path", "update_unfinished"))
_CLOCK = found("host_clock", "skewed")
_CLOCK_OR_DNS = either(_CLOCK, found("host_dns"))
_NOT_FORMING = found("bootstrap_progress", "etcd_not_formed no_containers certificates_not_signed")

LINKS = (
    # The control plane.
    Link(found("api_services"), _CRASHES, fact("api_services"), apis_in_log),
    Link(_BROKEN_ENVIRONMENT, _STATIC_POD_DOWN, nodes),
    Link(found("control_plane", "crash_loop pod_not_ready"), found("control_plane", "lease_stale"), fact("component")),
    Link(_BROKEN_ENVIRONMENT, found("control_plane", "lease_stale"), cluster_wide),
    Link(_CONTROLLERS_DOWN, _UNOBSERVED, cluster_wide),
    Link(_BROKEN_ENVIRONMENT, _UNOBSERVED, cluster_wide),
    # The old pod still serves the old certificate.
    Link(found(_ROLLOUTS, "not_observed"), found("api_services", "x509"), namespace),
    # A node and what runs on it.
    Link(_BROKEN_SYNC, _NO_NODE_CONFIG, host),
    Link(lambda clue: _BROKEN_SYNC(clue) and not host(clue), _NO_NODE_CONFIG, cluster_wide),
    Link(_BROKEN_CHAIN, found("pod_health", "crash_loop", log_line="/etc/origin/node/"), nodes),
    Link(_BROKEN_CHAIN, found("pod_health", "crash_loop not_ready", subject=_NETWORK_PLUGIN), nodes, every=True),
    Link(_BROKEN_CHAIN, _NODE_DOWN, nodes),
    Link(
        found("kubelet_config", "config_missing config_invalid removed_flag"), found("host_services", "inactive"), host
    ),
    Link(found("host_services", "no_environment_file"), found("host_services", "inactive"), host),
    Link(either(found("host_services", "inactive"), found("host_certificates", "expired")), _NODE_DOWN, nodes),
    Link(found("host_disk host_memory", "nearly_full low_inodes exhausted"), found("node_health", "pressure"), nodes),
    Link(
        found("pod_health", "crash_loop image_pull", subject=_NETWORK_PLUGIN),
        found("node_health", "not_ready network_unavailable", message=r"(?i)network|cni"),
        nodes,
    ),
    Link(_NODE_DOWN, found("pod_health", "crash_loop not_ready pending terminating cannot_start"), nodes, every=True),
    Link(
        _NODE_DOWN,
        found("pod_health", "unschedulable", message=r"(?i)not[ -]?ready|unreachable|no nodes available"),
        cluster_wide,
    ),
    Link(_NODE_DOWN, either(_STATIC_POD_DOWN, _OPERATOR_DOWN, found("etcd_health storage alerts")), nodes, every=True),
    # Machine configuration.
    Link(found("disruption_budgets"), found("machine_config", "drain_failed"), pods),
    Link(found("disruption_budgets"), found("machine_config", "drain_failed"), nodes),
    Link(_STUCK_NODE, found("node_health", "cordoned cordoned_for_update not_ready"), nodes),
    Link(_STUCK_NODE, _POOL_BEHIND, fact("pool")),
    Link(either(_STUCK_NODE, _NODE_DOWN), either(_POOL_BEHIND, _OPERATOR_DOWN), nodes),
    Link(_STUCK_NODE, found("cluster_operators", operator="^machine-config$"), cluster_wide),
    Link(
        _STUCK_MASTER,
        found("cluster_operators", "unavailable degraded", message=_SHORT_OF_A_MASTER, nodes="^$"),
        cluster_wide,
    ),
    Link(_POOL_BEHIND, found("node_health", "cordoned_for_update"), nodes),
    Link(_STUCK_NODE, found("version_skew", "left_behind"), nodes),
    Link(
        found("node_health", "cordoned cordoned_for_update"),
        found("pod_health", "unschedulable", message=r"were unschedulable|NodeUnschedulable"),
        cluster_wide,
    ),
    # Workloads, and what they serve.
    Link(found("storage", "claim_lost claim_pending"), found("pod_health", "unschedulable pending"), pods),
    Link(found("pod_health"), found(_ROLLOUTS, f"{_STUCK} stalled"), subject),
    Link(_NODE_DOWN, found(_ROLLOUTS, f"{_STUCK} in_progress pods_missing"), nodes, every=True),
    Link(found("pod_health"), found("disruption_budgets", "awaits_pods"), fact("pods"), fact("unready_pods")),
    Link(
        found("pod_health"),
        either(found("api_services", "unavailable"), found("webhooks", "no_ready_backend")),
        namespace,
    ),
    Link(found("control_plane"), found("etcd_health"), nodes, every=True),
    Link(found("etcd_health"), found("cluster_operators", "degraded", operator="^etcd$"), cluster_wide),
    Link(found("etcd_health"), _OPERATOR_DOWN, nodes, every=True),
    Link(found("pod_health control_plane", status="fail"), _OPERATOR_DOWN, namespace, fact("namespaces")),
    Link(_OPERATOR_DOWN, found("cluster_operators", "not_updated"), fact("operator")),
    Link(found(f"pod_health node_health {_ROLLOUTS}"), found("regressions"), subject),
    # The update as a whole.
    Link(_OPERATOR_DOWN, _HELD_UPDATE, fact("operator"), fact("operators")),
    Link(found("cluster_operators"), _HELD_UPDATE, fact("operator"), fact("operators")),
    Link(_STUCK_MASTER, either(_HELD_UPDATE, found("cluster_version", "updating")), cluster_wide),
    Link(
        found("cluster_version", "not_at_target update_requested updating stalled release_not_accepted"),
        either(
            found("cluster_operators host_packages node_config", "not_updated not_upgraded"),
            found(
                "sysconfig_credentials component_versions version_skew",
                "no_master_env wrong_version missing left_behind",
            ),
            found("machine_config", "pool_updating node_updating"),
        ),
        cluster_wide,
    ),
    # Clocks, names and etcd.
    Link(found("host_dns", "odd_nameserver"), found("host_dns", "unresolved resolver_broken srv_missing"), host),
    Link(_CLOCK, found("host_certificates", "not_yet_valid expired"), host),
    Link(_CLOCK, found("host_etcd", "tls_failed unhealthy"), host),
    Link(_CLOCK_OR_DNS, found("host_etcd", "member_down"), host),
    Link(found("host_etcd", "member_down"), found("host_etcd", "unreachable"), nodes, fact("nodes")),
    Link(found("host_etcd", "blocked"), found("host_etcd", "unreachable"), host),
    Link(found("host_dns"), found("host_etcd", "unreachable"), host),
    Link(_CLOCK_OR_DNS, found("pending_csrs"), nodes),
    Link(_CLOCK_OR_DNS, _NOT_FORMING, nodes),
    # Members find each other through DNS, so etcd as a whole depends on every host's.
    Link(found("host_dns", status="fail"), found("bootstrap_progress", "etcd_not_formed"), cluster_wide),
    Link(found("bootstrap_progress"), found("host_etcd", "member_down unreachable unhealthy"), cluster_wide),
)
