"""Do the pods of each DaemonSet run what its template says?"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from ...._formats.images import short_names
from ...._formats.selectors import parse_selector
from ...api import DAEMON_SETS, FAIL, PRE, WARN, Cluster, Code, Effect, Events, Examined, Finding, Gap, Moment
from ...api import NotApplicable, NotCarried, Note, Option, Ref, Run, Status, by_hand, cluster_check, command, dig
from ...api import labels_of, listed, shell
from ...common.explanation.explainer import POD_EVIDENCE, Explainer
from ...common.pods.platform_parts import served_namespace
from ...common.pods.workloads import IMAGE_MIRRORS, Workload, mirrors_of, progress
from ..rollout_codes import ROLLOUT_CODES
from ..rollouts import CONTROLLER_PATIENCE, Rollout
from .causes import pod_findings, status_finding
from .expected_images import Expectation
from .pods import REVISIONS, old_revisions, with_pods

WRONG_TEMPLATE = Code(
    "wrong_template",
    "The DaemonSet's template does not have the image or the tag that you expect, so the upgrade did not update it.",
    effects=[Effect.ROLLOUT_UNFINISHED],
    unfinished=True,
    severity=[FAIL, WARN],
    fix="Run the step of the upgrade that updates the DaemonSet again, or set its image.",
)
AWAITING_TRIGGER = Code(
    "awaiting_trigger",
    "The template's image is blank, because an image trigger has not filled it in. No pod can be created meanwhile.",
    severity=[FAIL, WARN],
    fix="Import the image stream tag that the trigger follows.",
)
NOT_FOUND = Code(
    "not_found",
    "The DaemonSet that you named does not exist.",
    severity=[FAIL],
    fix="Correct the name or the namespace in the check's options.",
)


@cluster_check(
    codes=[*ROLLOUT_CODES, WRONG_TEMPLATE, AWAITING_TRIGGER, NOT_FOUND],
    # Nothing is fetched ahead, because the options decide which pods are listed.
    part_is_enough=[DAEMON_SETS, REVISIONS, *POD_EVIDENCE],
    also_as_post=True,
    options={
        "namespace": Option(str, "", "Check only the DaemonSets of this namespace."),
        "name": Option(str, "", "Check only the DaemonSet of this name, which must exist."),
        "label_selectors": Option(list, [], "Check only the DaemonSets that match all of these label selectors."),
        "expected_image": Option(str, "", "The image that each template must have. With expected_tag, omit its tag."),
        "expected_tag": Option(str, "", "The tag that each template must have. v3.9 takes v3.9.3, but not v3.90."),
        "image_mirrors": IMAGE_MIRRORS,
    },
    moments=[Moment.AFTER_NODE],
)
def daemonset_images(cluster: Cluster, run: Run) -> Events:
    """Every DaemonSet's pods run the images of its template, or else why they do not."""
    namespace, name = run.options["namespace"], run.options["name"]
    selector = ",".join(run.options["label_selectors"])
    parse_selector(selector)
    expected = Expectation(run.options["expected_image"].strip(), run.options["expected_tag"].strip(), mirrors_of(run))
    kind = DAEMON_SETS.where(namespace=namespace, name=name, label_selector=selector)
    items = [item for item in cluster.objects(kind) if not dig(item, "metadata.deletionTimestamp")]
    gap = None if namespace and cluster.covers(DAEMON_SETS, namespace) else cluster.coverage(DAEMON_SETS).gap
    if not items:
        yield _none_found(cluster, run, gap)
        return
    yield Examined(len(items))
    if gap and not name:
        yield Note(gap)
    daemon_sets, states, unseen = [Workload("DaemonSet", item) for item in items], [], []
    explainer = Explainer(cluster, run)
    for daemon_set, pods in with_pods(cluster, daemon_sets, narrowed=kind != DAEMON_SETS):
        rollout = Rollout(cluster, daemon_set, _status(run, daemon_set), explainer)
        rollout.sort(pods, expected.mirrors, partial(old_revisions, cluster, daemon_set))
        whole = cluster.live or bool(run.node) or len(pods) >= daemon_set.counter("currentNumberScheduled")
        states.append(rollout.progress(whole and not run.node))
        unseen += [] if whole else [f"{daemon_set.namespace}/{daemon_set.name}"]
        yield from _judge(rollout, run, expected, whole)
    if unseen:
        save = f"{cluster.cli} get daemonsets,pods --all-namespaces -o yaml > daemonsets.yaml"
        yield Gap(f"The source lacks pods of {listed(unseen)}.", shell(save))
    yield progress(states)


def _status(run: Run, daemon_set: Workload) -> Status:
    users = served_namespace(daemon_set.namespace, labels_of(daemon_set.item)) != daemon_set.namespace
    return WARN if run.phase == PRE or users else FAIL


def _none_found(cluster: Cluster, run: Run, gap: str | None) -> Finding:
    namespace, name, selectors = run.options["namespace"], run.options["name"], run.options["label_selectors"]
    if gap:
        raise NotCarried(gap)
    where = (f" in {namespace}" if namespace else "") + (f" with the labels {','.join(selectors)}" if selectors else "")
    if not name:
        raise NotApplicable(f"There are no DaemonSets{where}.")
    subject = Ref("DaemonSet", namespace, name)
    fix = shell(f"{cluster.cli} get daemonsets --all-namespaces", purpose="Check the name and the namespace.")
    return Finding(NOT_FOUND, status=FAIL, subject=subject, message=f"There is no DaemonSet {name}{where}.", fix=fix)


def _judge(rollout: Rollout, run: Run, expected: Expectation, whole: bool) -> Events:
    daemon_set = rollout.workload
    blank = [name for name, image in daemon_set.images().items() if not image]
    corrections = expected.corrections(daemon_set) if expected and not blank else {}
    if corrections is None:
        reason = f"{daemon_set.subject} names its image by digest, so its tag cannot be told."
        yield Gap(reason, "Give the digest in expected_image, in place of expected_tag.")
    if corrections:
        yield _wrong_template(rollout, corrections)
    elif not daemon_set.observed:
        yield rollout.not_observed()
    elif blank:
        if daemon_set.desired:
            yield _awaiting_trigger(rollout, blank, bool(expected))
    elif whole or rollout.old:
        yield from pod_findings(rollout, run, whole)
    elif finding := status_finding(rollout):
        yield finding


def _wrong_template(rollout: Rollout, corrections: Mapping[str, str]) -> Finding:
    daemon_set = rollout.workload
    container, wanted = next(iter(corrections.items()))
    actual = daemon_set.images()[container]
    has, wants = short_names(actual, wanted)
    message = f"The template says {has} for the container {container}, not {wants}: the DaemonSet was not updated."
    pairs = (f"{name}={image}" for name, image in corrections.items())
    fix = by_hand("Run the step of the upgrade that updates it again, or:") + rollout.shell("set image", *pairs)
    details = {"container": container, "template_image": actual, "expected_image": wanted}
    return rollout.about(WRONG_TEMPLATE, message, fix, details)


def _awaiting_trigger(rollout: Rollout, containers: Sequence[str], expected: bool) -> Finding:
    daemon_set = rollout.workload
    message = (
        f"The template has no image for {listed(containers)} until an image trigger fills it in. "
        "Until then no pod can be created, and those that run cannot be compared."
    )
    look = command("oc", "describe", "imagestreams", "-n", daemon_set.namespace)
    fix = shell(look, purpose="Import the image stream tag that the trigger follows.")
    status = rollout.status if expected or daemon_set.ready < daemon_set.desired else WARN
    return replace(rollout.about(AWAITING_TRIGGER, message, fix, {}), status=status, patience=CONTROLLER_PATIENCE)
