"""The sync DaemonSet: which of the host's sysconfig files its script can read through its mounts."""

from __future__ import annotations

import json
import re

from ...._evidence.installers.openshift import NODE_SYSCONFIGS
from ...api import DAEMON_SETS, Fix, Json, command, dig, entries, listed, shell, way_back
from .chain import NAMESPACE

SYNC = DAEMON_SETS.where(namespace=NAMESPACE, name="sync")
_VOLUME = "node-sysconfig-file"


def describe_sync(sync: Json) -> Json:
    """As data for the report. `reads` maps each file that the script opens to the host's path there, or to None."""
    pod = dig(sync, "spec.template.spec", {})
    container = next(iter(entries(pod, "containers")), {})
    host_paths = {dig(volume, "name", ""): dig(volume, "hostPath.path", "") for volume in entries(pod, "volumes")}
    mounts = [
        {"volume": name, "at": dig(mount, "mountPath", "").rstrip("/"), "of": host_paths[name].rstrip("/")}
        for mount in entries(container, "volumeMounts")
        if host_paths.get(name := dig(mount, "name", ""))
    ]
    script = "\n".join(map(str, [*dig(container, "command", []), *dig(container, "args", [])]))
    code = re.sub(r"(?m)^[ \t]*#.*", "", script)
    # A script that names neither, because it is in the image or builds the name, is taken to know both.
    opened = [path for path in NODE_SYSCONFIGS if path in code] or NODE_SYSCONFIGS
    return {
        "container": dig(container, "name", "sync"),
        "image": dig(container, "image", ""),
        "mounts": mounts,
        "reads": {path: _on_host(path, mounts) for path in opened},
    }


def mounts_file(sync: Json, sysconfig: str) -> bool:
    return any(_is_within(sysconfig, mount["of"]) for mount in sync["mounts"])


def reads_file(sync: Json, sysconfig: str) -> bool:
    return sysconfig in sync["reads"].values()


def mismatch(sync: Json) -> str:
    """What the script reads and what the pod mounts, as the start of a sentence."""
    mounted = [mount["of"] for mount in sync["mounts"] if _is_within(mount["of"], "/etc/sysconfig")]
    return (
        f"The sync pod's script reads {' or '.join(sync['reads'])}, "
        f"and the pod mounts {listed(mounted) or 'nothing of /etc/sysconfig'}"
    )


def mount_fix(sync: Json, sysconfig: str) -> Fix:
    """The script stays as it is, and the host's file goes where the script looks."""
    wanted = sysconfig if sysconfig in sync["reads"] else next(iter(sync["reads"]))
    there = next((mount for mount in sync["mounts"] if mount["at"] in sync["reads"]), None)
    pod: Json = {"volumes": [{"name": there["volume"] if there else _VOLUME, "hostPath": {"path": sysconfig}}]}
    if not there:
        # No mount point can be made inside a folder that is mounted read-only, so such a mount goes.
        around = [mount["at"] for mount in sync["mounts"] if mount["at"] == "/etc/sysconfig"]
        mounts = [{"mountPath": path, "$patch": "delete"} for path in around]
        mount = {"name": _VOLUME, "mountPath": wanted, "readOnly": True}
        pod["containers"] = [{"name": sync["container"], "volumeMounts": [*mounts, mount]}]
    patch = json.dumps({"spec": {"template": {"spec": pod}}})
    undo = shell(command("oc", "rollout", "undo", "daemonset/sync", "-n", NAMESPACE))
    return as_administrator("patch", "daemonset", "sync", "-n", NAMESPACE, "-p", patch) + way_back(undo)


def as_administrator(*words: str) -> Fix:
    """The finding may be a host's, but a node's own login may not do this."""
    return shell(command("oc", *words), purpose="Once, wherever you are logged in as a cluster administrator:")


def _on_host(path: str, mounts: list[Json]) -> str | None:
    around = [mount for mount in mounts if _is_within(path, mount["at"])]
    innermost = max(around, key=lambda mount: len(mount["at"]), default=None)
    return innermost["of"] + path.removeprefix(innermost["at"]) if innermost else None


def _is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")
