"""What the machine-config daemon says, and CRI-O of what that wrote."""

from __future__ import annotations

from .signature import Program, do

_DAEMON = "openshift/machine-config-operator: pkg/daemon"
_DAEMON_POD = Program.MACHINE_CONFIG | Program.POD

ROWS = (
    _DAEMON_POD.prints(
        "os_image_mismatch",
        _DAEMON,
        r"expected target osImageURL",
        "The node booted another system image than its configuration names.",
        do(
            "Read on the node why the update was not staged: journalctl -u rpm-ostreed -u ostree-finalize-staged. "
            "When that is fixed, touch /run/machine-config-daemon-force there, which updates and reboots it."
        ),
    ),
    _DAEMON_POD.prints(
        "file_drift",
        _DAEMON,
        r"(?:content|mode) mismatch for file:? \W{0,3}(?P<file>/[\w./@-]*\w)",
        "{file} on the node is not what its MachineConfig says.",
        do("Restore {file}, or touch /run/machine-config-daemon-force on the node, which rewrites and reboots it."),
    ),
    _DAEMON_POD.prints(
        "rendered_config_missing",
        _DAEMON,
        r"machineconfig\S{0,60} \W{1,3}(?P<config>rendered-[\w-]+)\W{1,3} not found",
        "The node's configuration {config} no longer exists in the cluster.",
        do("Make it again from /etc/machine-config-daemon/currentconfig on the node."),
    ),
    _DAEMON_POD.prints(
        "layered_packages",
        "coreos/rpm-ostree",
        r"Could not depsolve transaction|error: Packages not found",
        "A package that was layered on the node does not fit the new system image.",
        do("On the node, find it with rpm-ostree status, and remove it with rpm-ostree uninstall or override reset."),
    ),
    Program.RUNTIME.prints(
        "oci_runtime_missing",
        "cri-o: pkg/config",
        r"runtime validation: \W{1,3}(?P<runtime>[\w.-]+)\W{1,3} not found in \$PATH",
        "CRI-O is set to use {runtime}, which the node does not have.",
        do(
            "Install {runtime}, or set default_runtime to one that the node has, such as crun: the last file that sets "
            "it counts. Then restart crio. If a MachineConfig or a ContainerRuntimeConfig writes that file, change "
            "or delete that too, or the next node fails alike.",
            on_node=["grep -r default_runtime /etc/crio"],
        ),
    ),
)
