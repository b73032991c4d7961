"""Hold what each node has on its disk against what the cluster says that it should have."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...._evidence.installers.openshift import playbooks, upgrade_playbook
from ...api import FAIL, PRE, WARN, Effect, Events, Finding, Fix, Gap, Json, Note, Observed, Part, Ref, by_hand, command
from ...api import listed, shell
from . import codes
from .chain import NAMESPACE
from .cluster import MD5_ANNOTATION
from .file import digest
from .sync import as_administrator, mismatch, mount_fix, mounts_file, reads_file

_SAVE_THEM = f"Add the output of oc get configmaps,daemonsets -n {NAMESPACE} -o yaml to the source."


def compare(observed: Observed) -> Events:
    for host, disk in observed.hosts.items():
        for event in _compare_host(observed, host, disk):
            if isinstance(event, Finding) and Effect.SYNC_BROKEN in event.code.effects:
                yield replace(event, host=host, affects={Ref.node(host), Ref.part(Part.NODE_CONFIG, host)})
            else:
                yield replace(event, host=host)


def _compare_host(observed: Observed, host: str, disk: Json) -> Iterator[Finding | Gap | Note]:
    cluster = observed.cluster
    if cluster is None:
        yield Note("No OpenShift 3 cluster was read, so the ConfigMap and the sync pod were not looked at.")
        return
    if disk["synced"]:
        yield from _sync_faults(observed, host, disk["sysconfig"])
    if not (name := disk["config_name"]):
        return
    subject = Ref.on_host(host, f"ConfigMap/{NAMESPACE}/{name}")
    config_map = cluster["config_maps"].get(name)
    if config_map is None and not cluster["all_config_maps"]:
        yield Gap(f"The ConfigMap {NAMESPACE}/{name} is not among what was read.", _SAVE_THEM)
    elif config_map is None:
        others = listed((other for other, found in cluster["config_maps"].items() if "settings" in found), most=6)
        harm = "so the sync pod has nothing to write" if disk["synced"] else "and openshift-ansible stops without it"
        message = f"The node's ConfigMap {name} does not exist in {NAMESPACE}, {harm}."
        message += f" That namespace has {others}." if others else ""
        fix = by_hand("If the name is wrong, correct openshift_node_group_name and the host's BOOTSTRAP_CONFIG_NAME.")
        purpose = "Otherwise list the group in openshift_node_groups, and create its ConfigMap."
        fix += playbooks("openshift-master/openshift_node_group.yml", purpose=purpose)
        yield Finding(codes.NO_CONFIG_MAP, status=FAIL, subject=subject, message=message, fix=fix)
    elif problem := config_map.get("problem"):
        named = command("configmap", name, "-n", NAMESPACE)
        fix = shell(f'oc get {named} -o yaml > "$(mktemp ~/node-config.XXXXXX)"', purpose="Keep a copy.")
        fix += by_hand(
            f"Correct node-config.yaml with oc edit {named}. Correct the group's edits in "
            "openshift_node_groups too, or its playbook brings the fault back."
        )
        message = f"{problem} The node cannot start with it."
        yield Finding(codes.CONFIG_MAP_INVALID, status=FAIL, subject=subject, message=message, fix=fix)
    elif "settings" in disk:
        yield from _drift(observed, host, disk, config_map["settings"])


def _sync_faults(observed: Observed, host: str, sysconfig: str | None) -> Iterator[Finding | Gap]:
    cluster = observed.cluster
    subject, sync = Ref.on_host(host, f"DaemonSet/{NAMESPACE}/sync"), cluster["sync"]
    if sync is None and not cluster["all_daemon_sets"]:
        yield Gap(f"The DaemonSet {NAMESPACE}/sync is not among what was read.", _SAVE_THEM)
    elif sync is None:
        message = f"There is no DaemonSet sync in {NAMESPACE}, so nothing writes the node's configuration."
        fix = upgrade_playbook(observed.target if observed.phase != PRE else None, masters=True)
        yield Finding(codes.NO_SYNC, status=FAIL, subject=subject, message=message, fix=fix)
    elif sysconfig and not reads_file(sync, sysconfig):
        message = (
            f"{mismatch(sync)}, but this host's file is {sysconfig}. "
            "The pod stays Running, never learns which ConfigMap to fetch, and never writes node-config.yaml."
        )
        code = codes.SYNC_READS_WRONG_FILE if mounts_file(sync, sysconfig) else codes.SYNC_MOUNTS_WRONG_FILE
        yield Finding(code, status=FAIL, subject=subject, message=message, fix=mount_fix(sync, sysconfig))


def _drift(observed: Observed, host: str, disk: Json, wanted: dict[str, str]) -> Iterator[Finding | Note]:
    subject, path, name = Ref.on_host(host, disk["path"]), disk["path"], disk["config_name"]
    node = observed.node_of.get(host)
    annotation = observed.cluster["md5"].get(node) if disk["md5"] else None
    if disk["hostname_override"]:
        wanted = {**wanted, "nodeName": digest(disk["hostname_override"])}
    if differing := sorted(key for key in {*wanted, *disk["settings"]} if wanted.get(key) != disk["settings"].get(key)):
        message = f"{path} differs from the ConfigMap {name} in {listed(differing, most=6)}. "
        if annotation in disk["md5"]:
            message += "The sync pod, which looks every 3 minutes, has not fetched the ConfigMap's last change."
        else:
            message += "If it was edited by hand, the edit is lost when the sync pod next writes the file."
        fix = by_hand("First put into the ConfigMap any edit that should stay.") + Fix.from_record(disk["fix"])
        details = {"settings": differing, "count": len(differing)}
        status = WARN if observed.phase == PRE else FAIL
        yield Finding(
            codes.DIFFERS_FROM_CONFIG_MAP, status=status, subject=subject, message=message, fix=fix, details=details
        )
    elif annotation is None:
        yield Note(f"There was no annotation {MD5_ANNOTATION} to compare the file with.")
    elif annotation not in disk["md5"]:
        message = (
            f"{path} agrees with the ConfigMap {name}, but not with the Node's annotation {MD5_ANNOTATION}. "
            "The sync pod has not vouched for this file, and openshift-ansible waits for that annotation."
        )
        selectors = ("-l", "app=sync", "--field-selector", f"spec.nodeName={node}")
        fix = as_administrator("delete", "pod", "-n", NAMESPACE, *selectors, "--timeout=2m")
        yield Finding(codes.ANNOTATION_DIFFERS, status=WARN, subject=subject, message=message, fix=fix)
