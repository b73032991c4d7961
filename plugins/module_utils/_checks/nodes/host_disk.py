"""Free space and inodes, on the mounts that really hold the paths."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass

from ..._evidence.script import quote
from ..._formats.values import as_number
from ..api import FAIL, GROUPS, MASTER, OPENSHIFT4, PRE, WARN, Code, Effect, Events, Examined, Gap, Host, Installer
from ..api import Inventory, Moment, Note, Option, Place, Run, by_hand, command, host_check, listed, probes, shell
from ..common.hosts.basics import (
    host_finding,
    installer_ignores,
    is_about_to_be_upgraded,
    is_openshift3,
    number_in,
    require_absolute,
    seconds_for,
    time_limit,
)
from ..common.openshift.openshift_ansible import refusal_status, release_for
from ..common.target.versions import assumption

GB = 10**9
_DATA = [f"/var/lib/{name}" for name in ("etcd", "kubelet", "origin", "containers", "containerd", "docker")]
_INSTALLER_PATHS = ["/tmp", "/usr/local/bin"]
_MEASURE = 'for p; do if [ -e "$p" ]; then echo "path $p"; df -Pk "$p"; df -Pi "$p"; else echo "absent $p"; fi; done'
_MEASURE_ETCD = 'du -sk --exclude="*openshift-backup*" "$1/" && df -Pk "$1/"'
_ROW = re.compile(r"^.*? +(\d+|-) +(?:\d+|-) +(-?\d+|-) +(?:\d+%|-) +(/.*)$", re.MULTILINE)


LOW_SPACE = Code(
    "low_space",
    "A mount has less free space than the upgrade needs for its packages and images.",
    severity=[FAIL, WARN],
    fix="Free some space, or grow the volume.",
)
NEARLY_FULL = Code(
    "nearly_full",
    "A mount with the kubelet's, the runtime's or etcd's data is so full that the kubelet may evict pods.",
    effects=[Effect.RESOURCE_SHORT],
    severity=[WARN],
    fix="Free some space, or grow the volume.",
)
NO_ROOM_FOR_BACKUP = Code(
    "no_room_for_backup",
    "etcd's mount has less room than openshift-ansible asks for its backup, so the upgrade will stop.",
    severity=[FAIL],
    fix="Move the backups of earlier upgrades off the mount, or grow the volume.",
)
LOW_INODES = Code(
    "low_inodes",
    "A mount has almost no inodes left, so new images will not unpack.",
    effects=[Effect.RESOURCE_SHORT],
    severity=[FAIL],
    fix="Delete small files that are not needed, or grow the file system.",
)


@dataclass(frozen=True)
class _Mount:
    point: str
    size: int
    free: int
    inodes: int
    free_inodes: int


def _given_paths(run: Run) -> dict[str, float]:
    given = run.options["paths"] or {}
    require_absolute(given, "host_disk")
    return {path: as_number(size, f"The size for {path} in paths of host_disk") for path, size in given.items()}


def _probes(run: Run) -> list[str]:
    paths = dict.fromkeys(["/var", *_DATA, *_INSTALLER_PATHS, *_given_paths(run)])
    bundled = '$(! ug_rancher || echo "$DATA" "$KUBELET")'
    measures = [" ".join([probes.run("df", "df", _MEASURE, seconds_for(run)), *map(quote, paths), bundled])]
    if run.phase == PRE:
        etcd = probes.run("size of etcd", "du", _MEASURE_ETCD, seconds_for(run))
        measures.append(f"! ug_has /etc/etcd/etcd.conf || {etcd} {quote(_etcd_folder(probes.inventory_of(run)))}")
    return measures


def _etcd_folder(inventory: Inventory) -> str:
    folder = str(inventory.variable("etcd_data_dir"))
    return folder if folder.startswith("/") and folder.isprintable() else Installer.etcd_data


@host_check(
    codes=[LOW_SPACE, NEARLY_FULL, LOW_INODES, NO_ROOM_FOR_BACKUP],
    options={
        "min_free_gb": Option(float, None, "GB that must be free in /var. By default, by platform and role."),
        "paths": Option(dict, None, "Further paths, each with the GB that must be free there."),
        "min_free_percent": Option(float, 10, "Warn below this share of free space."),
        "min_free_inodes_percent": Option(float, 5, "Fail below this share of free inodes."),
        **time_limit(30),
    },
    probes=_probes,
    moments=[Moment.AFTER_MASTER, Moment.AFTER_NODE],
)
def host_disk(host: Host, run: Run) -> Events:
    """There are enough free space and inodes for the host's role."""
    text = host.output("df").text
    wanted = _wanted_gb(host, run)
    by_mount: dict[str, dict[str, _Mount]] = defaultdict(dict)
    for kind, path, rows in re.findall(r"^(path|absent) (/.*)\n((?:(?!path /|absent /).*\n)*)", text, re.MULTILINE):
        if path not in wanted or (kind == "absent" and path not in _given_paths(run)):
            continue
        if mount := _mount(rows):
            by_mount[mount.point][path] = mount
        else:
            yield Gap(f"df gave no figures for {path}.", shell(command("df", "-h", path), on=Place.HOST))
    if not by_mount:
        yield Gap("df gave no figures for /var.", shell("df -h /var", on=Place.HOST))
    yield Examined(len(by_mount))
    for paths in by_mount.values():
        neediest = max(paths, key=wanted.__getitem__)
        yield from _judge_space(host, run, paths[neediest], neediest, wanted[neediest], list(paths))
        yield from _judge_inodes(host, run, paths[neediest], list(paths))
    if host.commands("size of etcd") and release_for(run) and is_openshift3(host):
        yield from _judge_backup_room(host, run)


def _mount(rows: str) -> _Mount | None:
    found = _ROW.findall(rows)
    if not found:
        return None
    # btrfs and some network file systems count no inodes: 0 or "-".
    numbers = [int(word) if word != "-" else 0 for row in found for word in row[:2]]
    size, free, inodes, free_inodes = [*numbers, 0, 0][:4]
    return _Mount(found[0][2], size * 1024, max(0, free) * 1024, inodes, free_inodes)


def _wanted_gb(host: Host, run: Run) -> dict[str, float]:
    wanted = dict.fromkeys(["/var", *_DATA, *host.installer.data_folders], 1.0)
    if is_openshift3(host):
        wanted |= {"/var": 10 if MASTER in host.roles else 5} | dict.fromkeys(_INSTALLER_PATHS, 1.0)
        wanted |= _inventory_gb(host)
    elif host.platform == OPENSHIFT4:
        wanted["/var"] = 5
    if run.options["min_free_gb"] is not None:
        wanted |= {path: min(size, run.options["min_free_gb"]) for path, size in wanted.items()}
        wanted["/var"] = run.options["min_free_gb"]
    return wanted | _given_paths(run)


def _inventory_gb(host: Host) -> dict[str, float]:
    """openshift-ansible takes one number for /var, or a number for each path and group."""
    setting = host.inventory.variable("openshift_check_min_host_disk_gb")
    if not isinstance(setting, dict):
        return {"/var": size} if (size := number_in(setting)) else {}
    groups = [name for role in host.roles for name in (GROUPS[role][0], f"oo_{GROUPS[role][0]}_to_config")]
    sizes = {
        path: max((number_in(by_group.get(group)) or 0 for group in groups), default=0)
        for path, by_group in setting.items()
        if isinstance(by_group, dict)
    }
    return {path: size for path, size in sizes.items() if size}


def _judge_space(host: Host, run: Run, mount: _Mount, path: str, wanted: float, paths: list[str]) -> Events:
    has = f"The mount {mount.point}, which holds {path}, has {mount.free / GB:.1f} GB free"
    if mount.free < wanted * GB:
        # An upgrade uses up the very room that was asked for it.
        asked = is_about_to_be_upgraded(host, run) and not installer_ignores(host, "disk_availability")
        code, status = LOW_SPACE, FAIL if asked or mount.free < GB / 2 else WARN
        message = f"{has}, and an upgrade of this host needs {wanted:g} GB for new packages and images."
    elif (
        set(paths) & {*_DATA, *host.installer.data_folders}
        and mount.free * 100 < mount.size * run.options["min_free_percent"]
    ):
        code, status = NEARLY_FULL, WARN
        message = f"{has}, only {mount.free / mount.size:.0%} of it. By default the kubelet evicts pods below 10%."
    else:
        return
    look = f"du -xh --max-depth=3 {command(mount.point)} | sort -h | tail -n 20"
    fix = shell(look, on=Place.HOST, purpose="See what takes the space.") + by_hand("Free some, or grow the volume.")
    sizes = {"free_bytes": mount.free, "size_bytes": mount.size}
    yield host_finding(host, code, status, mount.point, message, fix, paths=paths, **sizes)


def _judge_inodes(host: Host, run: Run, mount: _Mount, paths: list[str]) -> Events:
    if mount.inodes and mount.free_inodes * 100 < mount.inodes * run.options["min_free_inodes_percent"]:
        message = (
            f"The mount {mount.point}, which holds {listed(paths)}, has {mount.free_inodes} of {mount.inodes} inodes "
            "free. New images will not unpack, however much space there is."
        )
        look = f"du -x --inodes --max-depth=3 {command(mount.point)} | sort -n | tail -n 20"
        fix = shell(look, on=Place.HOST, purpose="See which folders hold the files.")
        fix += by_hand("Delete those that are not needed, or grow the file system.")
        yield host_finding(host, LOW_INODES, FAIL, mount.point, message, fix, paths=paths)


def _judge_backup_room(host: Host, run: Run) -> Events:
    folder = _etcd_folder(host.inventory)
    text = "" if "size of etcd" in host.said("missing") else host.output("size of etcd").text
    used, mount = re.match(r"\d+", text), _mount(text)
    if not used or not mount:
        yield Note(f"{folder} could not be measured, so the room for etcd's backup was not checked.")
    elif (needed := 2 * 1024 * int(used[0])) > mount.free:
        message = (
            f"openshift-ansible backs etcd up into {folder}, and stops unless twice the data's size is free there: "
            f"{needed / GB:.1f} GB. The mount {mount.point} has {mount.free / GB:.1f} GB.{assumption(run)}"
        )
        fix = shell(f"du -sh {command(folder.rstrip('/'))}/*", on=Place.HOST)
        fix += by_hand("Move the backups of earlier upgrades off this mount, or grow the volume.")
        sizes = {"free_bytes": mount.free, "needed_bytes": needed}
        yield host_finding(host, NO_ROOM_FOR_BACKUP, refusal_status(run), folder, message, fix, **sizes)
