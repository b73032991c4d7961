"""A host's part of the rehearsal: its kubelet's settings, its manifests, the files that they name, and the patches."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...._evidence.installers.kubeadm import Kubeadm
from ...._formats.yaml_events import Malformed, load_yaml
from ...._releases.kubeadm import STRIPPED_KUBELET_FLAGS
from ...api import ABSENT, KUBERNETES, MASTER, NODE, PRE, Events, Gap, Host, Installer, NotApplicable, Observe, Run
from ...api import host_check, probes, shell_file
from ...common.hosts.basics import is_about_to_be_upgraded
from ...common.rehearsal.parts import (
    REFUSED,
    Given,
    HostPart,
    NamedFile,
    given,
    given_pod,
    is_wanted,
    leave_to_report,
    require_rehearsal,
)
from ...common.rehearsal.secrets import public_document
from ...common.settings.configuration import Configuration
from ...common.settings.manifest_files import MANIFESTS_PROBE, manifest_files
from ...common.settings.manifests import parse_static_pod
from ..kubelet.files import kubelet_of
from ..kubelet.unit import kubelet_probes


def _probes(run: Run) -> list[str]:
    if not is_wanted(run):
        return []
    named = probes.block(shell_file(__file__, "named_files.sh"), folder=Installer.manifests)
    return [*kubelet_probes(), MANIFESTS_PROBE, probes.read_matching(Kubeadm.patches, "*"), named]


@host_check(codes=[REFUSED], phases=(PRE,), platforms=(KUBERNETES,), roles=(MASTER, NODE), probes=_probes)
def host_rehearsal(host: Host, run: Run) -> Events:
    """The target's own programs, from `upgrade_guard_target_programs`, accept the settings in this host's files."""
    require_rehearsal(run, host.installer)
    if not is_about_to_be_upgraded(host, run):
        raise NotApplicable("The upgrade leaves this host as it is.")
    host.require_access("rehearsal")
    pods, patches = list(_pods(host)), {}
    for path in host.children(Kubeadm.patches) if host.installer.reads_stored_config else ():
        try:
            if path.endswith((".yaml", ".json")):
                patches[posixpath.basename(path)] = _patch(host.text(path) or "")
        except Malformed:
            yield Gap(f"{path} does not parse, so it was left out of the rehearsal.", "Correct the file.")
    yield Observe(
        HostPart(
            installer=type(host.installer).__name__,
            kubelet=_kubelet(host, run),
            pods=[given_pod(pod, run, host.installer) for pod in pods],
            files={pod.program: _named_files(host, pod.program) for pod in pods},
            patches=patches,
        )
    )
    leave_to_report()


def _kubelet(host: Host, run: Run) -> Given | None:
    """None too if a file does not load, which kubelet_config reports."""
    kubelet = kubelet_of(host)
    if kubelet is None or not kubelet.loads:
        return None
    stripped = [name for name, minor in STRIPPED_KUBELET_FLAGS.items() if run.target and run.target.minor == minor]
    flags = (flag for flag in kubelet.flags if not (flag.name in stripped and flag.source == Kubeadm.kubelet_flags))
    return given(replace(kubelet, flags=tuple(flags)))


def _pods(host: Host) -> Iterator[Configuration]:
    for file in manifest_files(host):
        pod = parse_static_pod(file.document)
        if pod and pod.flags and posixpath.basename(file.path) == f"{pod.program}.yaml":
            yield replace(pod, origin=file.path, node=host.hostname)


def _named_files(host: Host, program: str) -> dict[str, NamedFile]:
    texts, files = host.sent(f"rehearsal {program} "), {}
    for name, state in host.said(f"rehearsal:{program}").items():
        path, _, on_host = name.partition(" ")
        if state == ABSENT or path in texts:
            files[path] = NamedFile(on_host=on_host, text=texts.get(path))
    return files


def _patch(text: str) -> str:
    documents = (public_document(_without_variables(one)) for one in load_yaml(text) if one is not None)
    return "\n---\n".join(map(json.dumps, documents))


def _without_variables(patch: Any) -> Any:
    """In a JSON patch, no name tells that a value is that of a variable."""
    if not isinstance(patch, list):
        return patch
    return [step for step in patch if not (isinstance(step, dict) and "/env" in str(step.get("path")))]
