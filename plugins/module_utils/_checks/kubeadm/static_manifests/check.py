"""The files in a host's folder of static pods, which tell their story also when the API server is down."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...api import FAIL, KUBERNETES, POST, WARN, Area, Cluster, ClusterObserver, Code, Effect, Events, Examined, Finding
from ...api import Host, NotApplicable, Observe, Observed, Run, Unreadable, command, excerpt, host_check, listed
from ...api import name_of, namespace_of
from ...common.hosts.held import hold, release
from ...common.remedies import steps
from ...common.settings.manifest_files import MANIFESTS_PROBE, manifest_files
from ...common.settings.manifests import FOLDER, MIRROR_PODS, PARTS, StaticPod, mirror_pods, parse_static_pod, parts_on
from ...common.settings.refusals import REFUSED_GATE, REMOVED_CONFIG, REMOVED_FLAG, REMOVED_PLUGIN
from ..manifest_changes import IGNORE, LOST, PROXY_GAINED, changes, record
from .refusals import CONFIG_FILES_PROBE, refused_files, refused_later, refused_now

DUPLICATE = Code("duplicate", "Two files, such as a backup, describe one static pod.", [Effect.CANNOT_START])
UNPARSABLE = Code("unparsable", "A file among the manifests is not a pod.", [Effect.CANNOT_START])

_CODES = [DUPLICATE, UNPARSABLE, REMOVED_FLAG, REFUSED_GATE, REMOVED_PLUGIN, REMOVED_CONFIG, LOST, PROXY_GAINED]
_ASIDE = "/etc/kubernetes/manifests-set-aside"


def _api_shows_manifests(cluster: Cluster, run: Run) -> bool:
    if run.left_out & {"component_flags", "manifest_changes"}:
        return False
    try:
        return cluster.platform == KUBERNETES and any(pod.settings.flags for pod in mirror_pods(cluster))
    except Unreadable:
        return False


def _unless_the_api_shows_it(observed: Observed) -> Events:
    """The cluster's checks say the same once for all nodes, and know what kubeadm will keep."""
    for host, seen in () if observed.cluster else observed.hosts.items():
        yield from (release(held, _CODES, host) for held in seen["held"])


@host_check(
    codes=_CODES,
    area=Area.CONTROL_PLANE,
    platforms=(KUBERNETES,),
    options=IGNORE,
    probes=lambda run: [MANIFESTS_PROBE, CONFIG_FILES_PROBE],
    remember=True,
    observer=ClusterObserver(_api_shows_manifests, [MIRROR_PODS]),
    compare=_unless_the_api_shows_it,
)
def static_manifests(host: Host, run: Run) -> Events:
    """Each static pod's manifest parses, is its only one, has nothing that is refused, and has lost nothing."""
    files = list(manifest_files(host))
    if not files:
        raise NotApplicable(f"{FOLDER} holds no file.")
    yield Examined(len(files))
    paths_of: dict[tuple[str, str], list[str]] = defaultdict(list)
    pods: dict[str, StaticPod] = {}
    for file in files:
        if file.problem:
            yield _unparsable(host, file.path, file.problem)
            continue
        paths_of[namespace_of(file.pod) or "default", name_of(file.pod)].append(file.path)
        if (pod := parse_static_pod(file.pod)) and file.path == f"{FOLDER}/{pod.program}.yaml":
            pods[pod.program] = replace(pod, node=host.name)
    for (_namespace, name), paths in paths_of.items():
        yield from _duplicates(host, name, paths)
    if pods:
        yield from _control_plane(host, run, pods)


def _control_plane(host: Host, run: Run, pods: Mapping[str, StaticPod]) -> Events:
    held: list[Finding] = []
    for program, pod in pods.items():
        yield from refused_now(host, pod, f"{FOLDER}/{program}.yaml")
        yield from refused_files(host, run, pod)
        held += refused_later(host, run, pod, f"{FOLDER}/{program}.yaml")
    now = record(pods.values(), host.installer, run)
    for event in changes(now, run.before) if run.phase == POST and host.installer.runs_kubeadm else ():
        if isinstance(event, Finding):
            subject = host.subject(f"{FOLDER}/{event.subject}.yaml")
            held.append(replace(event, subject=subject, affects=event.affects or {subject}))
    yield Observe({"pods": now["pods"], "held": [hold(finding) for finding in held]})


def _set_aside(paths: Sequence[str]) -> list[str]:
    return [command("mkdir", "-p", _ASIDE), command("mv", "--backup=numbered", *paths, _ASIDE)]


def _unparsable(host: Host, path: str, problem: str) -> Finding:
    program = posixpath.basename(path).removesuffix(".yaml")
    subject = host.subject(path)
    if program not in PARTS:
        message = f"{path} {problem}. The kubelet reads every file there, whatever its name, and runs no pod for this."
        remedy = steps("Correct it. If it is no manifest, move it out of the folder:", *_set_aside([path]))
        return Finding(UNPARSABLE, status=WARN, subject=subject, message=message, fix=remedy, affects={subject})
    message = f"{path} {problem}, so the kubelet cannot start {program} from it."
    remedy = "Correct the file. kubeadm keeps the one from before an upgrade in /etc/kubernetes/tmp."
    return Finding(
        UNPARSABLE,
        status=FAIL,
        subject=subject,
        message=message,
        fix=remedy,
        affects=parts_on(PARTS[program], [host.name]),
    )


def _duplicates(host: Host, name: str, paths: Sequence[str]) -> Iterator[Finding]:
    if len(paths) < 2:
        return
    kept, *strays = sorted(paths, key=lambda path: (path != f"{FOLDER}/{name}.yaml", len(path), path))
    subject = host.subject(strays[0])
    yield Finding(
        DUPLICATE,
        status=FAIL if name in PARTS else WARN,
        subject=subject,
        message=f"The pod {excerpt(name, 80)} is in {listed(strays)} as well as in {posixpath.basename(kept)}. The kubelet "
        "reads every file there, whatever its name, so it may run the old copy, and an upgrade then waits in vain.",
        fix=steps("Move the copy out of the folder:", *_set_aside(strays), "systemctl restart kubelet"),
        details={"paths": paths},
        affects=parts_on(PARTS[name], [host.name]) if name in PARTS else {subject},
    )
