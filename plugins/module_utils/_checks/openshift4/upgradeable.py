"""What stops an OpenShift 4 cluster from moving to the next minor."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from ..._releases.openshift import REMOVED_NETWORKS
from ..api import CLUSTER_OPERATORS, CLUSTER_VERSIONS, CONFIG_MAPS, FAIL, FOREVER, INFRASTRUCTURES, OPENSHIFT4, PRE
from ..api import WARN, Advice, Area, Cluster, Code, Events, Examined, Finding, Fix, Json, Kind, NotApplicable, Ref, Run
from ..api import Version, annotations_of, by_hand, cluster_check, command, condition, condition_is, counted, dig
from ..api import entries, excerpt, listed, name_of, parse_version, ref_of, risk, sentence, shell, text_map, trimmed
from ..api import verify, way_back
from ..common.openshift.conditions import message_of, operators_named, quoted
from ..common.openshift.fixes import awaits, merge_patch
from ..common.openshift.topology import flavour, infrastructure, is_hosted, update_fix
from ..common.openshift.update import CLUSTER_VERSION, read_cluster_version
from ..common.target.versions import assumption, is_numbered_for, reaches, severity

ADMIN_GATES = CONFIG_MAPS.where(namespace="openshift-config-managed", name="admin-gates").require()
ADMIN_ACKS = CONFIG_MAPS.where(namespace="openshift-config", name="admin-acks").require()
CLOUD_CREDENTIALS = Kind(
    "CloudCredential", "cloudcredentials", ("operator.openshift.io/v1",), False, trimmed, required=True
)
NETWORKS = Kind("Network", "networks", ("config.openshift.io/v1",), False, trimmed, required=True)
_STATUS = (CLUSTER_VERSIONS, CLUSTER_OPERATORS)

UPGRADEABLE_TO = "cloudcredential.openshift.io/upgradeable-to"
OVERRIDES_ALLOW_PATCHES = (4, 22)
_WITHOUT_CLOUD = ("None", "BareMetal", "External")
# These are always in manual mode, and the operator has no actuator for them that would block an update.
_NEVER_BLOCKED = ("Nutanix", "IBMCloud", "PowerVS", "AlibabaCloud")
_HEADING = re.compile(r"Multiple cluster operators .*:|Cluster should not be upgraded .* for multiple reasons:.*")
# What the cluster-version operator gives as the reason of a blocker whose name has a hyphen.
_NO_REASON = "RiskNameNotCompatibleWithReasonProperty"


NOT_UPGRADEABLE = Code(
    "not_upgradeable",
    "The cluster or one of its operators reports Upgradeable=False, so no update to the next minor starts.",
    severity=[FAIL, WARN],
    fix="Do what the condition's message asks, and the operator clears it by itself. Do not force the update.",
)
ADMIN_ACK_MISSING = Code(
    "admin_ack_missing",
    "The update to the next minor waits until an administrator has acknowledged a change that it brings, such as "
    "removed APIs.",
    severity=[FAIL, WARN],
    fix="Do what each gate asks, and then set it to true in the ConfigMap admin-acks.",
)
MANUAL_CREDENTIALS = Code(
    "manual_credentials",
    "Cloud credentials are kept by hand, and are not marked as ready for the next minor, which may need more "
    "permissions. That only warns on platforms where the operator does not block the update, such as Nutanix.",
    severity=[FAIL, WARN],
    fix="Update the credentials for the new release's CredentialsRequests, and then set the annotation upgradeable-to.",
)
NETWORK_REMOVED = Code(
    "network_removed",
    "The target no longer has the cluster's network plugin.",
    severity=[FAIL, WARN],
    fix="Migrate the cluster to OVN-Kubernetes before the update.",
)
OVERRIDES_SET = Code(
    "overrides_set",
    "The ClusterVersion leaves components unmanaged, which blocks an update to the next minor. Before 4.22 it "
    "blocks a patch update too.",
    severity=[FAIL, WARN],
    fix="Remove spec.overrides from the ClusterVersion.",
)
_SHOWS_NO_BLOCKER = verify(
    shell("oc adm upgrade", purpose="Within a few minutes, it no longer says Upgradeable=False.")
)
# For each code: the operator that reports the same fault, and a word by which its message shows that it does.
_ALSO_REPORTED = {MANUAL_CREDENTIALS: ("cloud-credential", "annotation"), NETWORK_REMOVED: ("network", "SDN")}


@cluster_check(
    codes=[NOT_UPGRADEABLE, ADMIN_ACK_MISSING, MANUAL_CREDENTIALS, NETWORK_REMOVED, OVERRIDES_SET],
    area=Area.CONTROL_PLANE,
    phases=(PRE,),
    platforms=(OPENSHIFT4,),
    needs=_STATUS,
    part_is_enough=[*_STATUS, ADMIN_GATES, ADMIN_ACKS, CLOUD_CREDENTIALS, NETWORKS, INFRASTRUCTURES],
)
def upgradeable(cluster: Cluster, run: Run) -> Events:
    """Nothing blocks the next minor: Upgradeable conditions, admin gates, manual credentials, the network plugin."""
    cluster_version, target = read_cluster_version(cluster), run.require_target()
    if not is_numbered_for(target, OPENSHIFT4):
        raise NotApplicable(f"The target {target} is not a version of OpenShift 4.")
    yield Examined(1)
    findings = list(_overrides(cluster, run, cluster_version))
    yield from findings
    if target.series <= cluster.version.series:
        if not findings and condition_is(cluster_version, "Upgradeable", "False"):
            why = quoted(condition(cluster_version, "Upgradeable"), 200)
            yield Advice(f"Upgradeable=False blocks the next minor, but not this patch update: {why}")
        return
    for blockers in (_admin_gates, _manual_credentials, _network):
        for finding in blockers(cluster, run):
            findings.append(finding)
            yield finding
    operators = cluster.optional(CLUSTER_OPERATORS) or []
    yield Examined(len(operators))
    blocking = [operator for operator in operators if condition_is(operator, "Upgradeable", "False")]
    codes = {finding.code for finding in findings}
    yield from (_blocking_operator(operator, run) for operator in blocking if not _is_reported(operator, codes))
    yield from _unexplained(cluster, cluster_version, run, codes, blocking)


def _blocker(code: Code, run: Run, subject: Ref, message: str, fix: Fix, **details: object) -> Finding:
    message += assumption(run)
    return Finding(code, status=severity(run), subject=subject, message=message, fix=fix, details=details)


def _overrides(cluster: Cluster, run: Run, cluster_version: Json) -> Iterator[Finding]:
    unmanaged = [entry for entry in entries(cluster_version, "spec.overrides") if entry.get("unmanaged")]
    if not unmanaged:
        return
    if cluster.version.series < OVERRIDES_ALLOW_PATCHES:
        status, effect = FAIL, "No update starts while it does, not even a patch."
    elif run.require_target().series > cluster.version.series:
        status, effect = severity(run), f"No update to {run.target} starts while it does.{assumption(run)}"
    else:
        status, effect = WARN, "A patch update goes ahead, but leaves what is unmanaged as it is."
    names = [excerpt(f"{entry.get('kind')} {entry.get('name')}", 100) for entry in unmanaged]
    message = f"spec.overrides leaves {listed(names)} unmanaged. {effect}"
    fix = risk("This puts them back as the release has them, and so undoes what was changed by hand.")
    target = ("clusterversion", "version")
    fix += merge_patch({"overrides": None}, *target)
    fix += way_back(merge_patch({"overrides": entries(cluster_version, "spec.overrides")}, *target))
    if is_hosted(cluster) or flavour(cluster).is_service:
        fix = by_hand("Ask whoever runs this cluster's control plane to remove the overrides.")
    details = {"count": len(unmanaged)}
    yield Finding(OVERRIDES_SET, status=status, subject=CLUSTER_VERSION, message=message, fix=fix, details=details)


def _admin_gates(cluster: Cluster, run: Run) -> Iterator[Finding]:
    # A gate is named for the minor that is being left.
    prefix = f"ack-{cluster.version.major}.{cluster.version.minor}-"
    gates = {name: text for name, text in _data(cluster.optional(ADMIN_GATES)).items() if name.startswith(prefix)}
    acks = cluster.optional(ADMIN_ACKS) if gates else None
    if acks is None or not (acks or cluster.covers(ADMIN_ACKS, ADMIN_ACKS.namespace)):
        return
    missing = sorted(name for name in gates if _data(acks).get(name) != "true")
    if missing:
        message = (
            f"The update to {run.target} waits for an administrator to acknowledge {counted(len(missing), 'gate')}. "
            + " ".join(f"{excerpt(name, 100)}: {sentence(excerpt(gates[name]))}" for name in missing[:3])
        )
        patch = json.dumps({"data": dict.fromkeys(missing, "true")})
        subject = Ref("ConfigMap", ADMIN_ACKS.namespace, ADMIN_ACKS.name)
        ack = command("oc", "patch", "configmap", subject.name, "-n", subject.namespace, "--type=merge", "-p", patch)
        fix = by_hand("Do what each gate asks. The acknowledgement checks nothing.") + shell(ack) + _SHOWS_NO_BLOCKER
        fix = update_fix(cluster, fix) if flavour(cluster).is_service else fix
        yield _blocker(ADMIN_ACK_MISSING, run, subject, message, fix, gates=missing, count=len(missing))


def _data(config_maps: list[Json] | None) -> dict[str, str]:
    return text_map(dig(config_maps[0], "data", {})) if config_maps else {}


def _manual_credentials(cluster: Cluster, run: Run) -> Iterator[Finding]:
    for config in cluster.optional(CLOUD_CREDENTIALS) or []:
        ready_for = parse_version(annotations_of(config).get(UPGRADEABLE_TO))
        if dig(config, "spec.credentialsMode") != "Manual" or (ready_for and ready_for.series > cluster.version.series):
            continue
        platform = dig(infrastructure(cluster), "status.platformStatus.type")
        if is_hosted(cluster) or platform in _WITHOUT_CLOUD:
            continue
        operators = cluster.having(cluster.optional(CLUSTER_OPERATORS), name_of, "cloud-credential")
        blocks = platform not in _NEVER_BLOCKED or any(condition_is(one, "Upgradeable", "False") for one in operators)
        message = (
            f"Cloud credentials are in manual mode, and are not marked as ready for {run.target}. "
            "The new release may need permissions that they lack, "
        )
        message += (
            "so the update will not start." if blocks else f"and on {platform} nothing holds the update back for that."
        )
        fix = update_fix(cluster, _renew_credentials(cluster, run.require_target(), name_of(config)))
        finding = _blocker(MANUAL_CREDENTIALS, run, ref_of("CloudCredential", config), message, fix)
        yield finding if blocks else replace(finding, status=WARN)


def _renew_credentials(cluster: Cluster, target: Version, name: str) -> Fix:
    offers = entries(read_cluster_version(cluster), "status.availableUpdates")
    images = (
        dig(one, "image", "") for one in offers if (at := parse_version(one.get("version"))) and reaches(at, target)
    )
    fix = by_hand("Extract the new release's CredentialsRequests, with oc adm release extract --credentials-requests.")
    if image := next(filter(None, images), ""):
        words = (f"--from={image}", "--credentials-requests", "--included", f"--to=credentials-requests-{target}")
        purpose = "Extract what the new release asks for. This takes an oc of 4.14 or later."
        fix = shell(command("oc", "adm", "release", "extract", *words), purpose=purpose)
    fix += by_hand("Give each request its permissions in the cloud and its Secret, with ccoctl or by hand.")
    mark = command("oc", "annotate", "--overwrite", "cloudcredential", name, f"{UPGRADEABLE_TO}={target}")
    return fix + shell(mark, purpose="Only after that:") + awaits("Upgradeable", "clusteroperator/cloud-credential")


def _network(cluster: Cluster, run: Run) -> Iterator[Finding]:
    for network in cluster.optional(NETWORKS) or []:
        # During a migration the spec is ahead of what the nodes run.
        plugin = dig(network, "status.networkType", "") or dig(network, "spec.networkType", "")
        removed_in = REMOVED_NETWORKS.get(plugin)
        if removed_in and run.require_target().series >= removed_in.series:
            message = f"The cluster's network plugin is {plugin}, which {removed_in} no longer has."
            fix = risk("The migration reboots every node, more than once, and interrupts the pods' traffic.")
            fix += by_hand(
                "Take an etcd backup. Then migrate to OVN-Kubernetes as told in the documentation "
                "of the release that the cluster runs, in a window of its own."
            )
            show = ("networks.config.openshift.io", name_of(network), "-o", "jsonpath={.status.networkType}")
            fix += verify(shell(command("oc", "get", *show), purpose="It prints OVNKubernetes."))
            yield _blocker(NETWORK_REMOVED, run, ref_of("Network", network), message, fix)


def _is_reported(operator: Json, codes: set[Code]) -> bool:
    why = message_of(condition(operator, "Upgradeable"))
    return any(
        code in codes and name_of(operator) == name and word in why for code, (name, word) in _ALSO_REPORTED.items()
    )


def _blocking_operator(operator: Json, run: Run) -> Finding:
    name, found = name_of(operator), condition(operator, "Upgradeable")
    message = f"The {name} operator blocks the update to {run.target}: {quoted(found)}"
    fix = shell(command("oc", "describe", "clusteroperator", name), purpose="Read its whole message.")
    fix += by_hand("Do what that asks, and the operator clears the condition by itself. Do not force the update.")
    fix += awaits("Upgradeable", f"clusteroperator/{name}")
    return _not_upgradeable(run, found, Ref("ClusterOperator", name=name), message, fix, operator=name)


def _unexplained(
    cluster: Cluster, cluster_version: Json, run: Run, codes: set[Code], blocking: list[Json]
) -> Iterator[Finding]:
    """The ClusterVersion sums up the other blockers. It gets a finding where it knows of more than was found."""
    found = condition(cluster_version, "Upgradeable")
    reason, operators = dig(found, "reason", ""), operators_named(message_of(found))
    own_code = {"AdminAckRequired": ADMIN_ACK_MISSING, "ClusterVersionOverridesSet": OVERRIDES_SET}.get(reason)
    repeated = [message_of(condition(operator, "Upgradeable")) for operator in blocking]
    if ADMIN_ACK_MISSING in codes:
        repeated += _data(cluster.optional(ADMIN_GATES)).values()
    if OVERRIDES_SET in codes:
        repeated.append("cluster version overrides")
    explained = own_code in codes or _only_repeats(found, repeated, set(map(name_of, blocking)))
    if str(found.get("status")) == "False" and not explained:
        label = excerpt(reason.replace(_NO_REASON, ""), 100) or "Upgradeable=False"
        message = f"The cluster is not upgradeable to {run.target} ({label}): "
        fix = shell("oc adm upgrade", purpose="Read the whole message.")
        fix += by_hand("Do what that asks, and the condition clears by itself. Do not force the update.")
        if reason == "AdminAckRequired":
            fix = by_hand(f'Do what each gate asks, then set it to "true" in {ADMIN_ACKS.namespace}/{ADMIN_ACKS.name}.')
            fix += shell(command("oc", "get", "configmap", ADMIN_GATES.name, "-n", ADMIN_GATES.namespace, "-o", "yaml"))
        yield _not_upgradeable(
            run, found, CLUSTER_VERSION, message + quoted(found, 1000), fix + _SHOWS_NO_BLOCKER, operators=operators
        )


def _only_repeats(found: Json, texts: list[str], operators: set[str]) -> bool:
    """Whether each blocker that it lists has one of these texts, or names only these operators."""
    summary = message_of(found)
    # A text may be a list itself.
    for text in sorted(filter(None, map(str.strip, texts)), key=len, reverse=True):
        summary = summary.replace(text, "\0")
    blockers = [part for part in summary.split("\n* ") if not _HEADING.fullmatch(part.strip()) or "\0" in part]
    least = 2 if found.get("reason") == "MultipleReasons" else 1
    return len(blockers) >= least and all(
        "\0" in part or ((named := operators_named(part)) and operators.issuperset(named)) for part in blockers
    )


def _not_upgradeable(run: Run, found: Json, subject: Ref, message: str, fix: Fix, **details: object) -> Finding:
    reason = dig(found, "reason", "")
    finding = _blocker(NOT_UPGRADEABLE, run, subject, message, fix, **details, reason=reason)
    return replace(finding, patience=FOREVER if reason in ("PoolUpdating", "UpdateInProgress") else 0)
