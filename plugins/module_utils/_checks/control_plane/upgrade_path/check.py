"""Whether the cluster can get from its version to the target in one step."""

from __future__ import annotations

from functools import partial

from ...api import CLUSTER_VERSIONS, FAIL, FOREVER, INFRASTRUCTURES, LAST_OPENSHIFT3, NEXT_MINOR, OPENSHIFT3, OPENSHIFT4
from ...api import PRE, WARN, WHOLE_CLUSTER, Advice, Area, Cluster, Code, Effect, Events, Examined, Finding, Json, Note
from ...api import Run, Version, by_hand, cluster_check, command, condition, condition_is, counted, dig, excerpt, listed
from ...api import sentence, shell
from ...common.openshift.conditions import lasting, message_of, operator_refs, operators_named, quoted
from ...common.openshift.fixes import awaits
from ...common.openshift.topology import update_fix
from ...common.openshift.update import (
    CLUSTER_VERSION,
    is_installing,
    read_cluster_version,
    refusal,
    release_named,
    requested_release,
    update_under_way,
)
from ...common.target.versions import (
    WRONG_NUMBERING,
    assumption,
    hops,
    is_eus_hop,
    is_newer,
    is_numbered_for,
    policy_severity,
    reaches,
    skips_a_minor,
    version_subject,
    wrong_numbering,
)
from .channels import SHOW_OFFERS, change_channel, channel_of, leads_to
from .hops import needs_by_hop
from .offers import NOT_RECOMMENDED, RECOMMENDED, Offer, read_offers

DOWNGRADE = Code(
    "downgrade",
    "The target is older than the version that the cluster runs, and a downgrade is not supported.",
    severity=[FAIL],
    fix="Correct the target. To go back, restore the cluster from a backup.",
)
SKIPPED_MINOR = Code(
    "skipped_minor",
    "The target is more than one minor ahead, and the control plane must pass through each. An EUS update of "
    "OpenShift 4 is allowed in a channel that holds both hops.",
    severity=[FAIL],
    fix="Take the hops that the finding lists one at a time, and run the checks before and after each.",
)
UPDATE_UNFINISHED = Code(
    "update_unfinished",
    "An earlier update was requested or begun, and has not completed.",
    explained_by=[Effect.OPERATOR_DOWN, Effect.NODE_STUCK],
    area=Area.PROGRESS,
    severity=[FAIL],
    fix="Let it finish, or repair what holds it up, before you ask for another.",
)
NOT_OFFERED = Code(
    "not_offered",
    "The update service does not offer the target, or there is no such release.",
    severity=[FAIL],
    fix="Change to a channel that leads to the target, or pick a release that is offered.",
)
RISKY = Code(
    "not_recommended",
    "The target has known risks that apply to this cluster.",
    severity=[FAIL, WARN],
    fix="Pick a recommended release, or read up on the risks and waive the finding.",
)
RISK_UNDECIDED = Code(
    "risk_undecided",
    "The target has known risks, and the cluster could not tell whether they apply.",
    severity=[WARN],
    fix="Read up on the risks, or pick a recommended release.",
)

_finding = partial(Finding, status=FAIL, subject=CLUSTER_VERSION)


@cluster_check(
    codes=[DOWNGRADE, SKIPPED_MINOR, WRONG_NUMBERING, UPDATE_UNFINISHED, NOT_OFFERED, RISKY, RISK_UNDECIDED],
    area=Area.CONTROL_PLANE,
    phases=(PRE,),
    part_is_enough=[CLUSTER_VERSIONS, INFRASTRUCTURES],
)
def upgrade_path(cluster: Cluster, run: Run) -> Events:
    """The target is one step ahead, no earlier update is unfinished, and OpenShift 4 recommends the update."""
    current, target = cluster.version, run.require_target()
    yield Examined(1)
    impossible = _impossible_hop(cluster, current, target)
    if impossible:
        yield impossible
    if cluster.platform == OPENSHIFT4:
        cluster_version = read_cluster_version(cluster)
        # During an update the offers lead on from its end, so they say nothing about this hop.
        if unfinished := _unfinished(cluster, cluster_version):
            yield unfinished
        elif not impossible:
            yield from _judge_offers(cluster, cluster_version, run)
    elif cluster.platform == OPENSHIFT3 and not impossible and target.series > LAST_OPENSHIFT3:
        message = f"There is no OpenShift {target}: 3.11 is the last minor of OpenShift 3."
        fix = by_hand("Set upgrade_guard_target_version to a 3.11 release.")
        yield _finding(NOT_OFFERED, subject=WHOLE_CLUSTER, message=message, fix=fix)


def _impossible_hop(cluster: Cluster, current: Version, target: Version) -> Finding | None:
    subject, details = version_subject(cluster), {"current": str(current), "target": str(target)}
    if not is_numbered_for(target, cluster.platform):
        return wrong_numbering(cluster, target)
    if is_newer(current, target):
        message = f"The target {target} is older than {current}, which the cluster runs. A downgrade is not supported."
        fix = by_hand("Correct upgrade_guard_target_version. To go back, restore the cluster from a backup.")
        return Finding(DOWNGRADE, status=FAIL, subject=subject, message=message, fix=fix, details=details)
    if is_eus_hop(current, target):
        return _outside_eus_channel(cluster, current, target, details)
    if skips_a_minor(current, target):
        return _too_far(cluster, target, details)
    return None


def _too_far(cluster: Cluster, target: Version, details: Json) -> Finding:
    way, needs = [str(hop) for hop in hops(cluster.version, target)], needs_by_hop(cluster, target)
    message = (
        f"Going from {cluster.version} to {target} skips {listed(way[:-1], 10)}. The control plane must pass through "
        f"every minor, so it takes {counted(len(way), 'upgrade')}."
    )
    fix = by_hand(
        f'Upgrade to {way[0]} first, with upgrade_guard_target_version set to "{way[0]}". The checks before each hop '
        "show which of the following concern this cluster."
    )
    for hop, sentences in needs.items():
        fix += by_hand(_hop(hop, sentences))
    details = {**details, "hops": [{"version": hop, "needs": sentences} for hop, sentences in needs.items()]}
    return Finding(
        SKIPPED_MINOR, status=FAIL, subject=version_subject(cluster), message=message, fix=fix, details=details
    )


def _hop(hop: str, needs: list[str]) -> str:
    return f"The hop to {hop}: {' '.join(needs) or 'The release tables show no special need.'}"


def _outside_eus_channel(cluster: Cluster, current: Version, target: Version, details: Json) -> Finding | None:
    cluster_version = read_cluster_version(cluster)
    if not channel_of(cluster_version) or leads_to(channel_of(cluster_version), target):
        return None
    message = (
        f"Going from {current} to {target} takes two updates, by way of {current.next_minor()}, "
        f"and the channel {channel_of(cluster_version)} does not hold both."
    )
    fix = update_fix(cluster, change_channel(cluster_version, current, target))
    return _finding(SKIPPED_MINOR, message=message, fix=fix, details=details)


def _unfinished(cluster: Cluster, cluster_version: Json) -> Finding | None:
    progress = condition(cluster_version, "Progressing")
    if entry := update_under_way(cluster_version):
        running = lasting(cluster.age(entry.get("startedTime")))
        what = "installation of" if is_installing(cluster_version) else "update to"
        message = f"The {what} {release_named(cluster_version)} has been running{running} and is not complete. "
        message += quoted(progress)
    elif (requested := requested_release(cluster_version)) and not refusal(cluster_version):
        message = f"An update to {excerpt(requested)} has already been requested, and is about to begin."
    else:
        return None
    fix = by_hand("Let it finish before you ask for an update. If it gets no further, the playbook diagnose says why.")
    fix += awaits("Progressing=False", "clusterversion/version", minutes=120)
    details = {"operators": operators_named(message_of(progress))}
    held_by = {CLUSTER_VERSION, *operator_refs(details["operators"])}
    return _finding(UPDATE_UNFINISHED, message=message, fix=fix, details=details, patience=FOREVER, depends_on=held_by)


def _judge_offers(cluster: Cluster, cluster_version: Json, run: Run) -> Events:
    current, target, offers = cluster.version, run.require_target(), read_offers(cluster_version)
    if is_eus_hop(current, target):
        step = current.next_minor()
        yield Note(
            f"The control plane goes by way of {step}. What is offered and gated from there to {target} shows only "
            f"then: run pre_upgrade again at {step}."
        )
        yield Advice(" ".join(_hop(*hop) for hop in needs_by_hop(cluster, target).items()))
        target = step
    best = next((offer for offer in offers if reaches(offer.version, target)), None)
    if best and best.recommended == RECOMMENDED:
        if target.patch is None:
            yield Advice(f"The newest recommended release of {target} is {best.version}.")
    elif best:
        yield _risky(cluster, best, offers, run, target)
    elif reaches(current, target):
        yield Advice(f"The cluster already runs {current}.")
    elif not condition_is(cluster_version, "RetrievedUpdates"):
        why = quoted(condition(cluster_version, "RetrievedUpdates"), 200)
        yield Note(f"The known risks of {target} were not checked: the cluster gets no update advice. {why}")
    elif run.target_origin == NEXT_MINOR:
        yield Note(f"The assumed target {target} is not offered in the cluster's channel, so it was not judged.")
    else:
        yield _not_offered(cluster, cluster_version, offers, target)


def _risky(cluster: Cluster, offer: Offer, offers: list[Offer], run: Run, target: Version) -> Finding:
    names = [excerpt(dig(risk, "name", ""), 80) for risk in offer.risks]
    risks = listed(names, 10) or "risks that it does not name"
    opening = f"No release of {target} is recommended. " if target.patch is None else ""
    if offer.recommended == NOT_RECOMMENDED:
        code, status = RISKY, policy_severity(run)
        verdict = f"The update to {offer.version} is not recommended for this cluster, because of {risks}."
    else:
        code, status = RISK_UNDECIDED, WARN
        verdict = f"The cluster could not tell whether the update to {offer.version} exposes it to {risks}."
    message = f"{opening}{verdict} {sentence(excerpt(offer.explanation, 1000))}{assumption(run)}"
    accept = command("oc", "adm", "upgrade", f"--to={offer.version}", "--allow-not-recommended")
    fix = by_hand(f"Read up on the risks, or pick another release.{_alternatives(offers)}")
    accepted = by_hand(f"To accept the risks, waive this finding, and start the update with: {accept}")
    fix += update_fix(cluster, shell("oc adm upgrade --include-not-recommended") + accepted)
    details = {"version": str(offer.version), "risks": names, "urls": [dig(risk, "url", "") for risk in offer.risks]}
    return _finding(code, status=status, message=message, fix=fix, details=details, depends_on={WHOLE_CLUSTER})


def _not_offered(cluster: Cluster, cluster_version: Json, offers: list[Offer], target: Version) -> Finding:
    channel, current = channel_of(cluster_version), cluster.version
    message = f"The channel {channel or 'of the cluster'} offers no update from {current} to {target}."
    fix = (
        by_hand("Pick a release that is offered. The way to a new minor may open only from a later patch.")
        + SHOW_OFFERS
    )
    if target.series > current.series and not leads_to(channel, target):
        fix = change_channel(cluster_version, current, target)
    details = {"channel": channel, "target": str(target)}
    return _finding(NOT_OFFERED, message=message + _alternatives(offers), fix=update_fix(cluster, fix), details=details)


def _alternatives(offers: list[Offer]) -> str:
    recommended = [str(offer.version) for offer in offers if offer.recommended == RECOMMENDED]
    return f" Recommended: {listed(recommended)}." if recommended else ""
