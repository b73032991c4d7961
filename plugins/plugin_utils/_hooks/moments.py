"""What is worth checking at each moment at which an upgrader runs a hook."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...module_utils._checks.registry import BY_ID
from ...module_utils._formats.values import as_names, as_number
from ...module_utils._model.errors import BadInput
from ...module_utils._model.plan import POST, PRE
from ...module_utils._model.results import Json
from ...module_utils._model.text import suggestion

_WAIT_VARIABLES = "upgrade_guard_hook_wait_timeout, or else upgrade_guard_wait_timeout,"


@dataclass(frozen=True)
class Moment:
    phase: str
    host: Sequence[str]
    # Without any, the API is not contacted.
    cluster: Sequence[str]
    wait_timeout: float
    # Codes of findings about work that the upgrader may yet do.
    premature: Sequence[str] = ()


# Before a host's turn, its pods are old on purpose, and its disk already holds the new packages and images.
# A master's kubelet is upgraded before these hooks by 3.10 and after them by 3.11, so only its static pods are judged.
BEFORE_MASTER = Moment(PRE, ("sysconfig_credentials", "host_certificates", "host_etcd"), ("control_plane",), 180)
MASTER_DOWN = Moment(POST, ("sysconfig_credentials", "host_certificates"), (), 0, premature=("no_master_env",))
AFTER_MASTER = Moment(POST, (*BEFORE_MASTER.host, "node_config", "host_disk"), ("control_plane",), 600)
DRAINED = Moment(PRE, ("node_config", "host_certificates", "host_services"), ("node_health", "machine_config"), 60)
BEFORE_DRAIN = replace(DRAINED, cluster=(*DRAINED.cluster, "disruption_budgets"))
AFTER_NODE = Moment(
    POST,
    ("sysconfig_credentials", "node_config", "kubelet_config", "host_certificates", "host_services", "host_disk"),
    ("node_health", "daemonset_images", "pod_health", "version_skew", "machine_config"),
    600,
)
# Kubespray has one hook for workers and control-plane nodes alike.
AFTER_ANY = replace(AFTER_NODE, cluster=(*AFTER_NODE.cluster, "control_plane"))

MOMENTS = {
    "openshift_master_upgrade_pre_hook": BEFORE_MASTER,
    "openshift_master_upgrade_hook": MASTER_DOWN,
    "openshift_master_upgrade_post_hook": AFTER_MASTER,
    "openshift_node_upgrade_pre_drain_hook": BEFORE_DRAIN,
    "openshift_node_upgrade_pre_hook": DRAINED,
    "openshift_node_upgrade_hook": AFTER_NODE,
    "openshift_node_upgrade_post_hook": AFTER_NODE,
    "openshift_node_pre_cordon_hook": BEFORE_DRAIN,
    "openshift_node_pre_upgrade_hook": DRAINED,
    "openshift_node_pre_uncordon_hook": AFTER_NODE,
    "openshift_node_post_upgrade_hook": AFTER_NODE,
    "post_upgrade_hooks": AFTER_ANY,
}


def plan(hook: str, only: Any = None, wait_timeout: Any = None) -> Json:
    """The options for a hook's tasks. `only` narrows its checks, and never adds one that is out of place."""
    if hook not in MOMENTS:
        raise BadInput(f"upgrade_guard_hook_name must name a hook variable, not '{hook}'.", suggestion(hook, MOMENTS))
    moment, wanted = MOMENTS[hook], as_names(only, "upgrade_guard_only")
    own = [*moment.host, *moment.cluster]
    # Unknown names are passed on: the modules tell a custom check from a misspelt one.
    chosen = [name for name in wanted if name in own or name not in BY_ID] if wanted else own
    if not chosen:
        raise BadInput(f"upgrade_guard_only leaves {hook} nothing to check.", f"Add one of: {', '.join(own)}.")
    given = wait_timeout not in (None, "")
    return {
        "phase": moment.phase,
        "only": chosen,
        "premature": list(moment.premature),
        "reads_cluster": bool(moment.cluster),
        "wait_timeout": as_number(wait_timeout, _WAIT_VARIABLES) if given else moment.wait_timeout,
    }
