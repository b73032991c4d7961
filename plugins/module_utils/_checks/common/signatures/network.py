"""What network plugins, kube-proxy and CoreDNS say."""

from __future__ import annotations

from collections.abc import Mapping

from ...api import Fix, Part, Ref, by_hand
from ..settings.corefile import correct_corefile
from .signature import Program, Speaker, change_setting, do, when


def _correct_corefile(speaker: Speaker, names: Mapping[str, str]) -> Fix:
    workload = speaker.workload or Ref("Deployment", "kube-system", "coredns")
    if workload.name != "coredns":
        return by_hand(f"Correct '{names['word']}' in the Corefile, in the chart or the operator that writes it.")
    return correct_corefile(speaker.cli, workload, [names["word"]], are_plugins=bool(names["plugin"]))


ROWS = (
    Program.KUBELET.prints(
        "no_cni_config",
        "containerd: go-cni; cri-o: ocicni; kubernetes: dockershim",
        r"cni plugin not initialized|cni config uninitialized|[Nn]o CNI configuration file|Missing CNI default network",
        "The node's runtime has no CNI configuration, which the network plugin should write.",
        when(
            lambda speaker: speaker.cli == "oc",
            do(
                "Get the network's pods running on the node.",
                "oc get pods --all-namespaces -o wide | grep -E '^openshift-(sdn|ovn|multus|network)'",
            ),
            do(
                "Get the network plugin's pod running on the node, or delete it so that it writes its file again. With "
                "no such pod, install the plugin, or restore the file in /etc/cni/net.d and restart the runtime."
            ),
        ),
        follows=(Part.NETWORK_PLUGIN,),
    ),
    Program.POD_START.prints(
        "cni_binary_missing",
        "containernetworking/cni: pkg/invoke",
        r"failed to find plugin \W{0,3}(?P<plugin>[\w-]+)\W{0,3} in path \[(?P<path>[^]]+)",
        "The CNI plugin {plugin} is not in {path}.",
        do("Install it there, or restart the network plugin's pod on the node. Check the runtime's bin_dir too."),
        follows=(Part.NETWORK_PLUGIN,),
    ),
    Program.POD_START.prints(
        "cni_version",
        "containernetworking/cni: pkg/version",
        r"incompatible CNI versions|plugin \S+ does not support config version|unsupported CNI result version",
        "The node's CNI plugins do not support the cniVersion of its configuration.",
        do("Upgrade the plugins in /opt/cni/bin, or set a cniVersion that they support in /etc/cni/net.d."),
    ),
    Program.POD_START.prints(
        "cni_unauthorized",
        "projectcalico/calico: cni-plugin; multus-cni",
        r"error getting ClusterInformation: connection is unauthorized|Multus: .{0,300}Unauthorized",
        "The token in the CNI plugin's kubeconfig on the node is no longer valid.",
        do("Delete the network plugin's pod on the node, so that it writes a new one. Upgrade it, so that it renews."),
        follows=(Part.NETWORK_PLUGIN,),
    ),
    Program.POD_START.prints(
        "no_addresses",
        "containernetworking/plugins: host-local; aws/amazon-vpc-cni-k8s",
        r"no IP addresses available in range set|failed to assign an IP address to container",
        "The node has no free address for a pod.",
        do(
            "Widen the range or the subnet. With host-local, each file in /var/lib/cni/networks is an address and "
            "holds a sandbox's id: remove only those whose id crictl pods does not list, or two pods get one address."
        ),
    ),
    Program.POD_START.prints(
        "bridge_address",
        "containernetworking/plugins: bridge",
        r"(?P<bridge>cni\d)\W{0,3} already has an IP address different from",
        "The bridge {bridge} still has the address of an earlier pod range.",
        do(
            "The plugin makes the bridge anew for the next pod.",
            on_node=["ip link delete {bridge}"],
            warning="Drain the node first: pods on the bridge lose their network until they are replaced.",
        ),
    ),
    Program.POD.prints(
        "ipset",
        "netfilter: ipset",
        r"Kernel and userspace incompatible: settype",
        "Its ipset tool is too old for sets that a newer one, such as kube-proxy's, made on the node.",
        do("Upgrade the network plugin to a release with a newer ipset (Calico: 3.27.2 or later)."),
    ),
    Program.ANY.prints(
        "br_netfilter",
        "flannel-io/flannel: main.go",
        r"Failed to check br_netfilter|bridge-nf-call-iptables: no such file",
        "The kernel module br_netfilter is not loaded. Since 1.30 kubeadm does not check for it.",
        do(
            "Load it now and at each boot, here and on every node that is set up alike.",
            on_node=["modprobe br_netfilter && echo br_netfilter >> /etc/modules-load.d/br_netfilter.conf"],
        ),
    ),
    Program.ANY.prints(
        "iptables",
        "netfilter: iptables",
        r"can't initialize ip6?tables table|table `\w+' is incompatible, use 'nft'"
        r"|Extension \w+ revision 0 not supported"
        r"|unknown option \W{1,3}--(?:set-x?mark|xor-mark|random-fully)",
        "The iptables in use does not fit the node's kernel: a module is missing, or legacy and nft rules are mixed.",
        do("Load the module or upgrade the kernel, and have kube-proxy and the network plugin use the host's backend."),
    ),
    Program.POD.prints(
        "conntrack_max",
        "kubernetes: cmd/kube-proxy/app",
        r"nf_conntrack_max: permission denied",
        "kube-proxy may not set nf_conntrack_max, as in a container on a newer kernel.",
        change_setting("Set conntrack.maxPerCore to 0", in_file=True),
    ),
    Program.POD.prints(
        "no_pod_cidr",
        "flannel-io/flannel: pkg/subnet/kube",
        r"pod cidr not assigned|subnet \S+ specified in the flannel net config doesn't contain",
        "The node has no pod range, or one outside flannel's network.",
        do(
            "Set Network in flannel's net-conf.json to the cluster's pod range. If the nodes have no podCIDR, give the "
            "controller manager --allocate-node-cidrs and that --cluster-cidr. A Node's podCIDR cannot be changed."
        ),
    ),
    Program.CONTROLLERS.prints(
        "outside_cluster_cidr",
        "kubernetes: pkg/controller/nodeipam",
        r"cidr (?P<subnet>[\w.:/]+) is out the range of cluster cidr (?P<range>[\w.:/]+)",
        "A node has the pod subnet {subnet}, which is outside the cluster's {range}.",
        change_setting("Set --cluster-cidr back to the range that holds {subnet}"),
    ),
    Program.API_CLIENT.prints(
        "no_serving_certificate",
        "kubernetes: pkg/kubelet/server; crypto/tls",
        r":10250\S{0,400} remote error: tls: internal error",
        "The kubelet that it asks has no serving certificate, most often because its request waits for approval.",
        do("Find the kubelet's pending request, and approve it if the machine is yours:", "{cli} get csr"),
    ),
    Program.POD.prints(
        "bird",
        "projectcalico/calico: node/pkg/health",
        r"BGP not established with (?P<peers>[\d.,:a-f]+)",
        "Calico has no BGP session with {peers}.",
        do("Open TCP port 179 between the nodes, and check that IP_AUTODETECTION_METHOD picks the right interface."),
        symptom=True,
    ),
    Program.POD.prints(
        "corefile",
        "coredns: caddyfile and its plugins",
        r"Corefile:\d+ - .{0,40}?(?:[Uu]nknown (?:(?P<plugin>directive)|property)|Unexpected token) '(?P<word>[\w-]+)'",
        "This CoreDNS does not know '{word}' in its Corefile.",
        _correct_corefile,
    ),
    Program.POD.prints(
        "corefile_missing",
        "coredns: coremain; kubernetes issue 91979",
        r"open /etc/coredns/Corefile: no such file",
        "CoreDNS's volume has no Corefile, as after a migration that stopped half way.",
        do("In the Deployment's config-volume, map the key Corefile, not Corefile-backup, to the path Corefile."),
    ),
    Program.POD.prints(
        "dns_loop",
        "coredns: plugin/loop",
        r"plugin/loop: (?:Loop \(.{0,80}\) detected|Seen .{0,80} more than twice)",
        "CoreDNS forwards to itself: the node's resolv.conf names a local resolver.",
        lambda speaker, _names: (
            speaker.installer.change(
                Part.KUBELET,
                "Set resolvConf to a file of real servers, such as /run/systemd/resolve/resolv.conf,",
                True,
            )
            + by_hand("Then delete CoreDNS's pods: a pod keeps the resolv.conf that it was created with.")
        ),
    ),
    Program.ANY.prints(
        "low_port",
        "coredns: core/dnsserver",
        r"listen (?:tcp|udp)\d? \S*:(?P<port>\d{1,3}): bind: permission denied",
        "It runs without root, and may not bind port {port}.",
        do("Give the container the capability NET_BIND_SERVICE, or set net.ipv4.ip_unprivileged_port_start=0 for it."),
    ),
)
