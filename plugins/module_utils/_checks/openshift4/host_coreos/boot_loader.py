"""A GRUB that has no grub.cfg beside it, and so stops at its prompt.

GRUB looks in the folder of its vendor. bootupd puts CentOS's in EFI/centos, and on a host that was installed from
Fedora CoreOS leaves the configuration in EFI/fedora: https://github.com/okd-project/okd/issues/2339
"""

from __future__ import annotations

import re
from posixpath import dirname

from ...api import FAIL, WARN, Code, Events, Examined, Finding, Fix, Host, Note, Place, Status, by_hand, command, probes
from ...api import shell, shell_file, verify
from ...common.hosts.basics import host_finding

_UEFI, _VENDORS = "/sys/firmware/efi", "/boot/efi/EFI"
_INSTALLED_FROM, _BOOTUPD = "/sysroot/.coreos-aleph-version.json", "/boot/bootupd-state.json"
_CENTOS_GRUB = re.compile(r"grub2-efi[^\",]{0,60}\.el\d")
# In what names the image. The labels of another system's may mention Fedora too.
_FEDORA_IMAGE = re.compile(r'"(?:ref|imgid|target)":\s*"[^"]*fedora')

NO_BOOT_CONFIG = Code(
    "no_boot_config",
    "The host's boot loader has no grub.cfg in its folder of the EFI partition, so the next reboot stops at grub>. "
    "Where that partition is not mounted, and only the host's history points to this, it warns.",
    severity=[FAIL, WARN],
    fix="Before the host reboots, copy grub.cfg and bootuuid.cfg from the old vendor's folder to the new one's.",
)


def boot_probes() -> list[str]:
    return [
        probes.stat(_UEFI),
        probes.stat_matching(_VENDORS, "*/grub*"),
        probes.read(_INSTALLED_FROM),
        probes.read(_BOOTUPD),
        probes.block(shell_file(__file__, "boot_loader.sh"), BOOTUPD=_BOOTUPD),
    ]


def boot_loader(host: Host) -> Events:
    yield Examined(1)
    if not host.exists(_UEFI):
        return
    # Firmware falls back on BOOT, whose GRUB reads its vendor's folder too.
    files = [path for path in host.children(_VENDORS) if dirname(path).upper() != f"{_VENDORS}/BOOT".upper()]
    loaders = {dirname(path) for path in files if path.endswith(".efi")}
    configured = {dirname(path) for path in files if path.endswith("/grub.cfg")}
    has_centos_grub = bool(_CENTOS_GRUB.search(host.text(_BOOTUPD) or ""))
    # A loader that an earlier system left behind is not the one that boots.
    in_use = loaders & {f"{_VENDORS}/centos", f"{_VENDORS}/redhat"} if has_centos_grub else loaders
    if in_use and not in_use & configured:
        folder = min(in_use)
        message = f"The boot loader in {folder} has no grub.cfg beside it, so the next reboot stops at grub>."
        yield _finding(host, FAIL, message, _copy(min(configured), folder) if configured else _from_a_twin(folder))
    elif not loaders and has_centos_grub and _FEDORA_IMAGE.search(host.text(_INSTALLED_FROM) or ""):
        yield from _unseen(host)


def _unseen(host: Host) -> Events:
    """Where the EFI partition is not mounted."""
    if host.said("coreos_loader_booted"):
        yield Note(
            "The host has booted since its boot loader last changed. If that took help at grub>, mount the EFI "
            "partition at /boot/efi and check again."
        )
        return
    message = (
        "The host was installed from Fedora CoreOS, and has yet to boot with the CentOS boot loader that it has now. "
        "Unless someone has copied grub.cfg to EFI/centos, the next reboot stops at grub>. The EFI partition is not "
        "mounted, so that is not seen."
    )
    mount = shell(
        "mount /dev/disk/by-label/EFI-SYSTEM /boot/efi",
        on=Place.HOST,
        purpose="Leave it mounted, so that this check sees the copy. With mirrored boot disks, take esp-1 and then "
        "esp-2 instead.",
    )
    yield _finding(host, WARN, message, mount + _copy(f"{_VENDORS}/fedora", f"{_VENDORS}/centos"))


def _finding(host: Host, status: Status, message: str, fix: Fix) -> Finding:
    fix += by_hand(
        "On a host that already stands at grub>, first type these at its console, with its boot disk for hd0: "
        "set root=(hd0,gpt3); set prefix=(hd0,gpt3)/grub2; insmod normal; normal"
    )
    return host_finding(host, NO_BOOT_CONFIG, status, "boot loader", message, fix)


def _copy(source: str, folder: str) -> Fix:
    copy = shell(f"cp -n {command(source)}/*.cfg {command(folder)}/", on=Place.HOST, purpose="It overwrites nothing.")
    return copy + verify(shell(command("ls", f"{folder}/grub.cfg"), on=Place.HOST))


def _from_a_twin(folder: str) -> Fix:
    return by_hand(f"Copy grub.cfg to {folder} from a node that boots. Do not copy bootuuid.cfg, which names one disk.")
