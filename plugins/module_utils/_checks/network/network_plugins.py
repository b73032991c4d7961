"""The programs that give a pod its network. Running pods do not need them, so a missing one shows at the next pod."""

from __future__ import annotations

import json
from dataclasses import replace

from ..api import FAIL, KUBERNETES, MASTER, NODE, Code, Effect, Events, Examined, Finding, Fix, Host, Json, Moment
from ..api import NotApplicable, Note, Part, Ref, Run, by_hand, dig, entries, excerpt, host_check, listed, probes
from ..api import shell_file
from ..common.hosts.basics import RESTART_PATIENCE, host_finding

PLUGIN_MISSING = Code(
    "plugin_missing",
    "The CNI configuration names a plugin that is not on the node, so no new pod there gets a network.",
    effects=[Effect.NETWORK_DOWN],
    severity=[FAIL],
    fix="Put the plugin back, or point containerd's bin_dir at the folder that has it.",
)
UNPARSABLE = Code(
    "unparsable",
    "The CNI configuration is not valid JSON, so the runtime has no network for pods and the node is not Ready.",
    effects=[Effect.NETWORK_DOWN, Effect.CANNOT_START],
    severity=[FAIL],
    fix="Correct or restore the file, or have the network plugin's pod write it again.",
)
_CONTAINERD, _CONFIGS = "/etc/containerd/config.toml", "/etc/cni/net.d"
# These run their ipam as a program. Others may have it built in, as azure-vnet has azure-cns.
_RUN_THEIR_IPAM = ("bridge", "calico", "host-device", "ipvlan", "macvlan", "ptp", "vlan")


@host_check(
    codes=[PLUGIN_MISSING, UNPARSABLE],
    platforms=[KUBERNETES],
    roles=[MASTER, NODE],
    probes=lambda run: [
        probes.block(shell_file(__file__, "network_plugins.sh"), containerd=_CONTAINERD, configs=_CONFIGS)
    ],
    moments=[Moment.AFTER_NODE],
)
def network_plugins(host: Host, run: Run) -> Events:
    """On a node with containerd, each plugin that the CNI configuration names is where containerd looks for it."""
    host.require_access("cni")
    configs, folders = host.sent("cni config "), list(host.said("cni_folder"))
    if host.installer.brings_runtime or not configs:
        raise NotApplicable(f"Applies to a node whose containerd reads {_CONTAINERD} and a file in {_CONFIGS}.")
    # Saved files seldom include programs.
    if not host.running and not host.said("cni_plugin"):
        raise NotApplicable("The host's saved files hold no CNI plugin.")
    # This raises for a folder that may not be listed.
    for folder in folders:
        host.children(folder)
    for path, text in configs.items():
        yield Examined(1)
        try:
            wanted = _plugins_in(json.loads(text))
        except json.JSONDecodeError as error:
            message = f"{path} is not valid JSON near line {error.lineno}, so no new pod gets a network."
            fix = by_hand(f"Correct {path}, or delete the network plugin's pod on this node if that writes the file.")
            yield _finding(host, UNPARSABLE, path, message, fix)
            continue
        if not wanted:
            yield Note(f"{path} names no plugin that could be made out.")
        if missing := [excerpt(name, 60) for name in wanted if name not in host.said("cni_plugin")]:
            message = (
                f"{path} needs the plugin {listed(missing)}, which is not in {' or '.join(folders)}. The pods that "
                "run keep their network, but no new pod gets one."
            )
            fix = by_hand(
                f"Put {listed(missing)} back in {folders[0]}: from the package of the CNI plugins, or by deleting the "
                f"network plugin's pod on this node if that installs it. If it lies in another folder, set bin_dir "
                f"in {_CONTAINERD} to that, and restart containerd."
            )
            yield _finding(host, PLUGIN_MISSING, path, message, fix)


def _finding(host: Host, code: Code, path: str, message: str, fix: Fix) -> Finding:
    affects = {Ref.node(host.name), Ref.part(Part.NETWORK_PLUGIN, host.name)}
    return replace(host_finding(host, code, FAIL, path, message, fix), patience=RESTART_PATIENCE, affects=affects)


def _plugins_in(config: Json) -> list[str]:
    """Other objects in the file have a type too, such as Calico's policy, and those are no programs."""
    names = []
    for plugin in entries(config, "plugins") or [config]:
        names.append(dig(plugin, "type", ""))
        if names[-1] == "flannel":
            names += [dig(plugin, "delegate.type", "bridge"), dig(plugin, "ipam.type", "host-local")]
        if names[-1] in _RUN_THEIR_IPAM:
            names.append(dig(plugin, "ipam.type", ""))
    return list(dict.fromkeys(filter(None, names)))
