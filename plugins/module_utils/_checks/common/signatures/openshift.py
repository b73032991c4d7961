"""What the machine-config daemon says, and CRI-O of what that wrote."""

from __future__ import annotations

from collections.abc import Mapping

from ...api import Fix, Place, back_up, by_hand, command, risk, shell, verify, way_back
from ..openshift.fixes import NO_WAY_BACK, as_root_on
from .bootstrap import START_AGAIN
from .signature import Program, Speaker

PULL_SECRET = "/var/lib/kubelet/config.json"
_DAEMON = "openshift/machine-config-operator: pkg/daemon"
_DAEMON_POD = Program.MACHINE_CONFIG | Program.POD
_FORCE = "touch /run/machine-config-daemon-force"
# No MachineConfig writes it, so the daemon does not take it for drift.
_CRUN_DROP_IN = "/etc/crio/crio.conf.d/99-use-crun.conf"


def rewrite_node(node: str, file: str = "") -> Fix:
    """Has the daemon pass over what it finds on the disk, and write its configuration anew."""
    warning = risk(
        "The node is drained and rebooted, and what was changed by hand in the files of its MachineConfigs is lost."
    )
    if not file:
        return warning + as_root_on(node, _FORCE, "Have the daemon write the node's files anew.")
    purpose = (
        f"Keep a copy of {file}, and have the daemon write it anew. Put a change that is meant into a MachineConfig."
    )
    return warning + as_root_on(node, f"{back_up(file)} && {_FORCE}", purpose)


def use_crun(node: str) -> Fix:
    """For a node on which CRI-O does not start, so that no debug pod does."""
    write = command("printf", r'[crio.runtime]\ndefault_runtime = "crun"\n')
    switch = f"command -v crun && {write} > {_CRUN_DROP_IN} && systemctl restart crio"
    purpose = "Make crun the default, as root over SSH. This changes nothing on a node without crun."
    fix = shell(switch, on=Place.NODE, machine=node, purpose=purpose)
    fix += verify(shell("systemctl is-active crio", on=Place.NODE, machine=node))
    return fix + way_back(shell(f"rm {_CRUN_DROP_IN}", on=Place.NODE, machine=node))


def repair_pull_secret(registries: str) -> Fix:
    secret = "secret/pull-secret -n openshift-config"
    extract = (
        f'folder=$(mktemp -d) && oc extract {secret} --to="$folder" && cp "$folder"/.dockerconfigjson "$folder"/old'
    )
    correct = (
        f"In $folder/.dockerconfigjson, set auth of {registries} to the base64 of user:password, or remove that entry. "
        "A placeholder takes the base64 of any two words with a colon between them."
    )
    write = f'oc set data {secret} --from-file=.dockerconfigjson="$folder"/'
    fix = risk("The folder holds the cluster's logins: delete it afterwards.")
    return fix + shell(extract) + by_hand(correct) + shell(f"{write}.dockerconfigjson") + way_back(shell(f"{write}old"))


def _node(speaker: Speaker) -> str:
    """The operator's other pods repeat what the daemon of another node said."""
    return speaker.node if not speaker.workload or speaker.workload.name == "machine-config-daemon" else ""


def _other_image(speaker: Speaker, _names: Mapping[str, str]) -> Fix:
    look = "journalctl -u rpm-ostreed -u ostree-finalize-staged -n 100 --no-pager"
    return as_root_on(_node(speaker), look, "See why the new system was not staged.") + by_hand(
        f"Mend that, such as a full /boot. Then, on the node, this has it drained, updated and rebooted: {_FORCE}"
    )


def _missing_config(speaker: Speaker, names: Mapping[str, str]) -> Fix:
    return by_hand(
        f"The node keeps its configuration in /etc/machine-config-daemon/currentconfig. If that is {names['config']}, "
        "create the MachineConfig again from it, and mind that it holds the pull secret. If not, set the node's "
        "annotations machineconfiguration.openshift.io/currentConfig and desiredConfig to its pool's configuration, "
        f"and on the node, which is then drained and rebooted: {_FORCE}"
    )


def _layered_packages(speaker: Speaker, _names: Mapping[str, str]) -> Fix:
    return as_root_on(_node(speaker), "rpm-ostree status", "See which packages are layered or overridden.") + by_hand(
        "If a MachineConfig's extensions ask for the package, take it out there. Otherwise remove it on the node with "
        "rpm-ostree uninstall or rpm-ostree override reset. The daemon tries again by itself."
    )


def _past_the_bug(_speaker: Speaker, _names: Mapping[str, str]) -> Fix:
    advice = "Nothing on the node is at fault. Send the update to a later release: 4.4 has the fix after 4.4.0-rc.6."
    retarget = by_hand("Give one that it lists to oc adm upgrade as --to, with --allow-upgrade-with-warnings.")
    return by_hand(advice) + shell("oc adm upgrade") + retarget + NO_WAY_BACK


def _unreadable_pull_secret(speaker: Speaker, _names: Mapping[str, str]) -> Fix:
    if speaker.installing:
        return by_hand(
            f"In pullSecret of install-config.yaml, each auth must be the base64 of user:password. {START_AGAIN}"
        )
    return repair_pull_secret("the login that is malformed") + by_hand(
        f"A stuck node does not get the new secret: copy that file to {PULL_SECRET} there too."
    )


def _missing_runtime(speaker: Speaker, names: Mapping[str, str]) -> Fix:
    if names["runtime"] == "crun":
        return by_hand(
            "Install crun, or set default_runtime under /etc/crio to a runtime that the node has. Then restart crio."
        )
    source = by_hand(
        f"Change default_runtime from {names['runtime']} where it comes from, or the next node fails alike. On "
        "OpenShift that is a ContainerRuntimeConfig, or a MachineConfig whose name starts with 00-override."
    )
    return use_crun(speaker.node) + source


ROWS = (
    _DAEMON_POD.prints(
        "os_image_mismatch",
        _DAEMON,
        r"expected target osImageURL",
        "The node booted another system image than its configuration names.",
        _other_image,
    ),
    _DAEMON_POD.prints(
        "file_drift",
        _DAEMON,
        r"(?:content|mode) mismatch for file:? \W{0,3}(?P<file>/[\w./@-]*\w)",
        "{file} on the node is not what its MachineConfig says.",
        lambda speaker, names: rewrite_node(_node(speaker), names["file"]),
    ),
    _DAEMON_POD.prints(
        "rendered_config_missing",
        _DAEMON,
        r"machineconfig\S{0,60} \W{1,3}(?P<config>rendered-[\w-]+)\W{1,3} not found",
        "The node's configuration {config} no longer exists in the cluster.",
        _missing_config,
    ),
    _DAEMON_POD.prints(
        "layered_packages",
        "coreos/rpm-ostree",
        r"Could not depsolve transaction|error: Packages not found",
        "A package that was layered on the node does not fit the new system image.",
        _layered_packages,
    ),
    _DAEMON_POD.prints(
        "backup_not_restored",
        _DAEMON,
        (r"\.mcdorig ", "invalid cross-device link"),
        "That is bug 1817455 of the machine-config daemon, which cannot put back a file that it saved.",
        _past_the_bug,
    ),
    (Program.MACHINE_CONFIG | Program.BOOTSTRAP).prints(
        "pull_secret_unreadable",
        "openshift/oc: pkg/cli/image",
        r"unable to load --registry-config|\* illegal base64 data at input byte",
        "The pull secret cannot be read: a login in it is not a user and a password in base64.",
        _unreadable_pull_secret,
    ),
    Program.RUNTIME.prints(
        "oci_runtime_missing",
        "cri-o: pkg/config",
        r"runtime validation: \W{1,3}(?P<runtime>[\w.-]+)\W{1,3} not found in \$PATH",
        "CRI-O is set to use {runtime}, which the node does not have.",
        _missing_runtime,
    ),
)
