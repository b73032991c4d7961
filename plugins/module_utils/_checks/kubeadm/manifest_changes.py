"""What the control plane's manifests lost or gained in the upgrade."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..._evidence.installers.detection import INSTALLERS
from ..._releases.kubeadm import OWN_ITEMS
from ..api import FAIL, KUBERNETES, POST, WARN, Advice, Area, Cluster, Code, Effect, Events, Examined, Finding, Fix
from ..api import Installer, Moment, NotApplicable, Note, Observe, Observed, Option, Place, Ref, Run, by_hand
from ..api import cluster_check, command, dig, edit_manifest, eventually, listed, literal, parse_version, replacement
from ..api import risk, shell, verify
from ..common.settings.changes import chosen
from ..common.settings.diff import diff
from ..common.settings.manifests import MIRROR_PODS, PARTS, is_patched, mirror_pods, parts_on
from ..common.settings.refusals import is_refused
from ..common.settings.stored_config import set_stored
from ..common.settings.values import Record, Settings, records
from .additions import gravest_first, harm_of_losing, is_proxy

LOST = Code(
    "lost",
    "A static pod has lost a flag, mount, variable, resource or annotation that it had before the upgrade, or has "
    "another value for it.",
    [Effect.WRONG_ENVIRONMENT],
    severity=[FAIL, WARN],
    fix="Put it back in the manifest, and in what the upgrade writes that from. kubeadm keeps the old manifest in "
    "/etc/kubernetes/tmp.",
)
PROXY_GAINED = Code(
    "proxy_gained",
    "A static pod has proxy variables that it did not have. kubeadm copies them from the shell that runs it.",
    [Effect.WRONG_ENVIRONMENT, Effect.PROXIED],
    severity=[WARN],
    fix="Take them out of the manifest, or complete NO_PROXY there.",
)
IGNORE = {
    "ignore": Option(
        list,
        (),
        "Flags, variables, mounts, annotations and resources that were changed on purpose.",
    )
}

# Flags whose work a file can take over, by the flag that names the file.
_MOVES_INTO = {
    "--authentication-config": "--oidc-.*|--anonymous-auth",
    "--authorization-config": "--authorization-.*",
}


# The nodes on which each name changed.
_Nodes = Mapping[str, Sequence[str]]


def _compare(observed: Observed) -> Events:
    now, before = observed.cluster, dig(observed.cluster_before, "configurations", [])
    if observed.phase == POST and now["configurations"] and not before:
        yield Note("There is no baseline of the control plane's manifests, so lost flags cannot be seen.")
    elif observed.phase == POST:
        installer = next(one() for one in INSTALLERS if one.__name__ == now["installer"])
        yield from changes(installer, before, now["configurations"], now["ignore"])


@cluster_check(
    codes=[LOST, PROXY_GAINED],
    area=Area.CONTROL_PLANE,
    platforms=(KUBERNETES,),
    options=IGNORE,
    uses=[MIRROR_PODS],
    platform_is_enough=[MIRROR_PODS],
    remember=True,
    compare=_compare,
    moments=[Moment.BEFORE_MASTER, Moment.AFTER_MASTER],
)
def manifest_changes(cluster: Cluster, run: Run) -> Events:
    """The control plane's static pods have kept their flags, mounts, variables and patches, and gained no proxy."""
    if not cluster.installer.runs_kubeadm:
        raise NotApplicable("kubeadm does not upgrade this cluster.")
    pods = mirror_pods(cluster)
    yield Examined(len(pods))
    now = records((pod for pod in pods if pod.flags), run.before)
    yield Observe({**now, "installer": type(cluster.installer).__name__, "ignore": list(run.options["ignore"])})


def changes(installer: Installer, before: Sequence[Record], now: Sequence[Record], ignored: Sequence[str]) -> Events:
    for program in dict.fromkeys(pod["program"] for pod in now):
        earlier = {pod["node"]: chosen(pod) for pod in before if pod["program"] == program}
        if earlier:
            yield from _changes_of(installer, earlier, [pod for pod in now if pod["program"] == program], ignored)


def _changes_of(
    installer: Installer, earlier: Mapping[str, Settings], pods: Sequence[Record], ignored: Sequence[str]
) -> Events:
    program = pods[0]["program"]
    lost, changed, gained = (defaultdict[str, list[str]](list) for _ in range(3))
    values: dict[str, str] = {}
    # A new node should have what all of the old ones had, with values of its own.
    common = dict.fromkeys(set.intersection(*map(set, earlier.values())))
    for pod in pods:
        found = diff(earlier.get(pod["node"], common), chosen(pod), ignored)
        gone = [name for name in found.lost if not _had_to_go(name, pod)]
        for nodes, names in ((lost, gone), (changed, found.changed), (gained, found.gained)):
            for name in sorted(names):
                nodes[name].append(pod["node"])
        values |= {name: f" (was {old}, is {new})" for name, (old, new) in found.changed.items() if old and new}
    # Its templates change from release to release.
    for nodes, words in ((lost, "no longer has"), (changed, "has another value for")):
        churn = [name for name in nodes if not (harm_of_losing(name) or is_proxy(name) or is_patched(name))]
        if churn and installer.writes_from_inventory:
            yield Advice(f"{program} {words} {listed(churn, 8)}.")
            for name in churn:
                del nodes[name]
    if lost or changed:
        yield _lost(installer, program, lost, {name + values.get(name, ""): changed[name] for name in changed})
    if proxies := {name: nodes for name, nodes in gained.items() if is_proxy(name)}:
        yield _proxy_gained(installer, program, proxies)
    # A baseline of release 1.1.0 has no resources, annotations or items of kubeadm's own, so all would seem gained.
    if others := [name for name in gained if name not in (*proxies, *OWN_ITEMS) and not is_patched(name)]:
        yield Advice(f"{program} has gained {listed(others, 8)}.")


def _had_to_go(name: str, pod: Record) -> bool:
    flag, version = name.partition("=")[0], parse_version(pod["version"])
    if any(
        file in pod["settings"] and re.fullmatch(moved, flag) for file, moved in _MOVES_INTO.items() if file != flag
    ):
        return True
    return version is not None and is_refused(pod["program"], name, None, version.minor)


def _nodes(*changes: _Nodes) -> list[str]:
    return sorted({node for change in changes for nodes in change.values() for node in nodes})


def _lost(installer: Installer, program: str, lost: _Nodes, changed: _Nodes) -> Finding:
    """Another value only warns: it may have been stored for this upgrade to apply."""
    names, nodes = gravest_first(lost), _nodes(lost, changed)
    message, harm = "", harm_of_losing(names[0]) if lost else ""
    if lost:
        message = f"On {listed(_nodes(lost))}, {program} has lost {listed(names, 8)}, which it had before the upgrade. "
        message += harm
    if changed:
        message = f"{message.strip()} On {listed(_nodes(changed))}, {program} has another value than before the "
        message += f"upgrade for {listed(changed, 8)}."
    fix = Fix()
    if any(map(is_patched, names)):
        message = f"{message.strip()} Only patches keep resources and annotations through an upgrade."
    if any(map(is_patched, [*names, *changed])):
        fix += by_hand(
            "Keep resources and annotations in a folder of patches, and upgrade those nodes again with it: kubeadm "
            "applies patches only when each kubeadm upgrade is given --patches, or patches.directory in its --config."
        )
    folders = [name for name in lost if name.startswith("data folder ") and installer.reads_stored_config]
    for name in folders:
        fix += _back_to_its_data(installer, name.split(" ", 2)[2], lost[name])
    others = [name for name in (*names, *changed) if name not in folders]
    if not all(map(is_patched, others)):
        fix += installer.change(PARTS[program], "Put that back")
    if others and installer.reads_stored_config:
        fix += by_hand(f"The old manifest is in {installer.manifest_backups}/kubeadm-backup-manifests-*.")
    # The loss of a flag that only tunes explains no crash.
    breaks = harm or any(is_proxy(name) or name.startswith("mount ") for name in names)
    return Finding(
        LOST,
        status=FAIL if harm else WARN,
        subject=Ref(program),
        message=message.strip(),
        fix=fix,
        details={"nodes": nodes, "settings": [*names, *changed], "count": len(names) + len(changed)},
        affects=parts_on(PARTS[program], _nodes(lost) if breaks else []),
    )


def _back_to_its_data(installer: Installer, folder: str, nodes: Sequence[str]) -> Fix:
    """Only the volume's path changes, so the flag and the mount stay as kubeadm wrote them."""
    usual = installer.etcd_data
    fix = risk(
        f"Delete neither folder: the cluster's objects are in {folder}. What has been written to {usual} since the "
        "upgrade stays behind there."
    )
    script = rf"s/^( +path: ){literal(usual)}$/\1{replacement(folder)}/"
    for node in nodes:
        (edit,) = (mend := edit_manifest(f"{installer.manifests}/etcd.yaml", script, on=Place.NODE, machine=node)).steps
        guarded = replace(edit, command=f"{command('test', '-d', f'{folder}/member')} && {edit.command}")
        # The API server's cache is of the other data.
        fix += replace(mend, steps=(guarded,)) + installer.restart_static_pod("kube-apiserver", node)
    fix += shell(eventually("kubectl get namespace kube-system"), purpose="Wait for the API server.")
    # A host sees only its own member, and the stored folder holds for all of them.
    (store,) = set_stored("etcd.local.dataDir", folder).steps
    members = "kubectl get pods -n kube-system -l component=etcd -o name | wc -l"
    purpose = (
        "If etcd has one member, this stores the folder for the next upgrade. With several, set etcd.local.dataDir in "
        "kubeadm-config only once all of them use it."
    )
    fix += shell(f'if [ "$({members})" -eq 1 ]; then {store.command}; fi', purpose=purpose)
    return fix + verify(shell("kubectl get nodes"))


def _proxy_gained(installer: Installer, program: str, proxies: _Nodes) -> Finding:
    nodes = _nodes(proxies)
    return Finding(
        PROXY_GAINED,
        status=WARN,
        subject=Ref(program),
        message=f"On {listed(nodes)}, {program} has gained {listed(proxies, 6)}: kubeadm copies them from the shell "
        "that runs it. Unless NO_PROXY covers the nodes, the pods and the Services, calls to them now go to the proxy.",
        fix=by_hand(
            f"Take them out of env in {installer.manifests}/{program}.yaml on those nodes, or complete NO_PROXY there."
        ),
        details={"nodes": nodes, "settings": list(proxies)},
        affects=parts_on(PARTS[program], nodes),
        shared_fault="proxy",
    )
