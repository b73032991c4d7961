"""Kubelets that wait for a certificate."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from ...api import FAIL, FOREVER, KUBERNETES, NODES, WARN, Area, Cluster, Code, Effect, Events, Examined, Finding, Fix
from ...api import Note, Option, Part, Ref, Run, Status, admin_command, by_hand, cluster_check, command, condition_is
from ...api import counted, dig, duration, excerpt, listed, name_of, risk, sentence, shell, verify
from ...common.coverage import undated
from ...common.pods.components import revive
from ...common.pods.repairs import delete
from .requests import CLIENT, REQUESTS, SERVING, Request

# A kubelet that waits asks anew every 15 minutes. Issued requests are deleted after an hour, pending ones after a day.
ABANDONED_SECONDS = 3600


CLIENT_PENDING = Code(
    "client_pending",
    "A kubelet waits for the certificate with which it logs in. Without it the node cannot join, or drops out.",
    effects=[Effect.CERTIFICATE_REFUSED],
    explained_by=[Effect.WRONG_NODE_NAME, Effect.CLOCK_WRONG, Effect.NAME_UNRESOLVED],
    severity=[FAIL],
    fix="Approve the request, if the machine is yours.",
)
SERVING_PENDING = Code(
    "serving_pending",
    "A kubelet waits for the certificate with which it serves logs and metrics. Only warns on Kubernetes, which does "
    "not approve these by itself.",
    explained_by=[Effect.CLOCK_WRONG, Effect.NAME_UNRESOLVED],
    severity=[FAIL, WARN],
    fix="Approve the request, if the machine is yours.",
)
ABANDONED = Code(
    "abandoned",
    "A request is pending, but its kubelet has stopped asking.",
    severity=[WARN],
    fix="Delete the request, or leave it: the cluster deletes it after a day.",
)
NOT_ISSUED = Code(
    "not_issued",
    "A kubelet's request is approved, but nothing signs it.",
    explained_by=[Effect.COMPONENT_DOWN, Effect.WRONG_ENVIRONMENT],
    severity=[FAIL, WARN],
    fix="Get the controller manager running, with the certificate and the key that it signs with.",
)
REFUSED = Code(
    "refused",
    "The newest request of a node's kubelet was denied, or its signer failed.",
    severity=[WARN],
    fix="Mend what the approver or the signer objects to. The kubelet then asks again.",
)

_WITHOUT = {
    CLIENT: "Without it the node cannot join, or drops out when its present certificate ends.",
    SERVING: "Without it, logs, exec and metrics on the node fail once it has no valid one.",
}


@cluster_check(
    codes=[CLIENT_PENDING, SERVING_PENDING, ABANDONED, NOT_ISSUED, REFUSED],
    area=Area.NODES,
    needs=[REQUESTS],
    part_is_enough=[NODES],
    platform_is_enough=[REQUESTS],
    options={"grace_seconds": Option(int, 300, "How long a request may wait for its certificate.")},
)
def pending_csrs(cluster: Cluster, run: Run) -> Events:
    """No kubelet's certificate signing request is waiting for approval or for its signer."""
    requests = cluster.objects(REQUESTS)
    yield Examined(len(requests))
    by_kubelet: dict[tuple[str, str], list[Request]] = defaultdict(list)
    for request in sorted(requests, key=lambda request: (request.created, request.name)):
        if request.purpose:
            by_kubelet[request.node or request.name, request.purpose].append(request)
    young: list[str] = []
    for history in by_kubelet.values():
        # A kubelet abandons a request and asks again, so those before an issued one no longer matter.
        last_issued = max((request.created for request in history if request.issued), default="")
        open_ones = [request for request in history if not request.issued and request.created >= last_issued]
        waiting = [request for request in open_ones if not request.refusal]
        unsigned = [request for request in waiting if request.approved]
        age = cluster.age(unsigned[0].approved if unsigned else waiting[0].created) if waiting else None
        if age is not None and age < run.options["grace_seconds"]:
            young += [request.name for request in waiting]
        elif unsigned:
            yield _not_issued(cluster, unsigned, age)
        elif waiting and _is_abandoned(cluster, waiting[-1]):
            yield _abandoned(cluster, waiting)
        elif waiting:
            yield _pending(cluster, waiting, age)
        elif open_ones and _still_matters(cluster, open_ones[-1]):
            yield _refused(cluster, open_ones[-1])
    if young:
        yield Note(f"Still within the grace period: {counted(len(young), 'request')}.")
    yield from undated(cluster, young)


def _is_abandoned(cluster: Cluster, newest: Request) -> bool:
    if not newest.node or (cluster.age(newest.created) or 0) < ABANDONED_SECONDS:
        return False
    nodes = cluster.optional(NODES) or []
    if node := next((node for node in nodes if name_of(node) == newest.node), None):
        return condition_is(node, "Ready")
    # Without a Node, a client request may be from a machine that still cannot join.
    return newest.purpose == SERVING and bool(nodes) and cluster.covers(NODES, "")


def _abandoned(cluster: Cluster, waiting: list[Request]) -> Finding:
    newest, names = waiting[-1], [request.name for request in reversed(waiting)]
    message = (
        f"The kubelet on {newest.node} last asked for a {newest.purpose} certificate "
        f"{duration(cluster.age(newest.created) or 0)} ago ({listed(names)}). One that waits keeps asking, "
        "so it has probably had one since, or the machine is gone."
    )
    fix = shell(
        delete(cluster.cli, "csr", *names[:50]),
        purpose="The cluster deletes such requests after a day. This does it now.",
    )
    return _finding(ABANDONED, WARN, waiting, message, fix)


def _still_matters(cluster: Cluster, refused: Request) -> bool:
    """A machine that is no Node was refused on purpose."""
    is_node = any(name_of(node) == refused.node for node in cluster.optional(NODES) or ())
    return is_node and (cluster.age(refused.created) or 0) < ABANDONED_SECONDS


def _refused(cluster: Cluster, request: Request) -> Finding:
    why = excerpt(dig(request.refusal, "message", "") or dig(request.refusal, "reason", "no reason is given"), 200)
    message = (
        f"The kubelet on {request.node} was refused its {request.purpose} certificate ({request.name}): "
        f"{sentence(why)} {_WITHOUT[request.purpose]}"
    )
    fix = shell(command(cluster.cli, "describe", "csr", request.name))
    fix += by_hand("Fix what the approver or the signer objects to. The kubelet then asks again.")
    return _finding(REFUSED, WARN, [request], message, fix)


def _not_issued(cluster: Cluster, unsigned: list[Request], age: float | None) -> Finding:
    when = f" {duration(age)} ago" if age else ""
    state = f"waits for its {unsigned[-1].purpose} certificate, which was approved{when} but which nothing signs"
    fix = by_hand("The controller manager needs --cluster-signing-cert-file and --cluster-signing-key-file to sign.")
    fix += revive(cluster, Part.CONTROLLER_MANAGER)
    finding = _waiting(cluster, NOT_ISSUED, unsigned, state, fix)
    return replace(finding, depends_on={Ref.part(Part.CONTROLLER_MANAGER)}, shared_fault="no signer")


def _pending(cluster: Cluster, waiting: list[Request], age: float | None) -> Finding:
    newest = waiting[-1]
    state = f"has been waiting{f' {duration(age)}' if age else ''} for approval of its {newest.purpose} certificate"
    approve = admin_command(cluster.cli, "certificate", "approve", newest.name)
    fix = risk("Approve it only if this machine is yours: the certificate lets it act as that node.") + shell(approve)
    fix += verify(shell(command(cluster.cli, "get", "csr", newest.name)))
    return _waiting(cluster, SERVING_PENDING if newest.purpose == SERVING else CLIENT_PENDING, waiting, state, fix)


def _waiting(cluster: Cluster, code: Code, waiting: list[Request], state: str, fix: Fix) -> Finding:
    newest, names = waiting[-1], [request.name for request in reversed(waiting)]
    where = f" on {newest.node}" if newest.node else ""
    message = f"The kubelet{where} {state} ({listed(names)}). {_WITHOUT[newest.purpose]}"
    nodes = [newest.node] if newest.node else []
    status = WARN if newest.purpose == SERVING and cluster.platform == KUBERNETES else FAIL
    finding = _finding(code, status, waiting, message, fix, nodes=nodes, requester=newest.requester)
    login = Ref.parts(Part.CERTIFICATES, nodes if newest.purpose == CLIENT else [])
    return replace(finding, patience=FOREVER, affects=login, depends_on=Ref.nodes(nodes))


def _finding(code: Code, status: Status, requests: list[Request], message: str, fix: Fix, **details: object) -> Finding:
    newest = requests[-1]
    subject = Ref.node(newest.node) if newest.node else Ref(REQUESTS.kind, name=newest.name)
    details["requests"] = [request.name for request in reversed(requests)]
    return Finding(code, status=status, subject=subject, message=message, fix=fix, details=details)
