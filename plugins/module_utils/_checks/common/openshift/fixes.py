"""The steps that OpenShift 4's fixes share."""

from __future__ import annotations

import json

from ...._model.editing import save_output
from ...api import Fix, Json, Place, Version, by_hand, command, entries, parse_version, shell, verify, way_back
from .update import desired_version

NO_WAY_BACK = way_back(
    by_hand(
        "An update that has begun cannot be withdrawn, and a rollback is not supported. The last resort is to restore "
        "the etcd backup from before the update, which loses every change since."
    )
)


def merge_patch(spec: Json, *target: str) -> Fix:
    """Sets fields of an object's spec. `target` names it as oc does. A field that is None is removed."""
    return shell(patch_command({"spec": spec}, *target))


def patch_command(patch: Json, *target: str) -> str:
    return command("oc", "patch", *target, "--type=merge", "-p", json.dumps(patch, separators=(",", ":")))


def after_saving(change: str, *target: str) -> tuple[Fix, str]:
    """Runs the command once the object is in a private file of the home folder. Also gives that file's variable."""
    save, file = save_output(command("oc", "get", *target, "-o", "yaml"), target[1])
    return shell(f"{save} && {change}", purpose="This first saves the object in your home folder."), file


def awaits(condition: str, *target: str, minutes: int = 10) -> Fix:
    return verify(shell(command("oc", "wait", *target, f"--for=condition={condition}", f"--timeout={minutes}m")))


def pools_recover(*pools: str) -> Fix:
    """Not oc wait: just after a change, a pool still says that it is updated."""
    purpose = "Look until UPDATED is True and DEGRADED is False. Each node takes about ten minutes."
    return verify(shell(command("oc", "get", "machineconfigpool", *filter(None, pools)), purpose=purpose))


def as_root_on(node: str, script: str, purpose: str = "") -> Fix:
    """Through a debug pod, which needs no SSH key but a kubelet that works. For an unnamed node, typed there."""
    if not node:
        return shell(script, on=Place.NODE, purpose=purpose)
    return shell(command("oc", "debug", f"node/{node}", "--", "chroot", "/host", "sh", "-c", script), purpose=purpose)


def later_patch(cluster_version: Json) -> Fix:
    """The way on from a release that is itself at fault. An update that is under way may take another patch release."""
    desired = desired_version(cluster_version)
    offered = (parse_version(entry.get("version")) for entry in entries(cluster_version, "status.availableUpdates"))
    patches: list[Version] = [one for one in offered if one and desired and one.series == desired.series]
    opening = "If the release itself is at fault, only a later release mends it."
    if not patches:
        return by_hand(
            f"{opening} The cluster is offered none of this minor now. When oc adm upgrade lists one, give it as --to, "
            "with --allow-upgrade-with-warnings."
        )
    newest = max(patches, key=lambda one: (one.release, not one.suffix, len(one.suffix), one.suffix))
    take = command("oc", "adm", "upgrade", f"--to={newest}", "--allow-upgrade-with-warnings")
    return by_hand(f"{opening} If the notes of {newest} name the fault, send the update there with: {take}")
