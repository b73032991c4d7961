"""What is worth checking at each moment at which a gate or an upgrader's hook runs."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...module_utils._checks.declaration import Check, ClusterCheck, HostCheck
from ...module_utils._checks.registry import BY_ID, CHECKS
from ...module_utils._formats.values import as_names, as_number
from ...module_utils._model.errors import BadInput
from ...module_utils._model.plan import Moment, moments_for
from ...module_utils._model.results import Json
from ...module_utils._model.text import suggestion

_WAIT_VARIABLES = "upgrade_guard_hook_wait_timeout, or else upgrade_guard_wait_timeout,"


@dataclass(frozen=True)
class Hook:
    """It runs every check that declares one of its moments."""

    moments: Collection[Moment]
    wait_timeout: float
    # Codes of findings about work that the upgrader may yet do.
    premature: Sequence[str] = ()

    @property
    def checks(self) -> list[Check]:
        return [check for check in CHECKS if any(moment in check.moments for moment in self.moments)]


_BEFORE_DRAIN, _DRAINED = Hook([Moment.BEFORE_DRAIN], 60), Hook([Moment.DRAINED], 60)
_AFTER_NODE = Hook([Moment.AFTER_NODE], 600)
_AFTER_ANY_NODE = Hook([Moment.AFTER_NODE, Moment.AFTER_MASTER], 600)

# A master's kubelet is upgraded before its hooks by 3.10 and after them by 3.11, so those judge only its static pods.
HOOKS = {
    "openshift_master_upgrade_pre_hook": Hook([Moment.BEFORE_MASTER], 180),
    "openshift_master_upgrade_hook": Hook([Moment.MASTER_DOWN], 0, premature=["no_master_env"]),
    "openshift_master_upgrade_post_hook": Hook([Moment.AFTER_MASTER], 600),
    "openshift_node_upgrade_pre_drain_hook": _BEFORE_DRAIN,
    "openshift_node_upgrade_pre_hook": _DRAINED,
    "openshift_node_upgrade_hook": _AFTER_NODE,
    "openshift_node_upgrade_post_hook": _AFTER_NODE,
    "openshift_node_pre_cordon_hook": _BEFORE_DRAIN,
    "openshift_node_pre_upgrade_hook": _DRAINED,
    "openshift_node_pre_uncordon_hook": _AFTER_NODE,
    "openshift_node_post_upgrade_hook": _AFTER_NODE,
    # Kubespray has one hook for workers and control-plane nodes alike.
    "post_upgrade_hooks": _AFTER_ANY_NODE,
}
ROLES = {"pre_node": Hook([Moment.BEFORE_DRAIN, Moment.BEFORE_MASTER], 180), "post_node": _AFTER_ANY_NODE}


def plan(name: str, only: Any = None, wait_timeout: Any = None, roles: Collection[str] = ()) -> Json:
    """The options for a gate's tasks. `roles` are the host's, once it has been read."""
    gates = HOOKS | ROLES
    if name not in gates:
        raise BadInput(f"upgrade_guard_hook_name must name a hook variable, not '{name}'.", suggestion(name, gates))
    hook, wanted = gates[name], as_names(only, "upgrade_guard_only")
    hook = replace(hook, moments=moments_for(hook.moments, roles))
    (phase,) = {moment.phase for moment in hook.moments}
    # While a master is down, nothing is asked of the API.
    may_read = Moment.MASTER_DOWN not in hook.moments
    able = [c.id for c in CHECKS if phase in c.phases and (isinstance(c, HostCheck) or (may_read and c.moments))]
    own = [check.id for check in hook.checks]
    # Unknown names are passed on: the modules tell a custom check from a misspelt one.
    chosen = [one for one in wanted if one in able or one not in BY_ID] if wanted else own
    if not chosen:
        raise BadInput(f"upgrade_guard_only leaves {name} nothing to check.", f"Add one of: {', '.join(own)}.")
    given = wait_timeout not in (None, "")
    return {
        "phase": phase,
        "moments": sorted(moment.name.lower() for moment in hook.moments),
        "only": chosen,
        "premature": list(hook.premature),
        "reads_cluster": any(isinstance(BY_ID.get(one), ClusterCheck) for one in chosen),
        "wait_timeout": as_number(wait_timeout, _WAIT_VARIABLES) if given else hook.wait_timeout,
    }
