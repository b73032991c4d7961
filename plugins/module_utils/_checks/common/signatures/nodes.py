"""What a kubelet, k3s or systemd says when a node cannot work."""

from __future__ import annotations

from collections.abc import Mapping

from ...api import Fix, Part, by_hand, command, shell
from ..hosts.repairs import SYSCTL_FILE, keep_sysctl, no_swap_at_boot, restart_unit
from .signature import Program, Speaker, change_setting, do, reads_stored_config, when

_OWN_UNIT = "{unit}"


def _turn_swap_off(speaker: Speaker, names: Mapping[str, str]) -> Fix:
    place, node = speaker.installer.place, speaker.node
    off = shell("swapoff -a", on=place, machine=node)
    return no_swap_at_boot(place, node) + off + restart_unit(names["unit"], place, node)


def _set_kernel_flag(speaker: Speaker, names: Mapping[str, str]) -> Fix:
    place, node, key = speaker.installer.place, speaker.node, names["flag"].replace("/", ".")
    steps = (command("sysctl", "-w", f"{key}={names['value']}"), keep_sysctl(key, names["value"]))
    set_it = shell(*steps, on=place, machine=node, purpose="Set it, and keep it so after a reboot.")
    return set_it + by_hand("Do the same for any other that the line names.") + restart_unit(names["unit"], place, node)


_RESTORE_CONFIG = do("Restore the file that the line names, from a backup or a similar node.", restart=_OWN_UNIT)


def _rewrite_config(speaker: Speaker, names: Mapping[str, str]) -> Fix:
    return speaker.installer.rewrite_kubelet_config() or _RESTORE_CONFIG(speaker, names)


ROWS = (
    Program.KUBELET.prints(
        "swap",
        "kubernetes: pkg/kubelet/cm",
        r"[Rr]unning with swap on is not supported",
        "The kubelet refuses to run while swap is on.",
        _turn_swap_off,
    ),
    Program.KUBELET.prints(
        "cgroup_v1",
        "kubernetes: pkg/kubelet/apis/config/validation",
        r"configured to not run on a host using cgroup v1",
        "The host uses cgroup v1, on which this kubelet does not start by default.",
        change_setting(
            "Boot with systemd.unified_cgroup_hierarchy=1. Until you can, set failCgroupV1: false", in_file=True
        ),
    ),
    Program.NODE.prints(
        "cgroup_driver",
        "kubernetes: pkg/kubelet/dockershim; opencontainers/runc",
        r"cgroup driver: \W{0,3}\w+\W{0,3} is different from|expected cgroupsPath to be of format"
        r"|cgroup-parent for systemd cgroup should be a valid slice|systemd cgroup manager conflicts with",
        "The kubelet and the container runtime use different cgroup drivers.",
        change_setting(
            "Set the runtime to systemd (containerd: SystemdCgroup = true), and cgroupDriver: systemd", in_file=True
        ),
    ),
    Program.NODE.prints(
        "cgroup_missing",
        "kubernetes: pkg/kubelet/cm; k3s: pkg/cgroups",
        r"[Ff]ailed to find \w+ cgroup|Cgroup subsystem not mounted|has some missing (?:paths|controllers)",
        "A cgroup controller that the kubelet needs is not enabled.",
        do("Enable the controller on the kernel's command line, as with cgroup_enable=memory, and reboot."),
    ),
    Program.NODE.prints(
        "cgroup_v2",
        "opencontainers/runc: libcontainer/cgroups",
        r"mountpoint for \w+ not found",
        "This kubelet or runtime looks for cgroup v1, which the host does not mount.",
        do("Upgrade it to a version that knows cgroup v2. Until then, boot with systemd.unified_cgroup_hierarchy=0."),
    ),
    Program.KUBELET.prints(
        "resolv_conf",
        "kubernetes/kubeadm: issue 1124",
        r"open (?P<file>/[\w./-]{0,80}resolv\.conf): no such file",
        "The kubelet's resolvConf is {file}, which the node lacks, so no pod starts there.",
        do("Start systemd-resolved on the node if it makes {file}. Otherwise point resolvConf at a file that exists."),
    ),
    Program.KUBELET.prints(
        "credential_provider",
        "kubernetes: pkg/credentialprovider/plugin",
        r"plugin binary executable (?P<file>\S+) did not exist",
        "The kubelet's image credential provider {file} is not installed.",
        change_setting("Install it, or remove --image-credential-provider-config"),
    ),
    Program.KUBELET.prints(
        "node_renamed",
        "kubernetes: plugin/pkg/admission/noderestriction",
        r"node \W{1,3}(?P<old>[\w.-]+)\W{1,3} is not allowed to modify node \W{1,3}(?P<new>[\w.-]+)",
        "The kubelet calls its node {new}, but its certificate is for {old}.",
        change_setting("Set --hostname-override={old}"),
    ),
    Program.KUBELET.prints(
        "kubelet_client_expired",
        "kubernetes: pkg/kubelet/certificate/bootstrap",
        r"existing bootstrap client certificate.{0,80} is expired|unable to load bootstrap kubeconfig",
        "The kubelet's kubeconfig is missing or has no valid client certificate, and it cannot ask for a new one.",
        when(
            reads_stored_config,
            do(
                "On a control-plane node, run kubeadm kubeconfig user --org system:nodes --client-name, followed "
                "by system:node: and this node's name. Save its output as this node's /etc/kubernetes/kubelet.conf, "
                "and move /var/lib/kubelet/pki/kubelet-client-current.pem out of its folder.",
                restart=_OWN_UNIT,
            ),
            do("Give the kubelet a new kubeconfig, or join the node again, with the tool that installed it."),
        ),
        follows=(Part.CERTIFICATES,),
    ),
    Program.KUBELET.prints(
        "kubelet_config_unreadable",
        "kubernetes: cmd/kubelet/app",
        r"failed to load [Kk]ubelet config file",
        "The kubelet's configuration file is missing, or does not parse.",
        _rewrite_config,
    ),
    Program.KUBELET.prints(
        "checkpoint",
        "kubernetes: pkg/kubelet/cm/cpumanager and memorymanager",
        r"delete the (?P<manager>CPU|memory) manager checkpoint file \W{0,3}(?P<file>/[\w./-]+_manager_state)",
        "The {manager} manager's checkpoint does not fit its policy or this release.",
        do("Drain the node.", on_node=["mv --backup=numbered {file} /root"], restart=_OWN_UNIT),
    ),
    Program.KUBELET.prints(
        "kernel_defaults",
        "kubernetes: pkg/kubelet/cm",
        r"[Ii]nvalid kernel flag: (?P<flag>[\w/]+), expected value: (?P<value>\d+)",
        "With protectKernelDefaults, the kubelet needs {flag} to be {value}.",
        _set_kernel_flag,
    ),
    Program.ANY.prints(
        "inotify",
        "kubernetes: cAdvisor and fsnotify",
        r"inotify_(?:init|add_watch).{0,200}: (?:too many open|no space left)|(?:fsnotify|file) watcher: too many open",
        "The node has run out of inotify instances or watches.",
        do(
            "Raise the limits, and keep them so after a reboot.",
            on_node=[
                keep_sysctl("fs.inotify.max_user_instances", "8192"),
                keep_sysctl("fs.inotify.max_user_watches", "1048576"),
                f"sysctl -p {SYSCTL_FILE}",
            ],
        ),
    ),
    Program.KUBELET.prints(
        "manifest_unparsable",
        "kubernetes: pkg/kubelet/config",
        r"(?P<file>/[\w./-]{1,200}): couldn't parse as pod",
        "The kubelet cannot parse {file}, so it runs no pod for it.",
        do("Correct {file} at the place that the line names, or restore it. The kubelet then starts the pod."),
    ),
    Program.KUBELET.prints(
        "services_not_read",
        "kubernetes: pkg/kubelet/kubelet_pods.go; issue 127316",
        r"services have not yet been read at least once|field label not supported: spec\.clusterIP",
        "The kubelet cannot list Services, as when one of 1.31 or later talks to an older API server.",
        do("Upgrade every API server before any kubelet. Until then, put the older kubelet back on this node."),
        follows=(Part.API_SERVER,),
    ),
    Program.SYSTEMD.prints(
        "executable_missing",
        "systemd: src/core/execute.c",
        r"Failed (?:to locate executable|at step EXEC)|status=203/EXEC",
        "systemd cannot run the unit's program: it is missing, not executable or refused by SELinux.",
        do("Install the package again, or correct ExecStart. For a file that was copied in, run restorecon on it."),
    ),
    Program.ANY.prints(
        "glibc",
        "glibc: the dynamic loader",
        r"version `GLIBC_[\d.]+' not found|undefined symbol: seccomp_\w+|CPU does not support x86-64-v\d",
        "The program was built for a newer system or processor than this node's.",
        do("Upgrade the library that the line names, or the machine's CPU model, or use a build that fits it."),
    ),
    Program.K3S.prints(
        "node_password",
        "k3s: pkg/agent/config",
        r"Node password rejected",
        "The server has another password on record for this node's name.",
        do("Restore /etc/rancher/node/password, or delete the node's node-password Secret in kube-system."),
    ),
    Program.K3S.prints(
        "bootstrap_data",
        "k3s: pkg/cluster",
        r"newer than datastore and could cause a cluster outage",
        "Files under the server's folder are newer than the datastore's copies.",
        do(
            "Move the files that the line names out of the way; they are restored from the datastore.",
            restart=_OWN_UNIT,
        ),
    ),
    Program.K3S.prints(
        "server_not_member",
        "k3s: pkg/etcd",
        r"this server is (?:a )?not a member of the etcd cluster",
        "etcd knows this server by another name or address than it has now.",
        do("Give it the address and the name that the line lists, with node-ip and node-name in config.yaml."),
    ),
    Program.K3S.prints(
        "learner_waits",
        "k3s: pkg/etcd",
        r"etcdserver: too many learner members in cluster",
        "This server cannot join etcd until another, which is still a learner, has finished joining.",
        do(
            "Find the learner with etcdctl member list. Get that server running so that it catches up or, if it is "
            "gone for good, delete its Node, which removes its member. This server then joins by itself."
        ),
    ),
    Program.K3S.prints(
        "server_token",
        "k3s: pkg/cluster",
        r"bootstrap data already found and encrypted with different token",
        "The server was started with another token than the one that the datastore was made with.",
        do("Set token in config.yaml to the original, which a working server has in its server/token file."),
    ),
    Program.K3S.prints(
        "servers_differ",
        "k3s: pkg/cluster",
        r"critical configuration value mismatch",
        "This server's cluster-wide settings differ from the other servers'.",
        do("Give it the same arguments as the others. Running the install script without them drops them."),
    ),
)
