"""The manifests that the target's kubeadm writes, beside those that run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ...module_utils._checks.common.rehearsal.parts import WILL_CHANGE
from ...module_utils._checks.common.settings.configuration import Configuration
from ...module_utils._checks.common.settings.diff import Diff, diff
from ...module_utils._checks.common.settings.manifests import PARTS, additions
from ...module_utils._checks.kubeadm.additions import is_proxy
from ...module_utils._evidence.installers.kubeadm import SECTIONS, Kubeadm
from ...module_utils._formats.arguments import Flag
from ...module_utils._model.findings import Advice, Events, Finding
from ...module_utils._model.fixes import by_hand
from ...module_utils._model.refs import Ref
from ...module_utils._model.statuses import WARN
from ...module_utils._model.text import listed
from .trials import KUBEADM_CONFIG, Parts, Written, rendered_pod


@dataclass(frozen=True)
class Rewrite:
    """What the upgrade does to one manifest on one node."""

    program: str
    node: str
    # Of what kubeadm would not write unasked.
    added: Diff
    # kubeadm's own flags that will name another file, each with the old path and the new.
    moved: dict[str, tuple[str, str]]

    @property
    def keeps_all(self) -> bool:
        """kubeadm copies proxy variables from its own environment."""
        return all(map(is_proxy, (*self.added.lost, *self.added.changed)))


def rewrites(parts: Parts, written: Written) -> Iterator[Rewrite]:
    for host, files in written.items():
        for pod in parts.running(host):
            program = pod["program"]
            if rendered := rendered_pod(files, program):
                flags = tuple(Flag(*flag) for flag in pod["flags"])
                old, new = Configuration(program, flags, surroundings=pod["surroundings"]).settings, rendered.settings
                added = additions(program, old)
                moved = {
                    name: (path, new[name])
                    for name, path in old.items()
                    if name not in added and path.startswith("/") and new.get(name, path) != path
                }
                yield Rewrite(program, pod["node"], diff(added, additions(program, new)), moved)


def events_of(found: list[Rewrite], parts: Parts) -> Events:
    """What the manifests lose is for kubeadm_config to tell, which knows what may go."""
    if any(part["patches"] for part in parts.hosts.values()):
        yield Advice(f"The rehearsal applied the patches. Give every kubeadm upgrade --patches {Kubeadm.patches}.")
    by_program = defaultdict(list)
    for rewrite in found:
        by_program[rewrite.program].append(rewrite)
    for program, each in by_program.items():
        if gained := sorted({name for rewrite in each for name in rewrite.added.gained}):
            yield Advice(f"With the upgrade, {program} gains {listed(gained, 8)}.")
        if moved := {name: paths for rewrite in each for name, paths in rewrite.moved.items()}:
            nodes = sorted(rewrite.node for rewrite in each if rewrite.moved)
            changes = [f"{name} from {old} to {new}" for name, (old, new) in moved.items()]
            yield Finding(
                WILL_CHANGE,
                status=WARN,
                subject=Ref(program),
                message=f"On {listed(nodes)}, the upgrade changes {program}'s {listed(changes, 4)}.",
                fix=by_hand(f"To keep it, add it under {SECTIONS[PARTS[program]]}.extraArgs in {KUBEADM_CONFIG}."),
                details={"nodes": nodes, "settings": list(moved)},
                affects=Ref.nodes(nodes),
            )
