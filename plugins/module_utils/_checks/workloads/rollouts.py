"""Name the reason why a workload's pods are not those of its template."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..._formats.images import DIFFERENT, REWRITTEN, parse_image
from ..api import FAIL, FOREVER, OPENSHIFT4, WARN, Cluster, Code, Finding, Fix, Json, Pod, Ref, Run, Status, as_choice
from ..api import by_hand, command, counted, dig, eventually, is_platform_namespace, listed, shell, verify
from ..common.explanation.explainer import Explainer
from ..common.explanation.fixes import refusal_fix
from ..common.explanation.needs import provided
from ..common.logs.quote import Quote
from ..common.pods import faults
from ..common.pods.components import CONTROLLER_MANAGER, platform_of, revive
from ..common.pods.faults import RETRY_PATIENCE, by_code, makes_way, needs_of, pods_details
from ..common.pods.repairs import await_rollout, delete, on_object
from ..common.pods.workloads import Mismatch, Workload, image_mismatch
from .rollout_codes import IMAGE_REWRITTEN, IN_PROGRESS, NOT_OBSERVED, NOT_REPLACED, ON_DELETE, PODS_MISSING, STUCK

# A working controller reacts within a second; a new leader takes about fifteen.
CONTROLLER_PATIENCE = 30
MOST_PODS_NAMED = 50
# The faults that another template may end.
_OF_TEMPLATE = (faults.IMAGE_PULL, faults.CANNOT_START, faults.CRASH_LOOP)


@dataclass
class Rollout:
    """A workload's pods, sorted, and the findings that any kind of workload can have."""

    cluster: Cluster
    workload: Workload
    status: Status
    explainer: Explainer
    current: list[Pod] = field(default_factory=list)
    old: list[Pod] = field(default_factory=list)
    terminating: list[Pod] = field(default_factory=list)
    mismatches: dict[str, Mismatch] = field(default_factory=dict)

    def sort(self, pods: Sequence[Pod], mirrors: Mapping[str, str], outdated: Callable[[list[Pod]], set[str]]) -> None:
        """`outdated` names, among pods whose images do not tell, those of an earlier revision."""
        template = self.workload.images()
        self.mismatches = {pod.name: found for pod in pods if (found := image_mismatch(pod, template, mirrors))}
        old = {pod.name for pod in self.differing(pods)}
        old |= outdated([pod for pod in pods if not pod.deleted and pod.name not in old])
        for pod in pods:
            (self.terminating if pod.deleted else self.old if pod.name in old else self.current).append(pod)

    def differing(self, pods: Sequence[Pod], verdict: str = DIFFERENT) -> list[Pod]:
        """The pods whose images differ from the template's in that way."""
        return [pod for pod in pods if pod.name in self.mismatches and self.mismatches[pod.name].verdict == verdict]

    def shell(self, verb: str, *arguments: str) -> Fix:
        """A command on the workload."""
        return shell(on_object(self.cluster.cli, verb, self.workload.subject, *arguments))

    def follow(self) -> Fix:
        """Waits for the rollout, or shows the pods where no controller replaces them."""
        if self.workload.on_delete:
            return shell(command(self.cluster.cli, "get", "pods", "-n", self.workload.namespace, "-o", "wide"))
        return await_rollout(self.cluster.cli, self.workload.subject)

    def about(self, code: Code, message: str, fix: Fix, details: Json) -> Finding:
        subject = self.workload.subject
        return Finding(code, status=self.status, subject=subject, message=message, fix=fix, details=details)

    def finding(self, code: Code, message: str, fix: Fix, pods: Sequence[Pod] = (), patience: float = 0) -> Finding:
        """One that is about these pods."""
        mismatch = self._difference(pods)
        details = {**pods_details(pods), **(mismatch.details if mismatch else {})} if pods else {}
        finding, refs = self.about(code, message.strip(), fix, details), {pod.ref for pod in pods}
        return replace(finding, patience=patience, affects=refs, depends_on=refs | needs_of(pods))

    def progress(self, pods_seen: bool = True) -> Json:
        workload = self.workload
        counter = "updatedNumberScheduled" if workload.kind == "DaemonSet" else "updatedReplicas"
        # The counter can be green over old images, and the pods cannot show a Deployment's revision.
        updated = min(workload.counter(counter), workload.desired, len(self.current) if pods_seen else workload.desired)
        return {
            "subject": str(workload.subject),
            "desired": workload.desired,
            "updated": updated,
            "ready": workload.ready,
        }

    def old_pods_sentence(self, pods: Sequence[Pod]) -> str:
        if not pods:
            return ""
        start = f"{len(pods)} of {len(self.current) + len(self.old)} pods still run{'s' if len(pods) == 1 else ''}"
        mismatch = self._difference(pods)
        return f"{start} {mismatch.words}." if mismatch else f"{start} an earlier revision of the template."

    def not_observed(self) -> Finding:
        generation = dig(self.workload.item, "metadata.generation", 0)
        seen = self.workload.counter("observedGeneration")
        message = (
            f"{self.old_pods_sentence(self.old)} The controller has not seen the change (generation {generation}, "
            f"observed {seen}), so the status is out of date and the controller manager is probably down. "
            "Do not delete pods: nothing would replace them."
        )
        fix = revive(self.cluster, CONTROLLER_MANAGER)
        finding = self.finding(NOT_OBSERVED, message, fix, self.old, CONTROLLER_PATIENCE)
        return replace(finding, depends_on={Ref.part(CONTROLLER_MANAGER)})

    def on_delete(self, pods: Sequence[Pod]) -> Finding:
        message = f"{self.old_pods_sentence(pods)} The update strategy is OnDelete, so waiting will not help."
        fix = self._delete(pods)
        if len(pods) > MOST_PODS_NAMED:
            patch = json.dumps({"spec": {"updateStrategy": {"type": "RollingUpdate"}}})
            fix = by_hand("Too many to delete by hand: have the controller replace them in turn.")
            fix += self.shell("patch", "-p", patch)
        return self.finding(ON_DELETE, message, fix, pods)

    def not_replaced(self, pods: Sequence[Pod], why: str = "") -> Finding:
        message = (
            f"{self.old_pods_sentence(pods)} The controller counts the rollout as finished{why}, "
            "so waiting will not help."
        )
        return self.finding(NOT_REPLACED, message, self._delete(pods), pods)

    def in_progress(self, pods: Sequence[Pod]) -> Finding:
        ready = sum(pod.ready for pod in self.current)
        message = (
            f"{self.old_pods_sentence(self.old)} The rollout is under way, with {counted(ready, 'new pod')} ready."
        )
        if gates := listed(gate for pod in self.current for gate in pod.gates):
            message += f" A new pod waits for the scheduling gate {gates}."
        if waiting := next((pod for pod in self.current if self._waits_for_place(pod)), None):
            message += f" Pod {waiting.name} waits for the place of an old pod that is stopping."
        fix = by_hand("Give it time, or set wait_timeout.") + self.follow()
        finding = self.finding(IN_PROGRESS, message, fix, pods, FOREVER)
        # It waits for the pods that are coming or going, and not for the old ones whose turn has not come.
        return replace(finding, depends_on=needs_of([pod for pod in pods if pod.deleted or not pod.ready] or pods))

    def coming_back(self, run: Run) -> Finding | None:
        """The platform's pods that are starting, as after a reboot. The baseline would count them as lost at once."""
        if not run.started_from or run.diagnosing or not is_platform_namespace(self.workload.namespace):
            return None
        unready = [pod for pod in self.current if not pod.ready and pod.node and not self.explainer.fault(pod)]
        if not unready:
            return None
        message = f"{len(unready)} of its {counted(len(self.current), 'pod')} went unready a short while ago."
        fix = by_hand("After a reboot that is usual. Give it time, or set wait_timeout.") + self.shell("get")
        return self.finding(IN_PROGRESS, message, fix, unready, FOREVER)

    def stuck(self, terminating: Sequence[Pod] = ()) -> Finding | None:
        """The first fault of the new pods, or of terminating ones that are in their way."""
        pods = (pod for pod in (*self.current, *terminating) if not self._waits_for_place(pod))
        groups = by_code(self._blocking_fault(pod) for pod in pods)
        if not groups:
            return None
        first, count = groups[0][0], len(groups[0])
        others = f" So it is with {counted(count - 1, 'more pod')}." if count > 1 else ""
        message = f"The rollout cannot finish. {first.description}{others} {self.old_pods_sentence(self.old)}"
        code, patience = STUCK[first.code]
        explanation = self.explainer.explain(first)
        quote, fix = explanation.quote, explanation.fix
        if first.code in _OF_TEMPLATE:
            fix += self._after_new_template([fault.pod for fault in groups[0]])
        finding = self.finding(code, quote.added_to(message.strip()), fix, [fault.pod for fault in groups[0]], patience)
        return replace(finding, details={**finding.details, **explanation.details})

    def stuck_on_old(self) -> Finding | None:
        """A StatefulSet waits for each pod to be ready, even for one whose template has since been corrected."""
        is_ordered = dig(self.workload.item, "spec.podManagementPolicy", "OrderedReady") == "OrderedReady"
        groups = by_code(map(self.explainer.fault, self.old)) if self.workload.kind == "StatefulSet" else []
        if not (is_ordered and groups and groups[0][0].code in _OF_TEMPLATE):
            return None
        first, pods = groups[0][0], [fault.pod for fault in groups[0]]
        message = (
            f"The rollout cannot finish. {first.description} It is of an earlier template, and a StatefulSet replaces "
            "no pod while one is not ready."
        )
        code, patience = STUCK[first.code]
        fix = shell(self._deletion(pods), purpose="Its claims stay, and its successor gets the present template.")
        return self.finding(code, message, fix + verify(self.follow()), pods, patience)

    def refused(self, nodes: Sequence[str] = ()) -> Finding | None:
        """A rollout whose pods the API server refuses is not under way. `nodes` are those that lack one."""
        pods = [*self.current, *self.old, *self.terminating]
        refusal = self.explainer.refusal(self.workload, pods)
        if refusal is None:
            return None
        bare = f"It has no pod on {listed(nodes)}." if nodes else ""
        message = " ".join(filter(None, (refusal.description, bare, self.old_pods_sentence(self.old))))
        finding = self._short(refusal.quote.added_to(message), refusal.fix, refusal.details, nodes)
        # A webhook may be restarting, and a pod that is stopping still counts against a quota.
        may_clear = self.terminating or not refusal.quote.is_cause or "webhook" in refusal.quote.names
        patience = FOREVER if may_clear else RETRY_PATIENCE
        needs = {Ref.next_pods(self.workload.subject), *Ref.nodes(nodes), *refusal.needs}
        return replace(finding, patience=patience, depends_on=needs)

    def pods_missing(self, message: str, count: int, nodes: Sequence[str] = ()) -> Finding:
        fix = refusal_fix(self.cluster, self.workload.subject, Quote())
        finding = self.refused(nodes) or self._short(message, fix, {}, nodes)
        return replace(finding, details={**finding.details, "count": count})

    def _short(self, message: str, fix: Fix, details: Json, nodes: Sequence[str]) -> Finding:
        finding = self.about(PODS_MISSING, message, fix, {**details, "nodes": list(nodes)})
        affects = {Ref("Namespace", name=self.workload.namespace)} if self.status == FAIL else set()
        affects.update(provided(self.workload.template_pod, nodes))
        return replace(finding, patience=FOREVER, affects=affects, depends_on=Ref.nodes(nodes))

    def rewritten(self) -> Finding | None:
        pods = self.differing(self.current, REWRITTEN)
        if not pods:
            return None
        mismatch = self.mismatches[pods[0].name]
        message = (
            f"{counted(len(pods), 'pod')} of the current revision ({listed(pod.name for pod in pods)}) "
            f"run{'s' if len(pods) == 1 else ''} {mismatch.words}. An admission webhook probably rewrote the reference."
        )
        wanted, actual = parse_image(mismatch.wanted), parse_image(mismatch.actual)
        advice = "Confirm in the registry that the tag still points at that digest."
        if wanted and actual and actual.tag:
            mirrors = json.dumps({wanted.folder: actual.folder})
            advice = f"If that is your mirror, set the option image_mirrors to {mirrors}."
        details = {**pods_details(pods), **mismatch.details}
        return replace(self.about(IMAGE_REWRITTEN, message, by_hand(advice), details), status=WARN)

    def _blocking_fault(self, pod: Pod) -> faults.Fault | None:
        # The scheduler has given its answer, so there is no more to wait for than a retry.
        return self.explainer.fault(pod, 0 if pod.unschedulable and not pod.deleted else faults.GRACE_SECONDS)

    def _waits_for_place(self, pod: Pod) -> bool:
        return bool(pod.unschedulable) and any(makes_way(self.cluster, old, pod) for old in self.terminating)

    def _after_new_template(self, broken: Sequence[Pod]) -> Fix:
        undo = self.shell("rollout undo") if self._can_go_back() else Fix()
        fix = as_choice("Or go back:", undo) if undo else Fix()
        if self.workload.kind == "StatefulSet":
            words = "A StatefulSet does not replace a pod that is not ready. After any change to the template, run:"
            fix += as_choice(words, shell(self._deletion(broken)))
        return fix

    def _deletion(self, pods: Sequence[Pod]) -> str:
        return delete(self.cluster.cli, "pod", "-n", self.workload.namespace, *sorted(pod.name for pod in pods))

    def _can_go_back(self) -> bool:
        """OpenShift 4's operators would put their own template back."""
        operated = platform_of(self.cluster) == OPENSHIFT4 and is_platform_namespace(self.workload.namespace)
        return bool(self.old) and not self.workload.on_delete and not operated

    def _difference(self, pods: Sequence[Pod]) -> Mismatch | None:
        return next((self.mismatches[pod.name] for pod in self.differing(pods)), None)

    def _delete(self, pods: Sequence[Pod]) -> Fix:
        """The pods may hold a quorum, or be all that serves. So each goes only once the last has been made up for."""
        if len(pods) == 1 or not self.workload.ready:
            return shell(self._deletion(pods))
        cli, namespace = self.cluster.cli, self.workload.namespace
        field = "numberReady" if self.workload.kind == "DaemonSet" else "readyReplicas"
        ready = on_object(cli, "get", self.workload.subject, "-o", f"jsonpath={{.status.{field}}}")
        is_back = eventually(f'[ "$({ready})" -ge {self.workload.ready} ]')
        names = command(*(pod.name for pod in sorted(pods, key=lambda pod: (pod.ready, pod.name))))
        one = f'{command(cli, "delete", "pod", "-n", namespace)} "$pod" --timeout=5m && sleep 10 && {is_back}'
        purpose = "This replaces them one at a time, and stops if a new pod does not become ready."
        return shell(f"for pod in {names}; do {one} || break; done", purpose=purpose)
