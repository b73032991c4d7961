"""The check upgrader_inventory."""

from __future__ import annotations

from ...api import ETCD, MASTER, NODE, OPENSHIFT3, PRE, WARN, Area, Events, Examined, Finding, Host, NotApplicable, Note
from ...api import Run, by_hand, host_check, probes
from ...common.openshift.openshift_ansible import (
    V310,
    deployment_type,
    is_310_or_later,
    is_its_inventory,
    refusal_status,
    require_release,
)
from ...common.target.versions import assumption, stated_target
from . import groups, settings, versions
from .groups import GROUP_NAME
from .removed_variables import REMOVED
from .view import (
    BAD_VALUE,
    MISSING_VARIABLE,
    REMOVED_VARIABLE,
    UNSUPPORTED,
    WRONG_VERSION,
    Refusal,
    Refusals,
    Variables,
)


@host_check(
    codes=[REMOVED_VARIABLE, WRONG_VERSION, MISSING_VARIABLE, BAD_VALUE, UNSUPPORTED],
    area=Area.CONTROL_PLANE,
    phases=[PRE],
    platforms=[OPENSHIFT3],
    roles=[MASTER, NODE, ETCD],
    probes=lambda run: [probes.read(versions.API_POD)],
)
def upgrader_inventory(host: Host, run: Run) -> Events:
    """The inventory passes the sanity checks of openshift-ansible 3.10 or 3.11."""
    release = require_release(run)
    if not is_its_inventory(host) and not any(name.startswith("oreg_") for name in host.inventory.names()):
        raise NotApplicable("This is not an inventory of openshift-ansible.")
    inventory = Variables(host, release, run.require_target(), host.inventory.names(), deployment_type(host.inventory))
    yield Examined(1)
    if not inventory.deployment_type:
        yield Note("openshift_deployment_type is not set, so no variable that openshift-ansible needs was asked for.")
    for rule in (_removed, *versions.RULES, *groups.RULES, *settings.RULES):
        for refusal in rule(inventory):
            if not _is_left_to_node_config(inventory, refusal):
                yield _finding(inventory, run, refusal)


def _removed(inventory: Variables) -> Refusals:
    for name, successor in REMOVED[inventory.release].items():
        if name in inventory:
            advice = f"Remove {name}." + (f" If you still need what it did, use {successor}." if successor else "")
            yield Refusal(REMOVED_VARIABLE, name, f"The inventory sets {name}, which has been removed.", advice)


def _is_left_to_node_config(inventory: Variables, refusal: Refusal) -> bool:
    """Waivers know these two by the ids that node_config gives them on a node of 3.9."""
    host = inventory.host
    is_old_node = NODE in host.roles and inventory.release == V310 and not is_310_or_later(host.version)
    known = ((REMOVED_VARIABLE, "openshift_hostname"), (MISSING_VARIABLE, GROUP_NAME))
    return is_old_node and (refusal.code, refusal.variable) in known


def _finding(inventory: Variables, run: Run, refusal: Refusal) -> Finding:
    outcome = f" openshift-ansible {inventory.release} refuses to upgrade with that." if refusal.stops else ""
    # A pin to another release may show that the assumed target is not the one that is meant.
    is_certain = refusal.code is not WRONG_VERSION or stated_target(run) is not None
    return Finding(
        refusal.code,
        status=refusal_status(run, is_certain) if refusal.stops else WARN,
        subject=inventory.host.subject(refusal.variable),
        message=refusal.reason + outcome + assumption(run),
        fix=by_hand(refusal.advice),
        details={"variables": [refusal.variable]},
        shared_fault=refusal.variable,
    )
