"""SecurityContextConstraints that take the platform's pods. That shows only when an update replaces them."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from ...api import FAIL, OPENSHIFT4, PRE, SCCS, WARN, Advice, Area, Cluster, Code, Effect, Events, Examined, Finding
from ...api import Fix, Json, NotCarried, Pod, Ref, Run, by_hand, cluster_check, command, dig, excerpt, listed, name_of
from ...api import risk, sentence, shell, verify, way_back
from ...common.openshift.fixes import patch_command
from . import model
from .model import ADMITTED_PODS, ANY, NON_ROOT, RANGE, Admitted, open_to_all, rank

ANYUID_PRIORITY = 10
# The release's SCCs, each with its runAsUser strategy. A copy of one keeps its annotations, so only the name tells.
_DEFAULTS = {
    **dict.fromkeys(("anyuid", "hostmount-anyuid", "hostmount-anyuid-v2", "privileged", "node-exporter"), ANY),
    **dict.fromkeys(("hostaccess", "hostnetwork", "hostnetwork-v2", "nested-container"), RANGE),
    **dict.fromkeys(("restricted", "restricted-v2", "restricted-v3"), RANGE),
    **dict.fromkeys(("nonroot", "nonroot-v2"), NON_ROOT),
}
_OF_COMPONENTS = ("machine-api-termination-handler", "insights-runtime-extractor-scc")
_CANNOT_RUN = ("CreateContainerConfigError", "CreateContainerError", "CrashLoopBackOff", "RunContainerError")

TAKEN = Code(
    "taken",
    "An SCC from outside the release has admitted the platform's pods, which may not run under it.",
    effects=[Effect.CANNOT_START],
    severity=[FAIL, WARN],
    fix="Remove that SCC's priority, and then delete the pods so that they are admitted again.",
)
WILL_TAKE = Code(
    "will_take",
    "An SCC from outside the release outranks the one that the platform's pods need, and will admit those that an"
    " update replaces.",
    severity=[WARN],
    fix="Remove its priority, and have its own pods ask for it by the annotation openshift.io/required-scc.",
)
DEFAULT_EDITED = Code(
    "default_edited",
    "One of the release's SCCs was changed, so the platform's new pods may get the wrong one.",
    severity=[WARN],
    fix="Give the workloads that need the change an SCC of their own, and then undo the change.",
)


@cluster_check(
    codes=[TAKEN, WILL_TAKE, DEFAULT_EDITED],
    area=Area.CONTROL_PLANE,
    platforms=(OPENSHIFT4,),
    needs=[SCCS],
    part_is_enough=[ADMITTED_PODS],
)
def scc_admission(cluster: Cluster, run: Run) -> Events:
    """The default SCCs are unedited, and no other takes the platform's pods. Role bindings are not read."""
    pods = [one for one in cluster.optional(ADMITTED_PODS) or [] if one and not one.pod.finished and not one.pinned]
    sccs = {name_of(scc): scc for scc in cluster.optional(SCCS) or []}
    yield Examined(len(sccs))
    taken: dict[str, list[Admitted]] = defaultdict(list)
    for one in pods:
        if _is_foreign(one.scc) and not model.is_meant_for(sccs.get(one.scc, {}), one):
            taken[one.scc].append(one)
    for name, victims in sorted(taken.items()):
        yield _taken(name, sccs.get(name), [one.pod for one in victims])
    for name in sorted(sccs.keys() & _DEFAULTS):
        yield from _edits(name, sccs[name])
    if run.phase == PRE:
        yield from _forecast(sccs, pods, reported=set(taken))
    if not sccs and cluster.covers(SCCS, ""):
        raise NotCarried("No SCC was found, though every OpenShift 4 cluster has some.")


def _is_foreign(name: str) -> bool:
    return name not in (*_DEFAULTS, *_OF_COMPONENTS)


def _taken(name: str, scc: Json | None, pods: list[Pod]) -> Finding:
    # One that leaves a pod as it is explains no crash, only a want of the user ID that another would have given.
    imposes = scc is None or model.user_strategy(scc) != ANY or scc.get("readOnlyRootFilesystem")
    broken = [pod for pod in pods if (why := _why_down(pod)) and (imposes or "runAsNonRoot" in why)]
    pod = (broken or pods)[0]
    why = sentence(_why_down(pod))
    message = f"The SCC {excerpt(name)} is not the platform's, but has admitted pods of {_workloads(broken or pods)}. "
    message += f"{pod.name} cannot run under it: {why}" if broken else "Those of a new release may not run."
    fix = _demote(name, scc) if scc else shell("oc get scc", purpose="See whether it still exists:")
    deletes = (command("oc", "delete", "pod", "-n", one.namespace, one.name, "--timeout=5m") for one in broken[:10])
    fix += shell(*deletes, purpose="Then have the pods that are down admitted again.")
    scc_of_each = "custom-columns=:metadata.name,:metadata.annotations.openshift\\.io/scc"
    fix += verify(
        shell(
            command("oc", "get", "pods", "-n", pod.namespace, "-o", scc_of_each), purpose="New pods have another SCC."
        )
    )
    finding = _warning(TAKEN, name, message, fix, pods=[f"{one.namespace}/{one.name}" for one in pods], count=len(pods))
    affects = {ref for pod in broken for ref in (pod.ref, pod.workload)}
    return replace(finding, status=FAIL, affects=affects) if broken else finding


def _why_down(pod: Pod) -> str:
    for container in pod.containers:
        if dig(container.state, "waiting.reason") in _CANNOT_RUN:
            return excerpt(dig(container.state, "waiting.message", "") or dig(container.state, "waiting.reason"), 200)
        if dig(container.state, "terminated.exitCode") and container.restarts:
            return f"its container {container.name} keeps exiting."
    return ""


def _forecast(sccs: dict[str, Json], pods: list[Admitted], reported: set[str]) -> Events:
    foreign = sorted((scc for name, scc in sccs.items() if _is_foreign(name)), key=rank)
    harmed: dict[str, list[tuple[str, Admitted]]] = defaultdict(list)
    for one in (one for one in pods if one.scc in sccs and not _is_foreign(one.scc)):
        winner = next((scc for scc in foreign if _wins(scc, one, sccs[one.scc])), None)
        if winner and (effect := model.harm(winner, one, sccs[one.scc])):
            harmed[name_of(winner)].append((effect, one))
    for scc in (scc for scc in foreign if name_of(scc) not in reported):
        name, priority = name_of(scc), dig(scc, "priority", 0)
        if name in harmed:
            yield _will_take(scc, harmed[name])
        elif priority > 0 and (groups := open_to_all(scc)):
            message = f"The SCC {name} has the priority {priority} and is open to {listed(groups)}, so it is tried "
            message += "early for every pod that an update replaces and that does not name its own."
            yield _warning(WILL_TAKE, name, message, _demote(name, scc))
        elif priority >= ANYUID_PRIORITY:
            yield Advice(f"The SCC {name} has the priority {priority}. No platform pod was seen that it would harm.")


def _wins(scc: Json, one: Admitted, present: Json) -> bool:
    # If it was there, as it is, when the pod was admitted, then it has already lost.
    has_lost = dig(scc, "metadata.generation") == 1 and dig(scc, "metadata.creationTimestamp", "") < one.pod.created
    return rank(scc) < rank(present) and not has_lost and model.may_use(scc, one) and model.admits(scc, one, present)


def _will_take(scc: Json, harmed: list[tuple[str, Admitted]]) -> Finding:
    name, pods = name_of(scc), [one.pod for _effect, one in harmed]
    message = (
        f"The SCC {name} is tried before {listed(one.scc for _effect, one in harmed)}, so it will admit the next "
        f"pods of {_workloads(pods)}. It {listed(effect for effect, _one in harmed)}, so they may not start."
    )
    return _warning(WILL_TAKE, name, message, _demote(name, scc), workloads=sorted({str(pod.workload) for pod in pods}))


def _edits(name: str, scc: Json) -> Events:
    expected = {
        "priority": ANYUID_PRIORITY if name == "anyuid" else 0,
        "runAsUser.type": _DEFAULTS[name],
        "allowPrivilegedContainer": name in ("privileged", "node-exporter"),
        "readOnlyRootFilesystem": False,
    }
    actual = {field: dig(scc, field, 0 if field == "priority" else value) for field, value in expected.items()}
    edits = [f"{f} is {excerpt(str(actual[f]), 40)}, not {expected[f]}" for f in expected if actual[f] != expected[f]]
    # Up to 4.10, restricted was everyone's.
    if not name.startswith("restricted") and (groups := open_to_all(scc)):
        edits.append(f"it is open to {listed(groups)}")
    if edits:
        message = f"The default SCC {name} was changed: {listed(edits, 5)}. The platform's new pods may get the wrong "
        message += "SCC and not start, or the update may undo the change for the workloads that count on it."
        undo: Json = {"runAsUser": {"type": _DEFAULTS[name]}} if actual["runAsUser.type"] != _DEFAULTS[name] else {}
        undo |= {field: value for field, value in expected.items() if actual[field] != value and "." not in field}
        undo |= {} if name.startswith("restricted") else _closed(scc)
        fix = risk("The next pods of workloads that count on the change may be refused.")
        fix += by_hand("First give those workloads an SCC of their own.") + _patch(name, scc, undo)
        yield _warning(DEFAULT_EDITED, name, message, fix)


def _demote(name: str, scc: Json) -> Fix:
    changes = _closed(scc)
    if dig(scc, "priority", 0) > 0:
        changes["priority"] = None
    if not changes:
        return by_hand(
            f"With its vendor, let the SCC {name} run any user on a writable root file system "
            "(runAsUser.type RunAsAny, "
            "readOnlyRootFilesystem false), or remove it for the time of the update."
        )
    fix = risk(f"The next pods that are meant to run under {name} may get another SCC, or none.")
    fix += by_hand(
        "First bind it to their service accounts, and have them ask for it by the annotation openshift.io/required-scc."
    )
    return fix + _patch(name, scc, changes)


def _closed(scc: Json) -> Json:
    """The change that takes the groups of everyone out, if it has any."""
    everyone = open_to_all(scc)
    return {"groups": [group for group in dig(scc, "groups", []) if group not in everyone]} if everyone else {}


def _patch(name: str, scc: Json, changes: Json) -> Fix:
    before = {field: scc.get(field) for field in changes}
    return shell(patch_command(changes, "scc", name)) + way_back(shell(patch_command(before, "scc", name)))


def _workloads(pods: list[Pod]) -> str:
    return listed(sorted(f"{pod.namespace}/{pod.workload.name}" for pod in pods))


def _warning(code: Code, name: str, message: str, fix: Fix, **details: object) -> Finding:
    return Finding(code, status=WARN, subject=Ref(SCCS.kind, name=name), message=message, fix=fix, details=details)
