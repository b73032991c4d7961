"""Repairs on a host that both a check of its files and a known line lead to."""

from __future__ import annotations

from ...api import Fix, Installer, Place, by_hand, command, edit_file, risk, shell, stays_active, verify

# Read last of the files in its folder, so it overrides them.
SYSCTL_FILE = "/etc/sysctl.d/zz-kubernetes.conf"


def restart_unit(unit: str, on: Place = Place.HOST, machine: str = "") -> Fix:
    restart = shell(command("systemctl", "restart", unit), on=on, machine=machine)
    return restart + verify(stays_active(command(unit), on, machine))


def keep_sysctl(key: str, value: str) -> str:
    return f"{command('echo', f'{key} = {value}')} >> {SYSCTL_FILE}"


def no_swap_at_boot(on: Place = Place.HOST, machine: str = "") -> Fix:
    purpose = "Keep swap off at the next boot. To keep it instead, set failSwapOn: false for the kubelet."
    return edit_file(
        "/etc/fstab", r"s/^\s*[^#[:space:]]\S*\s+\S+\s+swap\s/#&/", on=on, machine=machine, purpose=purpose
    )


def free_etcd_space(installer: Installer, is_mostly_free: bool = False) -> Fix:
    """`is_mostly_free` where the member itself says that little of its file is in use."""
    delete = by_hand(
        "Delete the objects that fill etcd and are not needed: kubectl get --raw /metrics counts each kind as "
        "apiserver_storage_objects. If all are needed, raise --quota-backend-bytes on every member instead."
    )
    warning = risk("A member does not answer while it is defragmented, and a compaction makes clients list anew.")
    return warning + installer.shrink_etcd(Fix() if is_mostly_free else delete)
