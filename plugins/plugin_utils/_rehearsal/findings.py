"""What the programs' answers come to."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...module_utils._checks.common.rehearsal.parts import REFUSED
from ...module_utils._checks.common.settings.manifests import PARTS
from ...module_utils._evidence.installers.kubeadm import SECTIONS
from ...module_utils._evidence.installers.profile import Installer
from ...module_utils._model.findings import Events, Examined, Finding, Gap, Note
from ...module_utils._model.fixes import Fix, by_hand, shell
from ...module_utils._model.refs import Part, Ref
from ...module_utils._model.statuses import FAIL, WARN
from ...module_utils._model.text import command, excerpt, listed, sentence
from .answers import Tried
from .programs import COREDNS, KUBEADM, KUBELET, Program
from .stand_ins import unread_files
from .trial import Verdict
from .trials import CONFIG_MAP, KUBEADM_CONFIG, Parts

# The rehearsal runs phases of `kubeadm init`, which validates what an upgrade only decodes.
_OF_VALIDATION = re.compile(r": (Invalid|Required|Unsupported) value")


def events_of(tried: Sequence[Tried], parts: Parts, programs: Mapping[str, Program]) -> Events:
    alike: dict[tuple[str, str], list[Tried]] = defaultdict(list)
    for one in tried:
        trial = one.trial
        yield Examined(1, trial.host)
        if one.answer.verdict is Verdict.REFUSED:
            alike[trial.program, one.answer.quote].append(one)
        elif one.answer.verdict is Verdict.UNKNOWN:
            reason = f"It is not known whether the new {trial.program} accepts its settings. {_quote(one)}"
            yield Gap(reason, "Try these settings on a test node.", trial.host)
        if unread := unread_files(trial):
            yield Note(f"{trial.program} was rehearsed without {listed(unread)}, which was not read.", trial.host)
    for (name, _), refusals in alike.items():
        yield from _refused(refusals, parts, f"{name} {programs[name].version}")


def _quote(one: Tried) -> str:
    return sentence(excerpt(one.answer.quote, 700))


def _is_on_host(one: Tried) -> bool:
    return bool(one.trial.host) and not one.place.startswith(CONFIG_MAP)


def _refused(refusals: Sequence[Tried], parts: Parts, program: str) -> Iterator[Finding]:
    """One fault that is both in a ConfigMap and in the files that were written from it is told once."""
    on_hosts = {(one.trial.host, one.place): one for one in refusals if _is_on_host(one)}
    shared = {one.place: one for one in refusals if not _is_on_host(one)}
    for one in shared.values():
        hosts = sorted({host for host, _place in on_hosts if host})
        copies = f"Do the same in {listed({place for _host, place in on_hosts})} on {listed(hosts)}." if hosts else ""
        yield _finding(one, None, parts.installer(None), program, by_hand(copies))
    for one in () if shared else on_hosts.values():
        yield _finding(one, one.trial.host, parts.installer(one.trial.host), program, Fix())


def _finding(one: Tried, host: str | None, installer: Installer, program: str, further: Fix) -> Finding:
    name, place = one.trial.program, one.place
    outcome = {KUBEADM: "The upgrade will stop.", COREDNS: "Its new pods will not start."}.get(
        name, "It will not start."
    )
    # A manifest's flags come from the inventory, but the installer's templates for other files suit each release.
    is_rewritten = installer.writes_from_inventory and not place.startswith(installer.manifests)
    is_certain = not (host and (is_rewritten or installer.replaces_nodes))
    if not is_certain:
        outcome = f"{installer.name} writes that anew; if your settings bring the fault back, {name} will not start."
    elif name == KUBEADM and _OF_VALIDATION.search(one.answer.quote):
        is_certain, outcome = False, "kubeadm upgrade does not validate that, and may write manifests that do not work."
    subject = Ref.on_host(host, f"{place}:{name}") if host else Ref(name, name=_config_map(place))
    return Finding(
        REFUSED,
        status=FAIL if is_certain else WARN,
        subject=subject,
        message=f"{program} refuses what it gets from {place}: {_quote(one)} {outcome}",
        fix=_fix(name, place, installer) + further,
        details={"program": name, "place": place, "quote": one.answer.quote},
        host=host,
        affects={subject},
        shared_fault=f"{name} {one.answer.quote}",
    )


def _config_map(place: str) -> str:
    return place.removeprefix(CONFIG_MAP).partition(",")[0] if place.startswith(CONFIG_MAP) else ""


def _fix(program: str, place: str, installer: Installer) -> Fix:
    if name := _config_map(place):
        section = f" under {SECTIONS[PARTS[program]]}" if place == KUBEADM_CONFIG and program in PARTS else ""
        show = command("kubectl", "get", "configmap", "-n", "kube-system", name, "-o", "yaml")
        return by_hand(f"Correct it{section} in {place}, with kubectl edit.") + shell(show, purpose="To see it:")
    if program == KUBELET and installer.writes_from_inventory:
        return installer.change(Part.KUBELET, "Correct it", in_file=place == installer.kubelet_config)
    if program in PARTS and (place.startswith(installer.manifests) or not place.startswith("/")):
        return installer.change(PARTS[program], "Correct it")
    return by_hand(f"Correct it in {place}.")
