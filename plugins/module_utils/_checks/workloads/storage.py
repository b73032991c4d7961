"""Volumes that would keep a pod from starting on another node."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ..api import CLAIMS, FAIL, FOREVER, POD_LOGS, PODS, POST, WARN, Cluster, Code, Effect, Events, Examined, Finding
from ..api import Gap, Json, Kind, Option, Pod, Ref, Run, annotations_of, by_hand, cluster_check, command, dig, duration
from ..api import is_platform_namespace, listed, name_of, namespace_of, ref_of, risk, shell, trimmed
from ..common.coverage import gap_in, undated
from ..common.explanation.explainer import Explainer
from ..common.logs.quote import Quote, quote_line
from ..common.pods.events import EVENTS, EventReader
from ..common.pods.faults import pods_details
from ..common.signatures.signature import Program, Speaker
from .volumes import CSI_DRIVERS, STORAGE_CLASSES, STORAGE_VERSIONS, claim_users, retain

ATTACHMENTS = Kind("VolumeAttachment", "volumeattachments", STORAGE_VERSIONS, False, trimmed, required=True)


_withholds_volume = partial(Code, effects=[Effect.VOLUME_UNAVAILABLE])
CLAIM_LOST = _withholds_volume(
    "claim_lost",
    "A claim that a pod uses has lost its volume.",
    severity=[FAIL],
    fix="Create the PersistentVolume again, or restore the data to a new claim.",
)
CLAIM_PENDING = _withholds_volume(
    "claim_pending",
    "A claim that a pod uses has no volume, so the pod cannot start. It fails in the platform's namespaces.",
    explained_by=[Effect.VOLUME_UNAVAILABLE],
    severity=[FAIL, WARN],
    fix="Get the provisioner of its storage class working, or create a volume that fits.",
)
CLAIM_DELETED = _withholds_volume(
    "claim_deleted",
    "A claim was deleted while pods use it. It goes when a drain evicts them, and its data may go with it.",
    severity=[FAIL, WARN],
    fix="Set the volume's reclaim policy to Retain first. Then stop the pods, and create the claim again for that "
    "volume.",
)
ATTACH_STUCK = _withholds_volume(
    "attach_stuck",
    "A volume does not attach to its node, so its pod cannot start.",
    explained_by=[Effect.VOLUME_UNAVAILABLE, Effect.NODE_DOWN],
    severity=[WARN],
    fix="Mend what the CSI driver's error names.",
)
DETACH_STUCK = _withholds_volume(
    "detach_stuck",
    "A volume does not detach from its node, so its pod cannot start on another.",
    explained_by=[Effect.NODE_DOWN],
    severity=[WARN],
    fix="Bring the node back, or mend what the CSI driver's error names.",
)


@cluster_check(
    codes=[CLAIM_LOST, CLAIM_PENDING, CLAIM_DELETED, ATTACH_STUCK, DETACH_STUCK],
    needs=[CLAIMS, ATTACHMENTS],
    uses=[POD_LOGS],
    part_is_enough=[PODS, EVENTS, STORAGE_CLASSES],
    options={"grace_seconds": Option(int, 300, "How long binding, attaching or detaching may take.")},
)
def storage(cluster: Cluster, run: Run) -> Events:
    """Claims that pods use are bound and not being deleted, and no volume is stuck attaching or detaching."""
    claims, attachments = cluster.optional(CLAIMS) or [], cluster.optional(ATTACHMENTS) or []
    yield Examined(len(claims) + len(attachments))
    stuck = [item for item in attachments if _is_moving(item) and not _is_recent(cluster, run, _since(item))]
    unbound = [claim for claim in claims if dig(claim, "status.phase") == "Lost" or _is_overdue(cluster, run, claim)]
    deleted = [claim for claim in claims if dig(claim, "metadata.deletionTimestamp") and claim not in unbound]
    users = claim_users(cluster) if unbound or stuck or deleted else {}
    for claim in deleted:
        if staying := [pod for pod in users.get((namespace_of(claim), name_of(claim)), ()) if not pod.deleted]:
            yield _being_deleted(cluster, run, claim, staying)
    claim_of = {dig(claim, "spec.volumeName", ""): (namespace_of(claim), name_of(claim)) for claim in claims}
    explainer = Explainer(cluster, run)
    for attachment in stuck:
        waiting = users.get(claim_of.get(_volume(attachment), ("", "")), [])
        quote = _why_stuck(attachment, waiting, explainer.events)
        yield replace(_attachment(cluster, attachment, quote), affects={pod.ref for pod in waiting})
    unjudged = []
    for claim in unbound:
        if pods := users.get((namespace_of(claim), name_of(claim))):
            yield replace(_unbound(cluster, claim, pods, explainer), affects={pod.ref for pod in pods})
        elif not cluster.covers(PODS, namespace_of(claim)):
            unjudged.append(str(ref_of(CLAIMS.kind, claim)))
    if unjudged and not gap_in(cluster, CLAIMS):
        yield Gap(f"The source does not show whether a pod uses the unbound {listed(unjudged)}.")
    yield from undated(cluster, _recent(cluster, run, claims, attachments))


def _is_overdue(cluster: Cluster, run: Run, claim: Json) -> bool:
    if dig(claim, "status.phase") != "Pending" or _is_recent(cluster, run, dig(claim, "metadata.creationTimestamp")):
        return False
    if "volume.kubernetes.io/selected-node" in annotations_of(claim):
        return True
    # Such a claim stays Pending until its pod is placed, so what holds the pod is the fault.
    return not any(
        name_of(storage_class) == dig(claim, "spec.storageClassName")
        and storage_class.get("volumeBindingMode") == "WaitForFirstConsumer"
        for storage_class in cluster.optional(STORAGE_CLASSES) or ()
    )


def _is_recent(cluster: Cluster, run: Run, timestamp: object) -> bool:
    age = cluster.age(timestamp)
    return age is not None and age < run.options["grace_seconds"]


def _recent(cluster: Cluster, run: Run, claims: list[Json], attachments: list[Json]) -> Iterator[str]:
    waiting = [claim for claim in claims if dig(claim, "status.phase") == "Pending"]
    for item in waiting + [attachment for attachment in attachments if _is_moving(attachment)]:
        if _is_recent(cluster, run, _since(item)):
            yield name_of(item)


def _since(item: Json) -> object:
    return dig(item, "metadata.deletionTimestamp") or dig(item, "metadata.creationTimestamp")


def _is_moving(attachment: Json) -> bool:
    return bool(dig(attachment, "metadata.deletionTimestamp")) or dig(attachment, "status.attached") is not True


def _being_deleted(cluster: Cluster, run: Run, claim: Json, pods: list[Pod]) -> Finding:
    running, waiting = [pod.name for pod in pods if pod.node], [pod.name for pod in pods if not pod.node]
    age, volume = cluster.age(_since(claim)), dig(claim, "spec.volumeName", "")
    message = f"The claim {name_of(claim)} was deleted{f' {duration(age)} ago' if age else ''}"
    message += f", so {listed(waiting) or 'a new pod'} cannot be scheduled."
    if running:
        message += f" It lasts only until a drain evicts {listed(running)}, and its data may then be deleted too."
    show = command(cluster.cli, "get", "pvc", "-n", namespace_of(claim), name_of(claim), "-o", "yaml")
    fix = risk(
        "A deletion cannot be undone, and the data may go with the claim. Stop no pod before the volume is kept."
    )
    fix += shell(volume and retain(cluster, volume), f"{show} > ~/{command(f'pvc-{name_of(claim)}.yaml')}")
    fix += by_hand("Then stop the pods, remove the volume's spec.claimRef, and create the claim again with that spec.")
    # Someone who deletes a workload deletes its claim too, a moment before or after.
    is_mild = _is_recent(cluster, run, _since(claim)) or (run.phase == POST and not waiting)
    return Finding(
        CLAIM_DELETED,
        status=WARN if is_mild else FAIL,
        subject=ref_of(CLAIMS.kind, claim),
        message=message,
        fix=fix,
        details=pods_details(pods),
        affects={pod.ref for pod in pods if not pod.node},
    )


def _unbound(cluster: Cluster, claim: Json, pods: list[Pod], explainer: Explainer) -> Finding:
    namespace, subject = namespace_of(claim), ref_of(CLAIMS.kind, claim)
    names, details = listed(sorted(pod.name for pod in pods)), {"namespace": namespace, **pods_details(pods)}
    describe = command(cluster.cli, "describe", "pvc", "-n", namespace, name_of(claim))
    if dig(claim, "status.phase") == "Lost":
        volume = dig(claim, "spec.volumeName", "that it was bound to")
        message = f"The volume {volume} is gone, so {names} will not start again after a drain."
        fix = risk("A pod that still has the volume mounted may be the last way to its data. Copy that out first.")
        fix += by_hand(f"Create the PersistentVolume {volume} again, or restore the data to a new claim.") + shell(
            describe
        )
        return Finding(CLAIM_LOST, status=FAIL, subject=subject, message=message, fix=fix, details=details)
    storage_class = dig(claim, "spec.storageClassName", "")
    origin = f"from the class {storage_class}" if storage_class else "and no storage class"
    message = f"The claim has no volume {origin}, so {names} cannot start."
    quote = explainer.claim(subject)
    speaker = Speaker(cluster.installer, cluster.cli, workload=subject)
    provisioner = annotations_of(claim).get("volume.kubernetes.io/storage-provisioner", "")
    return Finding(
        CLAIM_PENDING,
        status=FAIL if is_platform_namespace(namespace) else WARN,
        subject=subject,
        message=quote.added_to(message),
        fix=quote.fix(speaker) or shell(describe, purpose="Its events say more."),
        details=details | quote.details,
        patience=FOREVER,
        depends_on={Ref(CSI_DRIVERS.kind, name=provisioner), *quote.needs([])},
    )


def _volume(attachment: Json) -> str:
    return dig(attachment, "spec.source.persistentVolumeName", name_of(attachment))


def _why_stuck(attachment: Json, waiting: list[Pod], events: EventReader) -> Quote:
    """The Events of an attachment are on the pod that waits for it."""
    error = dig(attachment, "status.detachError.message", "") or dig(attachment, "status.attachError.message", "")
    if error or not waiting:
        return quote_line(error, Program.STATUS)
    return events.of_pod(waiting[0], ["FailedAttachVolume"])


def _attachment(cluster: Cluster, attachment: Json, quote: Quote) -> Finding:
    deleted, since = dig(attachment, "metadata.deletionTimestamp"), _since(attachment)
    code, action, direction = (DETACH_STUCK, "detach", "from") if deleted else (ATTACH_STUCK, "attach", "to")
    node, age = dig(attachment, "spec.nodeName", ""), cluster.age(since)
    volume = _volume(attachment)
    message = (
        f"The volume {volume} has not {action}ed {direction} {node}{f' in {duration(age)}' if age else ''}, "
        f"which keeps its pod from starting."
    )
    describe = command(cluster.cli, "describe", "volumeattachment", name_of(attachment))
    fix = shell(describe, purpose="Check the CSI driver that this names as the attacher.")
    driver = Ref(CSI_DRIVERS.kind, name=dig(attachment, "spec.attacher", ""))
    return Finding(
        code,
        status=WARN,
        subject=ref_of(ATTACHMENTS.kind, attachment),
        message=quote.added_to(message),
        fix=quote.fix(Speaker(cluster.installer, cluster.cli)) or fix,
        details={"nodes": [node], "volume": volume, **quote.details},
        patience=FOREVER,
        depends_on={driver, *Ref.nodes([node]), *quote.needs([node])},
    )
