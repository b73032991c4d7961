"""What k3s or RKE2 will read when it next starts: its unit, config.yaml and its drop-ins, and containerd's template."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from ...._evidence.installers.rancher import RANCHER_DECIDES, Bundle
from ...._releases import rancher
from ...._releases.flags import KUBE_PROXY, KUBELET
from ...._releases.known import KNOWN_THROUGH
from ...api import FAIL, KUBERNETES, PROGRAMS, Advice, Code, Effect, Events, Examined, Finding, Gap, Host, Moment
from ...api import NotApplicable, Part, Ref, Run, by_hand, excerpt, host_check, listed
from ...common.hosts.basics import host_finding
from ...common.settings.bundles import own_options, passed_on
from ...common.settings.configuration import Configuration
from ...common.settings.invalid import INVALID_VALUE, invalid_values
from ...common.settings.refusals import REFUSED_GATE, REMOVED_FLAG, REMOVED_PLUGIN, refusals
from ..kubelet.rancher import Options, bundled_kubelet, options_of, rancher_probes
from ..kubelet.release import Release, releases
from .fixes import mend, restart
from .template import STALE_TEMPLATE, template, template_probe

CONFIG_INVALID = Code(
    "config_invalid",
    "A configuration file of k3s or RKE2, or of its kubelet, does not load, so the node will not start again.",
    [Effect.CANNOT_START],
    severity=[FAIL],
    fix="Correct what the message names, or move a drop-in out of its folder. Then restart the unit.",
)
_PARTS = {program: part for part, program in PROGRAMS.items()} | {KUBE_PROXY: Part.SERVICE_PROXY}


@host_check(
    codes=[CONFIG_INVALID, REMOVED_FLAG, REFUSED_GATE, REMOVED_PLUGIN, INVALID_VALUE, STALE_TEMPLATE],
    platforms=(KUBERNETES,),
    probes=lambda run: [*rancher_probes(), template_probe()],
    moments=[Moment.BEFORE_DRAIN, Moment.AFTER_NODE],
)
def rancher_config(host: Host, run: Run) -> Events:
    """The files of k3s or RKE2 load, and have no option, flag or containerd template that the target cannot use."""
    if not isinstance(bundle := host.installer, Bundle):
        raise NotApplicable("Applies to a host of k3s or RKE2.")
    options, known = options_of(host, bundle), releases(host, run)
    yield Examined(max(1, len(options.texts)))
    kubelet = bundled_kubelet(host, bundle, options)
    problems = options.problems | {file.path: file.problem for file in kubelet.files if file.problem}
    yield from (_cannot_load(host, bundle, path, problem) for path, problem in problems.items())
    # An agent skips the keys of the control plane.
    wanted = _PARTS if bundle.control_plane else (KUBE_PROXY,)
    programs = [kubelet, *(one for one in passed_on(options.flags, bundle) if one.program in wanted)]
    for program in programs:
        yield from _invalid(host, bundle, program)
    if own := own_options(options.flags, bundle):
        skipped = [flag for flag in own.flags if flag.source != options.unit and _is_unknown(flag.name, known)]
        yield from (Advice(f"k3s no longer knows {one.name[2:]} in {one.source}, and skips it.") for one in skipped)
        programs.append(replace(own, flags=tuple(flag for flag in own.flags if flag not in skipped)))
    for program in programs:
        yield from _refused(host, bundle, options, program, known)
    yield from _replaced_lists(options)
    yield from template(host, bundle)


def _is_unknown(option: str, known: list[Release]) -> bool:
    return option in rancher.REFUSED and bool(known) and known[0].version.minor >= rancher.UNKNOWN_FROM


def _stopped(host: Host, bundle: Bundle, program: str) -> set[Ref]:
    """k3s is one process, which ends with any of its programs."""
    parts = {_PARTS.get(program, Part.KUBELET)}
    if bundle.one_program:
        parts |= {Part.KUBELET, Part.API_SERVER} if bundle.control_plane else {Part.KUBELET}
    return {Ref.part(part, host.name) for part in parts}


def _cannot_load(host: Host, bundle: Bundle, path: str, problem: str) -> Finding:
    fix = by_hand(f"Correct {path}. {RANCHER_DECIDES}") + restart(bundle)
    message = f"{path} {problem}. The node cannot start with that, and every upgrade restarts it."
    finding = host_finding(host, CONFIG_INVALID, FAIL, path, message, fix)
    return replace(finding, affects=_stopped(host, bundle, KUBELET))


def _invalid(host: Host, bundle: Bundle, program: Configuration) -> Events:
    for fault in invalid_values(program):
        fix = by_hand(f"Correct {fault.name} in {fault.source}. {RANCHER_DECIDES}") + restart(bundle)
        message = f"{fault.source} {fault.words} {program.program} cannot start with that."
        finding = host_finding(host, INVALID_VALUE, FAIL, f"{fault.source}:{fault.name}", message, fix)
        setting = Ref(program.program, name=fault.name)
        yield replace(finding, affects=_stopped(host, bundle, program.program), depends_on={setting})


def _refused(host: Host, bundle: Bundle, options: Options, program: Configuration, known: list[Release]) -> Events:
    installed = next((release.version for release in known if release.installed), None)
    ahead = known[-1].version.minor if known else KNOWN_THROUGH[1]
    refused = list(refusals(replace(program, version=installed), ahead, bundle, host.version))
    for refusal in refused:
        gives = f"{refusal.source} gives {refusal.program} {refusal.what}. {refusal.reason}"
        if not known:
            yield Gap(f"{gives}, and the host's version is not known.", "Set upgrade_guard_target_version, in quotes.")
            continue
        release = known[0 if refusal.already else -1]
        subject = host.subject(f"{refusal.source}:{refusal.program}:{refusal.name}")
        yield Finding(
            refusal.code,
            status=release.status,
            subject=subject,
            message=f"{gives}, so it will not start in {bundle.name} {release.version}.{release.assumption}",
            fix=mend(bundle, options, refusal, refused),
            details={"nodes": [host.hostname], "flag": refusal.name, "removed_in": f"1.{refusal.since}"},
            affects=_stopped(host, bundle, refusal.program) if release.installed else {subject},
            depends_on={refusal.setting},
            shared_fault=refusal.name,
        )


def _replaced_lists(options: Options) -> Events:
    lost = defaultdict(list)
    for old, later in options.replaced:
        if old.name.endswith("-arg") and old.source != later:
            lost[old.name[2:], old.source, later].append(excerpt(old.value.partition("=")[0], 60))
    for (key, earlier, later), names in lost.items():
        yield Advice(f"{key} in {later} replaces that in {earlier}, with {listed(names)}. {key}+ would add to it.")
