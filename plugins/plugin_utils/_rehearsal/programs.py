"""The target's programs: found in a folder or a server tarball, and held to the target's version."""

from __future__ import annotations

import lzma
import posixpath
import re
import shutil
import sys
import tarfile
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from ...module_utils._model.errors import Unreadable
from ...module_utils._model.text import excerpt
from ...module_utils._model.versions import Version, parse_version
from .sandbox import Sandbox

KUBEADM, COREDNS = "kubeadm", "coredns"
API_SERVER, CONTROLLER_MANAGER, SCHEDULER = "kube-apiserver", "kube-controller-manager", "kube-scheduler"
KUBELET, KUBE_PROXY = "kubelet", "kube-proxy"
NAMES = (KUBEADM, API_SERVER, CONTROLLER_MANAGER, SCHEDULER, KUBELET, KUBE_PROXY, COREDNS)
_GET_THEM = "Set upgrade_guard_target_programs to the target's server tarball, or to a folder with its programs."
# Where the programs are in an unpacked server tarball, and in other folders.
_FOLDERS = ("", "bin", "server/bin", "kubernetes/server/bin")
_VERSION_OPTIONS = {KUBEADM: ["version", "-o", "short"], COREDNS: ["-version"]}
_ELF_MAGIC, _ELF_MACHINE = b"\x7fELF", slice(18, 20)
_MACHINES = {0x3E: "amd64", 0xB7: "arm64", 0x28: "arm", 0x15: "ppc64le", 0x1600: "s390x"}


@dataclass(frozen=True)
class Program:
    # Its copy in the scratch folder.
    path: Path
    version: Version


def fetch_programs(given: str, wanted: Collection[str], target: Version, scratch: Path) -> dict[str, Program]:
    """Those of the wanted ones that are there. A copy runs also where the original may not, as after a download."""
    source = Path(given)
    try:
        found = set(
            _from_folder(source, wanted, scratch) if source.is_dir() else _from_archive(source, wanted, scratch)
        )
    except OSError as error:
        raise Unreadable(f"{given} could not be read: {error.strerror or error}.", _GET_THEM) from None
    except (tarfile.TarError, EOFError, zlib.error, lzma.LZMAError):
        raise Unreadable(f"{given} is not a whole tar archive.", "Download it again, and check its checksum.") from None
    if not found:
        raise Unreadable(f"{given} holds none of Kubernetes' programs, such as kubelet or kube-apiserver.", _GET_THEM)
    return {name: _checked(scratch / name, given, target) for name in NAMES if name in found and name in wanted}


def _from_folder(folder: Path, wanted: Collection[str], scratch: Path) -> Iterator[str]:
    for name in NAMES:
        if path := next(filter(Path.is_file, (folder / inner / name for inner in _FOLDERS)), None):
            if name in wanted:
                shutil.copyfile(path, scratch / name)
            yield name


def _from_archive(archive: Path, wanted: Collection[str], scratch: Path) -> Iterator[str]:
    with tarfile.open(archive) as members:
        for member in members:
            name = posixpath.basename(member.name)
            if name in NAMES and member.isfile():
                if name in wanted and (content := members.extractfile(member)):
                    with (scratch / name).open("wb") as copy:
                        shutil.copyfileobj(content, copy)
                yield name


def _checked(path: Path, given: str, target: Version) -> Program:
    which, theirs, ours = f"The {path.name} in {given}", _machine(path), _machine(Path(sys.executable))
    if theirs is None:
        raise Unreadable(f"{which} is not a program for Linux.", _GET_THEM)
    if theirs != ours:
        fix = f"Get the programs for linux/{ours}, whatever the nodes are: they run on the controller."
        raise Unreadable(f"{which} is built for {theirs}, and the controller is {ours}.", fix)
    path.chmod(0o555)
    output = Sandbox(path.parent, {}).run(path, _VERSION_OPTIONS.get(path.name, ["--version"])).output
    said = re.search(r"(?m)^(?:Kubernetes v|CoreDNS-|v)(\d+\.\d+\.\d+)", output)
    version = parse_version(said[1]) if said else None
    if version is None:
        fix = "Check its checksum. If programs may not run in the temporary folder, set TMPDIR to another."
        raise Unreadable(f"{which} does not tell its version: {excerpt(output, 200) or 'it prints nothing'}", fix)
    if path.name != COREDNS and (version.series != target.series or target.patch not in (None, version.patch)):
        fix = f"Get the programs of {target}, or set upgrade_guard_target_version to {version}."
        raise Unreadable(f"{which} is {version}, but the target is {target}.", fix)
    return Program(path, version)


def _machine(program: Path) -> str | None:
    with program.open("rb") as file:
        header = file.read(_ELF_MACHINE.stop)
    if not header.startswith(_ELF_MAGIC):
        return None
    return _MACHINES.get(int.from_bytes(header[_ELF_MACHINE], "little"), "another architecture")
