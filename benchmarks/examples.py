"""An input for every check and every way in which it can end, taken from the unit tests, and that input multiplied."""

from __future__ import annotations

import contextlib
import copy
import io
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import pytest

from plugins.module_utils._checks.declaration import ClusterCheck, HostCheck, Observed
from plugins.module_utils._checks.registry import BY_ID
from plugins.module_utils._evidence.host import Host
from plugins.module_utils._evidence.identity import identify
from plugins.module_utils._evidence.needs import Kind
from plugins.module_utils._evidence.snapshot import Snapshot
from plugins.module_utils._formats.objects import dig, labels_of, name_of
from plugins.module_utils._model.plan import POST, PRE, Run
from plugins.module_utils._run import host as host_run
from plugins.module_utils._run import judge
from plugins.module_utils._run.runner import Outcome, evaluate
from plugins.module_utils._run.selection import options_for
from tests.unit import harness
from tests.unit.module_utils._checks.kubeadm_builders import mirror_pod
from tests.unit.module_utils._checks.workload_builders import NEW, node, workload
from tests.unit.staged_host import KUBEADM_MASTER, StagedHost

TESTS = Path(__file__).parent.parent / "tests/unit/module_utils/_checks"
_OF_BASELINES = TESTS.parents[1] / "plugin_utils/_report/test_differences.py"
# Their values tie a pod to its workload, and a revision to its release.
_NAMING_KEYS = {"name", "uid", "app", "k8s-app", "app.kubernetes.io/name"}
_SELECTORS = {
    "MachineConfigPool": ("spec.nodeSelector", "spec.machineConfigSelector"),
    "PodDisruptionBudget": ("spec.selector",),
}
# OpenShift has one image configuration, named cluster, which is judged against all the mirrors.
_SINGLETONS = {"Image"}
# They only collect for the target's programs, and no unit test runs them.
_REHEARSALS = ("rehearsal", "host_rehearsal")
# Tests of size bring large inputs of their own.
_MOST_OBJECTS, _MOST_LINES, _MOST_BYTES = 40, 500, 20_000


@dataclass(frozen=True)
class Example:
    check: str
    # The codes that it reports, or "healthy".
    ending: str
    # What is multiplied.
    unit: str
    # Given a number of copies, prepares the input and returns the work to be measured.
    sized: Callable[[int], Callable[[], Outcome]]


def record_examples() -> list[Example]:
    """Runs the checks' tests, and keeps the first input for each code, and the first healthy one."""
    examples: list[Example] = []
    seen: set[tuple[str, str, str]] = set()

    def keep(outcome: Outcome, unit: str, sized: Callable[[int], Callable[[], Outcome]]) -> None:
        codes = sorted({finding.code.name for finding in outcome.findings}) or ["healthy"]
        keys = {(outcome.check.id, unit, code) for code in codes}
        if (outcome.examined or outcome.check.id in _REHEARSALS) and not keys <= seen:
            seen.update(keys)
            examples.append(Example(outcome.check.id, "+".join(codes), unit, sized))

    def judge_cluster(check: ClusterCheck, snapshot: Snapshot, identity: Any, run: Run) -> Outcome:
        source = snapshot.source
        if check.layout and source.layout == check.layout:
            return judge_bundle(check, source, run)
        outcome = judge.judge(check, snapshot, identity, run)
        if isinstance(source, harness.MemorySource) and 0 < len(source._objects) <= _MOST_OBJECTS:
            keep(outcome, "objects", partial(_more_objects, check, copy.deepcopy(source), run))
        return outcome

    def judge_bundle(check: ClusterCheck, source: Any, run: Run) -> Outcome:
        bundle = _Bundle(source)
        outcome = _longer_logs(check, bundle, run, 1)()
        if sum(map(len, bundle.logs.values())) <= _MOST_LINES:
            keep(outcome, "lines", partial(_longer_logs, check, bundle, run))
        return outcome

    def judge_host(self: Any, host: Host, asked: Any, check: HostCheck, run: Run) -> Any:
        with contextlib.suppress(Exception):
            outcome = evaluate(check, lambda: original(self, host, asked, check, run), host.name)
            if sum(map(len, host.answer.data.values())) <= _MOST_BYTES:
                keep(outcome, "lines", partial(_more_lines, check, host, run))
            if check.compare and outcome.observation is not None:
                keep(outcome, "hosts", partial(_more_hosts, check, outcome.observation, run))
        return original(self, host, asked, check, run)

    original = host_run._HostPass._judge
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()):
        patch.setattr(harness, "judge", judge_cluster)
        patch.setattr(host_run._HostPass, "_judge", judge_host)
        pytest.main([str(TESTS), str(_OF_BASELINES), "-q", "-p", "no:cacheprovider", "-k", "not bash and not busybox"])
        _collect_for_rehearsal()
    return [*examples, *_upgrades()]


def _collect_for_rehearsal() -> None:
    objects = [node("cp1"), mirror_pod("--v=2", on="cp1")]
    harness.run_check(BY_ID["rehearsal"], objects, PRE, "1.34", enabled=frozenset({"target_programs"}))
    with tempfile.TemporaryDirectory() as folder:
        StagedHost(Path(folder), KUBEADM_MASTER).check("host_rehearsal", target_version="1.34", target_programs=folder)


def _upgrades() -> Iterator[Example]:
    """For the checks that say something only with a baseline."""

    def cluster(is_sound: bool) -> list[Any]:
        web = workload("Deployment", "web", "shop", NEW, {"replicas": 2}, {"readyReplicas": 2 if is_sound else 0})
        return [node("cp1", is_sound), web, mirror_pod("--oidc-client-id=a" if is_sound else "--v=2", on="cp1")]

    for name in ("manifest_changes", "regressions"):
        for ending, after in (("healthy", cluster(True)), ("all lost", cluster(False))):
            yield Example(name, ending, "objects", partial(_more_before_and_after, BY_ID[name], cluster(True), after))


def _more_before_and_after(check: Any, before: list[Any], after: list[Any], copies: int) -> Callable[[], Outcome]:
    def on(objects: list[Any], **intent: Any) -> Callable[[], Outcome]:
        run = Run(options=options_for(check, None), **intent)
        return _more_objects(check, harness.MemorySource(objects), run, copies)

    recorded = on(before, phase=PRE)().observation
    post_check = on(after, phase=POST, before=recorded)
    if not check.compare:
        return post_check
    return lambda: evaluate(
        check, partial(check.compare, Observed(POST, None, {}, post_check().observation, recorded, {}))
    )


def _more_objects(check: ClusterCheck, source: Any, run: Run, copies: int) -> Callable[[], Outcome]:
    """The copies stay in their namespaces, and each refers only to its own objects."""
    items, larger = source._objects, copy.copy(source)
    names = {name_of(item) for item in items if item["kind"] != "Namespace"} - {""}
    larger._objects = [_confined(copy.deepcopy(item), 0) for item in items]
    many = [item for item in items if item["kind"] not in _SINGLETONS]
    larger._objects += [_confined(_renamed(item, f"c{n}-", names), n) for n in range(1, copies) for item in many]
    _index_pods_by_node(larger)
    snapshot = Snapshot(larger, None, check.declared)
    return partial(judge.judge, check, snapshot, identify(snapshot), run)


def _index_pods_by_node(source: Any) -> None:
    """As the API server does. Otherwise its search for each master's pods would count as the check's work."""
    whole, on_node = copy.copy(source), defaultdict(list)
    for item in source._objects:
        on_node[f"spec.nodeName={dig(item, 'spec.nodeName', '')}"].append(item)

    def objects(kind: Kind[Any]) -> list[Any]:
        part = copy.copy(whole)
        part._objects = on_node.get(kind.field_selector, whole._objects)
        return part.objects(kind)

    source.objects = objects


def _confined(item: Any, number: int) -> Any:
    """Its selectors take only its own copy's objects. If each took all, the right answer itself would be quadratic."""
    own = {"copy": str(number)}
    item["metadata"] = {**dig(item, "metadata", {}), "labels": {**labels_of(item), **own}}
    for path in _SELECTORS.get(item["kind"], ()):
        selector = dig(item, path)
        # Only a budget's empty selector takes everything.
        if selector or (selector == {} and item["kind"] == "PodDisruptionBudget"):
            selector["matchLabels"] = {**dig(selector, "matchLabels", {}), **own}
    if item["kind"] == "DaemonSet" and (spec := dig(item, "spec.template.spec", {})):
        spec["nodeSelector"] = {**dig(spec, "nodeSelector", {}), **own}
    return item


def _renamed(value: Any, prefix: str, names: Set[str], key: str = "", is_part: bool = False) -> Any:
    if isinstance(value, dict):
        return {name: _renamed(inner, prefix, names, name, is_part) for name, inner in value.items()}
    if isinstance(value, list):
        # A container or a port has a name too, but is no object.
        return [_renamed(inner, prefix, names, key, key != "ownerReferences") for inner in value]
    is_name = (
        isinstance(value, str) and key != "namespace" and (value in names or (key in _NAMING_KEYS and not is_part))
    )
    return prefix + value if is_name else value


class _Bundle:
    """A source of files, whose logs are repeated."""

    def __init__(self, source: Any) -> None:
        self._source, self.copies = source, 1
        self.logs: dict[str, list[str]] = {}
        # The test's files may be gone by the time that they are measured.
        self.paths, self.text = cache(source.paths), cache(source.text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._source, name)

    def lines(self, path: str) -> Iterator[str]:
        if path not in self.logs:
            self.logs[path] = list(self._source.lines(path))
        return iter(self.logs[path] * self.copies)


def _longer_logs(check: ClusterCheck, bundle: Any, run: Run, copies: int) -> Callable[[], Outcome]:
    bundle.copies = copies
    snapshot = Snapshot(bundle, None, check.declared)
    return partial(judge.judge, check, snapshot, identify(snapshot), run)


def _more_lines(check: HostCheck, host: Host, run: Run, copies: int) -> Callable[[], Outcome]:
    data = {key: content * copies for key, content in host.answer.data.items()}
    larger = replace(host, answer=replace(host.answer, data=data))
    return partial(evaluate, check, lambda: check.function(larger, run), host.name)


def _more_hosts(check: HostCheck, observation: Any, run: Run, copies: int) -> Callable[[], Outcome]:
    hosts = {f"host{n}": observation for n in range(copies)}
    observed = Observed(run.phase, run.target, hosts, None, None, {})
    assert check.compare
    return partial(evaluate, check, partial(check.compare, observed))
