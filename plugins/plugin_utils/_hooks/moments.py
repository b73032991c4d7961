"""What is worth checking at each moment at which an upgrader runs a hook."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...module_utils._checks.declaration import Check, ClusterCheck
from ...module_utils._checks.registry import BY_ID, CHECKS
from ...module_utils._formats.values import as_names, as_number
from ...module_utils._model.errors import BadInput
from ...module_utils._model.plan import Moment
from ...module_utils._model.results import Json
from ...module_utils._model.text import suggestion

_WAIT_VARIABLES = "upgrade_guard_hook_wait_timeout, or else upgrade_guard_wait_timeout,"


@dataclass(frozen=True)
class Hook:
    """It runs every check that declares one of its moments."""

    moments: Sequence[Moment]
    wait_timeout: float
    # Codes of findings about work that the upgrader may yet do.
    premature: Sequence[str] = ()

    @property
    def checks(self) -> list[Check]:
        return [check for check in CHECKS if any(moment in check.moments for moment in self.moments)]


_BEFORE_DRAIN, _DRAINED = Hook([Moment.BEFORE_DRAIN], 60), Hook([Moment.DRAINED], 60)
_AFTER_NODE = Hook([Moment.AFTER_NODE], 600)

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
    "post_upgrade_hooks": Hook([Moment.AFTER_NODE, Moment.AFTER_MASTER], 600),
}


def plan(name: str, only: Any = None, wait_timeout: Any = None) -> Json:
    """The options for a hook's tasks. `only` narrows its checks, and never adds one that is out of place."""
    if name not in HOOKS:
        raise BadInput(f"upgrade_guard_hook_name must name a hook variable, not '{name}'.", suggestion(name, HOOKS))
    hook, wanted = HOOKS[name], as_names(only, "upgrade_guard_only")
    own = [check.id for check in hook.checks]
    # Unknown names are passed on: the modules tell a custom check from a misspelt one.
    chosen = [one for one in wanted if one in own or one not in BY_ID] if wanted else own
    if not chosen:
        raise BadInput(f"upgrade_guard_only leaves {name} nothing to check.", f"Add one of: {', '.join(own)}.")
    given = wait_timeout not in (None, "")
    return {
        "phase": hook.moments[0].phase,
        "only": chosen,
        "premature": list(hook.premature),
        "reads_cluster": any(isinstance(check, ClusterCheck) for check in hook.checks),
        "wait_timeout": as_number(wait_timeout, _WAIT_VARIABLES) if given else hook.wait_timeout,
    }
