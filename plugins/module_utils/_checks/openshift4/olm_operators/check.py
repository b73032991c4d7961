"""Add-on operators that block an upgrade, or that it has left broken."""

from __future__ import annotations

from ...api import CLUSTER_VERSIONS, FAIL, FOREVER, OPENSHIFT4, PRE, WARN, Cluster, Code, Events, Examined, Finding, Gap
from ...api import NotCarried, Option, Ref, Run, by_hand, cluster_check, command, excerpt, is_platform_namespace, listed
from ...api import parse_version, risk, sentence, shell, verify
from ...common.openshift.conditions import is_recent, lasting
from ...common.openshift.fixes import merge_patch
from ...common.openshift.update import optional_cluster_version, update_under_way
from ...common.target.versions import assumption, compatible_series, is_eus_hop, is_numbered_for, severity
from .objects import INSTALL_PLANS, OPERATORS, ORIGINAL_OPERATORS, SUMMARY, InstallPlan, Operator, summarised_operators

_SETTLED_PHASES = ("Succeeded", "Replacing", "Deleting")
_ONLY_PHASES = "The source shows the operators' phases, but not their version limits or install plans."


MAX_VERSION = Code(
    "max_version",
    "The operator's olm.maxOpenShiftVersion is below the target, or is not a version, so OLM blocks the update.",
    severity=[FAIL, WARN],
    fix="Update the operator first, on a newer channel if need be, or uninstall it.",
)
OPERATOR_FAILED = Code(
    "operator_failed",
    "An operator that OLM installed has failed. That only warns in a user's namespace, or while it is recent.",
    severity=[FAIL, WARN],
    fix="Repair the operator's Deployment or the requirement that its message names. OLM then tries again by itself.",
)
OPERATOR_STUCK = Code(
    "operator_stuck",
    "An operator that OLM installs has not finished installing for too long.",
    severity=[WARN],
    fix="Repair the operator's Deployment or the requirement that its message names.",
)
APPROVAL_WAITING = Code(
    "approval_waiting",
    "An update of an operator waits for someone to approve its install plan.",
    severity=[WARN],
    fix="Approve the plan, unless the operator is held back on purpose.",
)


@cluster_check(
    codes=[MAX_VERSION, OPERATOR_FAILED, OPERATOR_STUCK, APPROVAL_WAITING],
    platforms=(OPENSHIFT4,),
    part_is_enough=[OPERATORS, SUMMARY, INSTALL_PLANS, CLUSTER_VERSIONS],
    options={
        "failed_minutes": Option(int, 10, "For how long a failed operator only warns: a drain fails it briefly."),
        "install_minutes": Option(int, 30, "How long an operator may take to install."),
    },
)
def olm_operators(cluster: Cluster, run: Run) -> Events:
    """Operators installed by OLM allow the target, have not failed, and have no update waiting for approval."""
    try:
        operators, gap = _installed(cluster), cluster.coverage(OPERATORS).gap
    except NotCarried as absent:
        operators, gap = _summarised(cluster, absent), _ONLY_PHASES
    yield Examined(len(operators))
    for operator in operators:
        if run.phase == PRE and operator.max_version is not None:
            yield from _version_limit(cluster, run, operator)
        if operator.phase not in _SETTLED_PHASES:
            yield from _unhealthy(cluster, run, operator)
    yield from _waiting_plans(cluster.optional(INSTALL_PLANS) or [], operators)
    if gap:
        yield Gap(gap)


def _summarised(cluster: Cluster, absent: NotCarried) -> list[Operator]:
    try:
        return summarised_operators(cluster.document(SUMMARY))
    except NotCarried:
        raise absent from None


def _installed(cluster: Cluster) -> list[Operator]:
    """Each operator once. Live, the copies are not fetched; in an archive, one may be all that is left of it."""
    found = cluster.objects(ORIGINAL_OPERATORS if cluster.live else OPERATORS)
    originals = [operator for operator in found if not operator.copied]
    copies = [copy for copy in found if copy.copied and not cluster.covers(OPERATORS, copy.namespace)]
    return list({(operator.namespace, operator.name): operator for operator in (*copies, *originals)}.values())


def _version_limit(cluster: Cluster, run: Run, operator: Operator) -> Events:
    target, limit = run.require_target(), parse_version(operator.max_version)
    if not is_numbered_for(target, OPENSHIFT4) or target.series <= cluster.version.series:
        return
    if limit is None:
        claim = f"gives '{excerpt(str(operator.max_version), 40)}' as olm.maxOpenShiftVersion, which is not a version"
    elif compatible_series(limit) < compatible_series(target):
        claim = f"supports OpenShift only up to {limit.major}.{limit.minor}"
    else:
        return
    message = f"{operator.name} {claim}, so OLM blocks the update to {target}.{assumption(run)}"
    if limit and limit.series > cluster.version.series and is_eus_hop(cluster.version, target):
        message += f" It allows the first hop, so it can also be updated at {cluster.version.next_minor()}."
    subscriptions = command("oc", "get", "subscriptions.operators.coreos.com", "-n", operator.namespace)
    fix = shell(subscriptions, purpose="Find its Subscription.")
    fix += by_hand(
        f"Set that Subscription's spec.channel to one whose operator supports {target}, and approve its install plan "
        "if it waits. Or uninstall the operator."
    )
    fix += verify(
        shell(
            "oc get clusteroperator operator-lifecycle-manager -o jsonpath='{.status.conditions}'",
            purpose="Upgradeable no longer names it.",
        )
    )
    details = {"max_version": operator.max_version}
    yield Finding(MAX_VERSION, status=severity(run), subject=operator.ref, message=message, fix=fix, details=details)


def _unhealthy(cluster: Cluster, run: Run, operator: Operator) -> Events:
    seconds = cluster.age(operator.changed)
    if operator.phase == "Failed":
        recent = is_recent(seconds, run.options["failed_minutes"])
        code, status = OPERATOR_FAILED, FAIL if is_platform_namespace(operator.namespace) and not recent else WARN
    elif not is_recent(seconds, run.options["install_minutes"]):
        code, status, recent = OPERATOR_STUCK, WARN, False
    else:
        return
    message = f"{operator.name} has been in the phase {excerpt(operator.phase, 40) or 'None'}{lasting(seconds)}"
    message += f": {sentence(excerpt(operator.message))}" if operator.message else "."
    look = ["describe", "clusterserviceversion", operator.name]
    if operator.summarised:
        look = ["get", "clusterserviceversions"]
    yield Finding(
        code,
        status=status,
        subject=operator.ref,
        message=message,
        fix=shell(
            command("oc", *look, "-n", operator.namespace), command("oc", "get", "pods", "-n", operator.namespace)
        )
        + by_hand("Repair the pod or supply the requirement that its status names. OLM then tries again by itself."),
        details={"namespaces": [operator.namespace]},
        patience=FOREVER if recent or update_under_way(optional_cluster_version(cluster)) else 0,
    )


def _waiting_plans(plans: list[InstallPlan], operators: list[Operator]) -> Events:
    """OLM keeps old plans: only the newest for the same operators counts, and none whose work is done."""
    installed = {(operator.namespace, operator.name) for operator in operators}
    newest = {(plan.namespace, plan.installs): plan for plan in sorted(plans, key=lambda plan: plan.created)}
    for plan in newest.values():
        new = [name for name in plan.installs if (plan.namespace, name) not in installed]
        if plan.waiting and new:
            message = f"The install plan for {listed(excerpt(name, 100) for name in new)} waits for manual approval."
            approve = merge_patch({"approved": True}, "installplan", plan.name, "-n", plan.namespace)
            fix = by_hand("Unless the operator is held back on purpose:") + approve
            fix += risk("This updates every operator of the plan, and OLM cannot take an operator back.")
            fix += verify(shell(command("oc", "get", "clusterserviceversions", "-n", plan.namespace)))
            subject, details = Ref("InstallPlan", plan.namespace, plan.name), {"installs": new, "count": len(new)}
            yield Finding(APPROVAL_WAITING, status=WARN, subject=subject, message=message, fix=fix, details=details)
