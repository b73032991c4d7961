"""The files in a host's folder of static pods, which tell their story also when the API server is down."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...api import FAIL, KUBERNETES, POST, WARN, Area, Cluster, ClusterObserver, Code, Effect, Events, Examined, Finding
from ...api import Fix, Host, Moment, NotApplicable, Observe, Observed, Place, Run, Unreadable, Withdraw, by_hand
from ...api import command, dig, excerpt, finding_id, host_check, listed, name_of, namespace_of, shell
from ...common.settings.configuration import Configuration
from ...common.settings.manifest_files import MANIFESTS_PROBE, manifest_files
from ...common.settings.manifests import MIRROR_PODS, PARTS, mirror_pods, parse_static_pod, parts_on
from ...common.settings.refusals import (
    REFUSED_GATE,
    REMOVED_CONFIG,
    REMOVED_FLAG,
    REMOVED_PLUGIN,
    Refusal,
    build_on,
    refusals,
)
from ...common.settings.values import records
from ...common.target.forecasts import minor_ahead_of
from ...common.target.versions import assumption, severity
from ..manifest_changes import IGNORE, LOST, PROXY_GAINED, changes
from .config_files import config_files_probe, refused_files

DUPLICATE = Code(
    "duplicate",
    "Two files, such as a manifest and its backup, describe one static pod, so the kubelet may run the old one.",
    [Effect.CANNOT_START],
    severity=[FAIL, WARN],
    fix="Move the copy out of the folder of manifests, and restart the kubelet.",
)
UNPARSABLE = Code(
    "unparsable",
    "A file among the manifests is not a pod, so the kubelet starts nothing from it.",
    [Effect.CANNOT_START],
    severity=[FAIL, WARN],
    fix="Correct or restore the file. If it is no manifest, move it out of the folder.",
)

_CODES = [DUPLICATE, UNPARSABLE, REMOVED_FLAG, REFUSED_GATE, REMOVED_PLUGIN, REMOVED_CONFIG, LOST, PROXY_GAINED]


def _api_shows_manifests(cluster: Cluster, run: Run) -> bool:
    if run.left_out & {"component_flags", "manifest_changes"}:
        return False
    try:
        return cluster.platform == KUBERNETES and any(pod.flags for pod in mirror_pods(cluster))
    except Unreadable:
        return False


def _unless_the_api_shows_it(observed: Observed) -> Events:
    """The cluster's checks say the same once for all nodes, and know what kubeadm will keep."""
    for host, seen in observed.hosts.items() if observed.cluster else ():
        yield Withdraw(seen["shown_by_api"], host)


@host_check(
    codes=_CODES,
    area=Area.CONTROL_PLANE,
    platforms=(KUBERNETES,),
    options=IGNORE,
    probes=lambda run: [MANIFESTS_PROBE, config_files_probe()],
    remember=True,
    observer=ClusterObserver(_api_shows_manifests, [MIRROR_PODS]),
    compare=_unless_the_api_shows_it,
    moments=[Moment.BEFORE_MASTER, Moment.AFTER_MASTER],
)
def static_manifests(host: Host, run: Run) -> Events:
    """Each static pod's manifest parses, is its only one, has nothing that is refused, and has lost nothing."""
    files = list(manifest_files(host))
    if not files:
        raise NotApplicable(f"{host.installer.manifests} holds no file.")
    yield Examined(len(files))
    paths_of: dict[tuple[str, str], list[str]] = defaultdict(list)
    pods = []
    for file in files:
        if file.problem:
            yield _unparsable(host, file.path, file.problem)
            continue
        paths_of[namespace_of(file.document) or "default", name_of(file.document)].append(file.path)
        if (pod := parse_static_pod(file.document)) and file.path == _manifest(host, pod.program):
            pods.append(replace(pod, node=host.name, origin=file.path))
    for (_namespace, name), paths in paths_of.items():
        yield from _duplicates(host, name, paths)
    if pods:
        yield from _control_plane(host, run, pods)


def _manifest(host: Host, name: object) -> str:
    return f"{host.installer.manifests}/{name}.yaml"


def _control_plane(host: Host, run: Run, pods: Sequence[Configuration]) -> Events:
    shown_by_api = []
    for pod in pods:
        ahead = minor_ahead_of(pod.program, run, host.installer)
        for refusal in refusals(pod, ahead, host.installer, build_on(host)):
            if refusal.already:
                yield _refused(host, run, pod, refusal)
            else:
                shown_by_api.append(_refused(host, run, pod, refusal))
        yield from refused_files(host, run, pod)
    now, before = records(pods, run.before), dig(run.before, "configurations", [])
    if run.phase == POST and host.installer.runs_kubeadm:
        for event in changes(host.installer, before, now["configurations"], run.options["ignore"]):
            if isinstance(event, Finding):
                subject = host.subject(_manifest(host, event.subject))
                finding = replace(event, subject=subject, affects=event.affects or {subject})
                # manifest_changes passes over a mirror pod without flags, since a saved one may only lack them.
                if any(pod.flags for pod in pods if pod.program == str(event.subject)):
                    shown_by_api.append(finding)
                else:
                    yield finding
    yield from shown_by_api
    yield Observe({**now, "shown_by_api": [finding_id(static_manifests.id, finding) for finding in shown_by_api]})


def _refused(host: Host, run: Run, pod: Configuration, refusal: Refusal) -> Finding:
    subject, part = host.subject(f"{pod.origin}:{refusal.name}"), PARTS[pod.program]
    outcome = f"the new {pod.program} will not start with it.{assumption(run)}"
    if refusal.already:
        outcome = f"{pod.program} {pod.version} cannot start."
    return Finding(
        refusal.code,
        status=FAIL if refusal.already else severity(run),
        subject=subject,
        message=f"{pod.origin} gives {pod.program} {refusal.what}. {refusal.reason}, so {outcome}",
        fix=host.installer.change(part, refusal.edit),
        affects=parts_on(part, [host.name]) if refusal.already else {subject},
        depends_on={refusal.setting} if refusal.already else None,
        shared_fault=str(refusal.setting),
    )


def _set_aside(host: Host, paths: Sequence[str], purpose: str) -> Fix:
    aside = f"{host.installer.manifests}-set-aside"
    move = command("mv", "--backup=numbered", *paths, aside)
    return shell(command("mkdir", "-p", aside), move, on=Place.HOST, purpose=purpose)


def _unparsable(host: Host, path: str, problem: str) -> Finding:
    program, subject = posixpath.basename(path).removesuffix(".yaml"), host.subject(path)
    if program not in PARTS:
        message = f"{path} {problem}. The kubelet reads every file there, whatever its name, and runs no pod for this."
        fix = by_hand("Correct it.") + _set_aside(host, [path], "If it is no manifest, move it out of the folder:")
        return Finding(UNPARSABLE, status=WARN, subject=subject, message=message, fix=fix, affects={subject})
    message, fix = f"{path} {problem}, so the kubelet cannot start {program} from it.", by_hand(f"Correct {path}.")
    if backups := host.installer.manifest_backups:
        fix += by_hand(f"kubeadm keeps the one from before an upgrade in {backups}.")
    affects = parts_on(PARTS[program], [host.name])
    return Finding(UNPARSABLE, status=FAIL, subject=subject, message=message, fix=fix, affects=affects)


def _duplicates(host: Host, name: str, paths: Sequence[str]) -> Iterator[Finding]:
    if len(paths) < 2:
        return
    kept, *strays = sorted(paths, key=lambda path: (path != _manifest(host, name), len(path), path))
    subject = host.subject(strays[0])
    yield Finding(
        DUPLICATE,
        status=FAIL if name in PARTS else WARN,
        subject=subject,
        message=f"The pod {excerpt(name, 80)} is in {listed(strays)} as well as in {posixpath.basename(kept)}. The "
        "kubelet reads every file there, whatever its name, so it may run the old copy, and an upgrade then waits in "
        "vain.",
        fix=_set_aside(host, strays, "Move the copy out of the folder:") + host.installer.restart_kubelet(),
        details={"paths": paths},
        affects=parts_on(PARTS[name], [host.name]) if name in PARTS else {subject},
    )
