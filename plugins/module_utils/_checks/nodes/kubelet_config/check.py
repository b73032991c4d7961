"""The kubelet's configuration: that it loads, that the target accepts it, and that the upgrade kept it."""

from __future__ import annotations

import contextlib
import re

from ...._formats.arguments import Flag
from ...._formats.documents import decode_text, load_documents
from ...._releases.flags import KUBELET
from ...api import FAIL, KUBERNETES, MASTER, NODE, OPENSHIFT3, POST, WARN, Code, Effect, Events, Examined, Finding, Fix
from ...api import Gap, Host, Moment, NotApplicable, NotCarried, Note, Observe, Option, Part, Place, Ref, Run
from ...api import Unreadable, by_hand, command, dig, host_check, listed, shell
from ...common.hosts.basics import RESTART_PATIENCE
from ...common.settings.configuration import ConfigFile, Configuration, as_text
from ...common.settings.diff import diff
from ...common.settings.invalid import INVALID_VALUE, Invalid, invalid_values
from ...common.settings.refusals import REFUSED_GATE, REMOVED_FLAG, REMOVED_FLAGS
from ...common.settings.values import records
from ..kubelet.files import CHURN, kubelet_of
from ..kubelet.unit import NODE_CONFIG, kubelet_probes
from .refusals import refused_settings

CONFIG_MISSING = Code(
    "config_missing",
    "The configuration file that the kubelet's unit names does not exist, so the kubelet cannot start.",
    [Effect.CANNOT_START],
    severity=[FAIL],
    fix="Have the installer write the file anew, or copy it from a healthy node of the same pool. Restart the kubelet.",
)
CONFIG_INVALID = Code(
    "config_invalid",
    "The kubelet's configuration file, or a drop-in, does not load, so the kubelet cannot start.",
    [Effect.CANNOT_START],
    severity=[FAIL],
    fix="Correct what the message names, or have the installer write the file anew. Restart the kubelet.",
)
SETTINGS_LOST = Code(
    "settings_lost",
    "Settings that the kubelet had before the upgrade are gone or have changed, because the upgrade rewrote its files.",
    severity=[WARN],
    fix="Put the settings back where the installer reads them. If the change was meant, list them in ignore_settings.",
)

# OpenShift rewrites the rest with each release, so only what administrators tune is followed there.
_TUNING = re.compile(
    r"maxPods|podsPerCore|podPidsLimit|kubeReserved|systemReserved|eviction|imageGc|cpuManager|topologyManager|"
    r"reservedSystemCPUs|allowedUnsafeSysctls",
    re.IGNORECASE,
)


@host_check(
    codes=[CONFIG_MISSING, CONFIG_INVALID, INVALID_VALUE, REMOVED_FLAG, REFUSED_GATE, SETTINGS_LOST],
    options={"ignore_settings": Option(list, (), "Settings, such as maxPods, that were changed on purpose.")},
    roles=(MASTER, NODE),
    probes=lambda run: kubelet_probes(),
    remember=True,
    moments=[Moment.BEFORE_DRAIN, Moment.AFTER_NODE],
)
def kubelet_config(host: Host, run: Run) -> Events:
    """The kubelet's configuration loads, has no flag or gate that the target refuses, and has lost no setting."""
    if host.installer.bundled:
        raise NotApplicable(f"{host.installer.name} runs the kubelet, and rancher_config reads its settings.")
    kubelet = _node_arguments(host) if host.platform == OPENSHIFT3 else kubelet_of(host)
    if kubelet is None:
        raise NotCarried("No kubelet.service was found, so the kubelet's flags are not known.", "Check by hand.")
    # OpenShift replaces the unit along with the kubelet.
    if host.platform == KUBERNETES:
        yield from refused_settings(host, run, kubelet)
        yield from (_invalid(host, fault) for fault in invalid_values(kubelet))
    for file in kubelet.files:
        if file.unread:
            reason = f"The kubelet's {file.flag.name} in {file.flag.source} {file.problem}."
            yield Gap(reason, "Check that file by hand.")
        elif file.problem:
            yield _cannot_load(host, file)
    if kubelet.loads:
        yield Examined(1)
        yield Observe(records([kubelet], run.before))
        if run.phase == POST:
            yield from _lost(host, run, kubelet)


def _invalid(host: Host, fault: Invalid) -> Finding:
    fix = by_hand(f"Correct {fault.name} in {fault.source}.") + host.installer.restart_kubelet()
    if host.installer.writes_from_inventory:
        fix = host.installer.change(Part.KUBELET, f"Correct {fault.name}", in_file=True)
    elif host.installer.reads_stored_config and fault.correction:
        fix = host.installer.change(Part.KUBELET, fault.correction, in_file=True)
    return Finding(
        INVALID_VALUE,
        status=FAIL,
        subject=host.subject(f"{fault.source}:{fault.name}"),
        message=f"{fault.source} {fault.words} The kubelet cannot start with that.",
        fix=fix,
        details={"nodes": [host.hostname]},
        affects={Ref.part(Part.KUBELET, host.name)},
        depends_on={Ref(KUBELET, name=fault.name)},
        shared_fault=fault.words,
    )


def _lost(host: Host, run: Run, kubelet: Configuration) -> Events:
    before = dig(run.before, "configurations", [])
    if not before:
        yield Note("There is no baseline, so lost settings cannot be seen.")
        return
    ignored = (*run.options["ignore_settings"], *CHURN, "featureGates", *REMOVED_FLAGS[KUBELET])
    found = diff(before[0]["settings"], kubelet.settings, ignored)
    words = {
        name: f" (was {old}, is {new})" if old and new else " (has another value)"
        for name, (old, new) in found.changed.items()
    }
    words |= {name: f" (was {old})" if old else "" for name, old in found.lost.items()}
    if changes := [name + words[name] for name in words if host.platform == KUBERNETES or _TUNING.match(name)]:
        yield Finding(
            SETTINGS_LOST,
            status=WARN,
            subject=host.subject("kubelet"),
            message=f"The kubelet has lost settings that it had before the upgrade: {listed(changes, 6)}. "
            "An upgrade rewrites the node's configuration from the cluster's, and local edits go with it.",
            fix=host.installer.change(Part.KUBELET, "Put the settings back", in_file=True),
            details={"nodes": [host.hostname], "settings": changes, "count": len(changes)},
        )


def _node_arguments(host: Host) -> Configuration:
    content, document = host.file(NODE_CONFIG) or b"", None
    with contextlib.suppress(Unreadable):
        documents = load_documents(decode_text(content, NODE_CONFIG), NODE_CONFIG)
        document = next((one for one in documents if dig(one, "kind") == "NodeConfig"), None)
    if document is None:
        raise NotApplicable(f"{NODE_CONFIG} is absent or does not parse, which is for node_config to judge.")
    flags = tuple(Flag(f"--{name}", as_text(values)) for name, values in dig(document, "kubeletArguments", {}).items())
    return Configuration(KUBELET, flags, origin=NODE_CONFIG, node=host.name, version=host.version)


def _cannot_load(host: Host, file: ConfigFile) -> Finding:
    role = "as its configuration" if file.flag.name == "--config" else "with --config-dir"
    return Finding(
        CONFIG_MISSING if file.missing else CONFIG_INVALID,
        status=FAIL,
        subject=host.subject(file.path),
        message=f"{file.path}, which {file.flag.source} gives the kubelet {role}, {file.problem}. "
        "The kubelet cannot start.",
        fix=_restore(host, file),
        details={"nodes": [host.hostname]},
        patience=RESTART_PATIENCE,
        affects={Ref.part(Part.KUBELET, host.name)},
    )


def _restore(host: Host, file: ConfigFile) -> Fix:
    installer, restart = host.installer, host.installer.restart_kubelet()
    if file.flag.name == "--config-dir":
        if file.path == file.flag.value:
            return shell(command("mkdir", "-p", file.path), on=Place.HOST) + restart
        return by_hand(f"Correct {file.path}, or move it out of its folder.") + restart
    if installer.reads_stored_config and file.path == installer.kubelet_config:
        return installer.rewrite_kubelet_config()
    if installer.writes_from_inventory:
        return installer.change(Part.KUBELET, "Correct the settings", in_file=True)
    if installer.replaces_nodes:
        anew = "If the file was changed on this node, replace the node. If new nodes have the same, correct it"
        return installer.change(Part.KUBELET, anew, in_file=True)
    return by_hand(f"Copy {file.path} from a healthy node of the same pool.") + restart
