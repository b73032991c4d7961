"""What a container runtime says, and what a kubelet says of it."""

from __future__ import annotations

from ...api import Part
from .signature import Program, do

ROWS = (
    (Program.NODE | Program.POD).prints(
        "cri_unimplemented",
        "kubernetes: cri-client",
        r"unknown service runtime\.v1(?:alpha2)?\.\w+Service|CRI v1 \w+ API is not implemented",
        "The runtime does not serve the kubelet's CRI: it is too old, or its CRI plugin is off or failed to load.",
        do(
            "Upgrade the runtime (containerd 1.6, CRI-O 1.26 or cri-dockerd 0.3 at least), take cri out of "
            "disabled_plugins in /etc/containerd/config.toml, and restart the runtime and the kubelet."
        ),
    ),
    Program.KUBELET.prints(
        "no_runtime_endpoint",
        "kubernetes: cmd/kubelet/app",
        r"container runtime endpoint address was not specified|[Uu]sing dockershim is not supported"
        r"|unsupported CRI runtime|dial unix:? (?:missing address|\S*dockershim\.sock)",
        "The kubelet has no CRI runtime to use: dockershim went in 1.24.",
        do(
            "Install containerd, CRI-O or cri-dockerd, and give its socket to the kubelet's "
            "--container-runtime-endpoint."
        ),
    ),
    Program.RUNTIME.prints(
        "runtime_config_invalid",
        "containerd: cmd/containerd/server/config",
        r"failed to (?:load|unmarshal) TOML",
        "containerd cannot parse its configuration.",
        do("Correct /etc/containerd/config.toml at the line and column given, or restore it.", restart="containerd"),
    ),
    Program.RUNTIME.prints(
        "runtime_config_outdated",
        "containerd: pkg/cri/config",
        r"invalid (?:plugin|cri image) config|invalid (?:disabled )?plugin (?:key )?URI|`mirrors` cannot be set when",
        "This containerd refuses a setting in /etc/containerd/config.toml.",
        do("In /etc/containerd/config.toml, remove or convert the setting that the line names.", restart="containerd"),
    ),
    Program.POD_START.prints(
        "runtime_shim_removed",
        "containerd: runtime/v2",
        r"runtime \W{0,3}(?P<runtime>io\.containerd\.[\w.]+)\W{0,3} binary not installed",
        "containerd is set to the runtime {runtime}, which is not installed. Version 2 has no v1 shims.",
        do("In /etc/containerd/config.toml set runtime_type to io.containerd.runc.v2, or install the shim."),
    ),
    Program.POD_START.prints(
        "runtime_handler_missing",
        "containerd: internal/cri/config",
        r"no runtime for \W{1,3}(?P<handler>[\w-]+)\W{1,3} is configured",
        "The node's containerd has no runtime {handler}, which the pod's RuntimeClass names.",
        do("Put {handler} back in containerd's configuration on the node, and restart containerd."),
    ),
    Program.POD_START.prints(
        "sandbox_lost",
        "kubernetes: pkg/kubelet/kuberuntime",
        r"Pod sandbox changed, it will be killed",
        "Its sandbox keeps being killed, most often because the kubelet's and the runtime's cgroup drivers differ.",
        do("On the node, give the runtime the kubelet's cgroup driver (containerd: SystemdCgroup). Restart both."),
        follows=(Part.RUNTIME,),
    ),
    (Program.NODE | Program.POD).prints(
        "docker_api",
        "moby/moby: the API's version middleware",
        r"client version [\d.]+ is too old\. Minimum supported API version",
        "The node's Docker no longer serves the API version that its client asks for.",
        do("Upgrade the client, such as cri-dockerd, or put the earlier Docker back."),
    ),
    Program.POD_START.prints(
        "runc_in_lxc",
        "opencontainers/runc: issue 4972",
        r"open sysctl [\w.]+ file: reopen fd \d+: permission denied",
        "The node is an LXC container, whose AppArmor profile refuses what a newer runc does.",
        do("Upgrade LXC, Incus or Proxmox on the machine that runs the node, for its newer AppArmor profile."),
    ),
    Program.RUNTIME.prints(
        "apparmor_parser",
        "containerd: contrib/apparmor",
        r"apparmor_parser\W{1,3}: executable file not found",
        "The node has AppArmor on, but lacks apparmor_parser.",
        do("Install the package apparmor, or apparmor-parser, on the node, and restart the runtime."),
    ),
)
