"""Whether add-on operators have a way forward: their Subscriptions, and the catalogs that those follow."""

from __future__ import annotations

import re
from functools import cache

from ..api import FOREVER, OPENSHIFT4, PODS, PRE, WARN, Advice, Cluster, Code, Effect, Events, Examined, Finding, Fix
from ..api import Json, Kind, Pod, Ref, Run, Version, annotations_of, by_hand, cluster_check, command, condition
from ..api import condition_is, dig, excerpt, name_of, namespace_of, ref_of, shell, trimmed, verify
from ..common.openshift.conditions import is_recent, lasting, message_of, quoted, seconds_in
from ..common.openshift.fixes import merge_patch
from ..common.target.versions import assumption

MARKETPLACE = "openshift-marketplace"
# A drain takes a catalog's one pod away, and it loads slowly.
RESTART_MINUTES, UPDATE_MINUTES = 10, 30
_API_VERSIONS = ("operators.coreos.com/v1alpha1",)
SUBSCRIPTIONS = Kind("Subscription", "subscriptions", _API_VERSIONS, True, trimmed)
CATALOGS = Kind("CatalogSource", "catalogsources", _API_VERSIONS, True, trimmed)
# Each condition by which a Subscription reports a fault, the most telling first.
_ADVICE = {
    "ResolutionFailed": "Mend the constraint that the message names. It may be that of another Subscription of the "
    "namespace.",
    "BundleUnpackFailed": "See that the bundle's image can be pulled. Then delete its failed Job, and the ConfigMap of "
    "that "
    "name, in the catalog's namespace, so that OLM tries again.",
    "InstallPlanFailed": "Mend what the message names. Then delete the failed InstallPlan, so that OLM makes another.",
    "CatalogSourcesUnhealthy": "Repair the catalog, or set spec.source to one that exists.",
}
_MINOR_TAG = re.compile(r"(?:index|catalog)[^/:@]*:v?([45])\.(\d{1,3})(?![\d.])")
_DEFAULT_CATALOGS = ("certified-operators", "community-operators", "redhat-marketplace", "redhat-operators")

CATALOG_DOWN = Code(
    "catalog_down",
    "OLM cannot reach the catalog, and may then install or update no operator at all.",
    effects=[Effect.CATALOG_DOWN],
    explained_by=[Effect.POD_DOWN],
    severity=[WARN],
    fix="Repair the catalog's pod. On a cluster with no way to the internet, disable the default catalogs.",
)
CATALOG_OUTDATED = Code(
    "catalog_outdated",
    "The catalog's image is tied to an older minor, so its operators stay at versions that may not support the "
    "new one.",
    severity=[WARN],
    fix="Mirror the catalog of the new minor, and set spec.image to it.",
)
NO_WAY_FORWARD = Code(
    "no_way_forward",
    "The Subscription cannot be resolved or installed, so its operator gets no update.",
    explained_by=[Effect.CATALOG_DOWN],
    severity=[WARN],
    fix="Move the Subscription to a channel that its catalog has, or mend what its condition names.",
)
UPDATE_STUCK = Code(
    "update_stuck",
    "The operator's automatic update began long ago and has not ended.",
    severity=[WARN],
    fix="Mend what its install plan or its new ClusterServiceVersion waits for.",
)


@cluster_check(
    codes=[CATALOG_DOWN, CATALOG_OUTDATED, NO_WAY_FORWARD, UPDATE_STUCK],
    platforms=(OPENSHIFT4,),
    needs=[SUBSCRIPTIONS, CATALOGS],
    part_is_enough=[PODS],
)
def olm_subscriptions(cluster: Cluster, run: Run) -> Events:
    """Subscriptions resolve and install, and their catalogs answer and fit the cluster's minor."""
    subscriptions, catalogs = cluster.optional(SUBSCRIPTIONS) or [], cluster.optional(CATALOGS) or []
    yield Examined(len(subscriptions) + len(catalogs))
    followed = set(map(_catalog_of, subscriptions))
    for catalog in catalogs:
        if dig(catalog, "status.connectionState.lastObservedState") == "TRANSIENT_FAILURE":
            yield from _unreachable(cluster, catalog)
        is_unused = ref_of(CATALOGS.kind, catalog) not in followed and cluster.covers(SUBSCRIPTIONS, "")
        yield from _minor(cluster, run, catalog, is_unused)

    @cache
    def visible_from(namespace: str) -> frozenset[Ref]:
        near = (one for place in (MARKETPLACE, namespace) for one in cluster.having(catalogs, namespace_of, place))
        return frozenset(ref_of(CATALOGS.kind, catalog) for catalog in near)

    for subscription in subscriptions:
        yield from _subscription(cluster, subscription, visible_from(namespace_of(subscription)))


def _catalog_of(subscription: Json) -> Ref:
    return Ref(CATALOGS.kind, dig(subscription, "spec.sourceNamespace", ""), dig(subscription, "spec.source", ""))


def _catalog_served_by(pod: Pod) -> str | None:
    return pod.labels.get("olm.catalogSource")


def _named(kind: Kind[Json], item: Json) -> list[str]:
    return [f"{kind.plural}.operators.coreos.com", name_of(item), "-n", namespace_of(item)]


def _describe(item: Json) -> Fix:
    return shell(command("oc", "describe", *_named(SUBSCRIPTIONS, item)))


def _unreachable(cluster: Cluster, catalog: Json) -> Events:
    subject = ref_of(CATALOGS.kind, catalog)
    nearby = cluster.detail(PODS.where(namespace=subject.namespace))
    pods = cluster.having(nearby, _catalog_served_by, subject.name)
    if pods and all(is_recent(cluster.age(pod.created), RESTART_MINUTES) for pod in pods):
        yield Advice(f"The catalog {subject.name} is starting.")
        return
    reach = "any namespace" if subject.namespace == MARKETPLACE else subject.namespace
    message = f"OLM cannot reach the catalog {subject.name}, so it may install or update no operator in {reach}."
    fix = shell(command("oc", "describe", "pods", "-n", subject.namespace, "-l", f"olm.catalogSource={subject.name}"))
    fix += by_hand("If its pod cannot pull, correct the catalog's spec.image, or the mirror or login for that image.")
    state = "jsonpath={.status.connectionState.lastObservedState}"
    fix += verify(shell(command("oc", "get", *_named(CATALOGS, catalog), "-o", state), purpose="It prints READY."))
    if _is_default(catalog):
        disable = merge_patch({"disableAllDefaultSources": True}, "operatorhub", "cluster")
        fix += by_hand(f"On a cluster with no way to the internet: {disable}")
    needs = {pod.ref for pod in pods}
    yield Finding(
        CATALOG_DOWN, status=WARN, subject=subject, message=message, fix=fix, patience=FOREVER, depends_on=needs
    )


def _is_default(catalog: Json) -> bool:
    """The marketplace operator moves these to each new minor. A mirror may take the name of one that is disabled."""
    is_named_so = namespace_of(catalog) == MARKETPLACE and name_of(catalog) in _DEFAULT_CATALOGS
    is_managed = annotations_of(catalog).get("operatorframework.io/managed-by") == "marketplace-operator"
    return is_named_so and (is_managed or dig(catalog, "spec.image", "").startswith("registry.redhat.io/"))


def _minor(cluster: Cluster, run: Run, catalog: Json, is_unused: bool) -> Events:
    tag = _MINOR_TAG.search(dig(catalog, "spec.image", ""))
    if not tag or _is_default(catalog) or "olm.catalogImageTemplate" in annotations_of(catalog):
        return
    tied_to, is_ahead = Version(int(tag[1]), int(tag[2])), run.phase == PRE and run.target is not None
    due = Version(*(run.require_target() if is_ahead else cluster.version).series)
    if not due.is_after(tied_to):
        return
    message = f"The catalog {name_of(catalog)} holds the operators for {tied_to}, and no update moves it to {due}."
    if is_unused:
        yield Advice(f"{message} No Subscription follows it.")
        return
    message += f" Its operators stay at versions that may not support {due}.{assumption(run) if is_ahead else ''}"
    image = dig(catalog, "spec.image", "")
    newer = f"{image[: tag.start(1)]}{due}{image[tag.end(2) :]}"
    when = f"once the cluster runs {due}" if due.is_after(cluster.version) else "once it is there"
    # Not to be pasted now: a catalog whose image is missing stops all of OLM's updates.
    change = merge_patch({"image": newer}, *_named(CATALOGS, catalog))
    fix = by_hand(f"Mirror the catalog of {due} and, {when}, move to it. If it keeps its name, that is: {change}")
    yield Finding(CATALOG_OUTDATED, status=WARN, subject=ref_of(CATALOGS.kind, catalog), message=message, fix=fix)


def _subscription(cluster: Cluster, item: Json, catalogs: frozenset[Ref]) -> Events:
    subject = ref_of(SUBSCRIPTIONS.kind, item)
    faults = [condition(item, kind) for kind in _ADVICE if condition_is(item, kind)]
    installed, wanted = dig(item, "status.installedCSV", ""), dig(item, "status.currentCSV", "")
    # With the newest release in place, a failed plan holds nothing back. olm_operators judges that release.
    harmless = ["InstallPlanFailed"] if installed and installed == wanted else []
    lasting_faults = [fault for fault in faults if fault.get("type") not in harmless and not _may_pass(cluster, fault)]
    seconds = cluster.age(dig(item, "status.lastUpdated"))
    if lasting_faults:
        yield _no_way_forward(item, lasting_faults[0], catalogs)
    # olm_operators reports a plan that waits for approval.
    elif wanted and wanted != installed and not _waits_for_approval(item) and not is_recent(seconds, UPDATE_MINUTES):
        message = f"{subject.name} has been on its way from {excerpt(installed) or 'nothing'} to {excerpt(wanted)}"
        plans = command("oc", "get", "installplans,clusterserviceversions", "-n", subject.namespace)
        fix = _describe(item) + shell(plans)
        fix += by_hand(
            f"Describe the install plan and {excerpt(wanted)}, and supply what the one that is pending waits for."
        )
        yield Finding(UPDATE_STUCK, status=WARN, subject=subject, message=f"{message}{lasting(seconds)}.", fix=fix)


def _is_of_a_catalog(fault: Json) -> bool:
    return fault.get("type") == "CatalogSourcesUnhealthy" or fault.get("reason") == "ErrorPreventedResolution"


def _may_pass(cluster: Cluster, fault: Json) -> bool:
    return _is_of_a_catalog(fault) and is_recent(seconds_in(cluster, fault), RESTART_MINUTES)


def _waits_for_approval(item: Json) -> bool:
    """One manual Subscription makes the plans of its whole namespace manual."""
    is_pending = dig(condition(item, "InstallPlanPending"), "reason") == "RequiresApproval"
    return is_pending or dig(item, "spec.installPlanApproval") == "Manual"


def _no_way_forward(item: Json, fault: Json, catalogs: frozenset[Ref]) -> Finding:
    subject = ref_of(SUBSCRIPTIONS.kind, item)
    fix, who = _describe(item) + by_hand(_ADVICE[fault["type"]]), f"{subject.name} gets no update"
    if fault.get("type") == "ResolutionFailed":
        who = f"No operator in {subject.namespace} gets an update, since OLM resolves them together"
    if "no operators found" in message_of(fault):
        package = ("packagemanifest", dig(item, "spec.name", ""), "-n", subject.namespace)
        channels = command("oc", "get", *package, "-o", "jsonpath={.status.channels[*].name}")
        fix = shell(channels, purpose="See which channels the catalog has.")
        fix += by_hand(
            "Set spec.channel of the Subscription that the message names to the oldest of them that is "
            "newer than its own."
        )
    return Finding(
        NO_WAY_FORWARD,
        status=WARN,
        subject=subject,
        message=f"{who} ({fault.get('type')}): {quoted(fault)}",
        fix=fix,
        depends_on=catalogs if _is_of_a_catalog(fault) else frozenset(),
        shared_fault=f"{subject.namespace} {fault.get('type')}" if fault.get("type") == "ResolutionFailed" else "",
    )
