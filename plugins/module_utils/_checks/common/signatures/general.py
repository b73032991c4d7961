"""What any program may say. The last rows only point at another part."""

from __future__ import annotations

from ...api import Part
from .signature import Program, change_setting, do, installing, reads_stored_config, renew_certificates, when

_UNREACHED = r"(?:connection refused|i/o timeout|no route to host|network is unreachable|deadline exceeded)"

ROWS = (
    Program.ANY.prints(
        "certificate_expired",
        "Go: crypto/x509",
        r"certificate has expired or is not yet valid|tls: expired certificate",
        "A certificate has expired, or the clock is wrong.",
        renew_certificates,
        follows=(Part.CERTIFICATES,),
    ),
    (Program.ANY | Program.BOOTSTRAP).prints(
        "disk_full",
        "Linux: ENOSPC",
        r"[Nn]o space left on device",
        "A disk is full.",
        when(
            installing,
            do("Give the host a disk of 100 GB or more."),
            do("Free space or inodes where the line says. On a node, start with unused images: crictl rmi --prune."),
        ),
    ),
    Program.ANY.prints(
        "port_taken",
        "Go: net",
        r":(?P<port>\d+): bind: address already in use",
        "Another process holds port {port}.",
        do("Find it, and stop it if it is a leftover.", on_node=["ss -lntup sport = :{port}"]),
    ),
    Program.ANY.prints(
        "address_gone",
        "Go: net",
        r"listen tcp (?P<address>[\d.]+):\d+: bind: cannot assign requested address",
        "It is told to listen on {address}, which the node does not have.",
        change_setting("Give the node that address back, or replace {address}"),
    ),
    Program.ANY.prints(
        "unknown_authority",
        "Go: crypto/x509",
        r"x509: certificate signed by unknown authority|remote error: tls: (?:bad certificate"
        r"|unknown certificate auth)",
        "One side of a connection does not trust the other's certificate.",
        do("Give the client the CA that signed the server's certificate, or restart whichever still uses an old one."),
        follows=(Part.CERTIFICATES,),
        symptom=True,
    ),
    Program.ANY.prints(
        "file_missing",
        "Go: os",
        r"(?:open|stat) (?P<file>/(?:etc|var/lib)/(?:kubernetes|ssl|etcd|rancher|kubelet)/[\w./-]+): no such file",
        "It cannot find {file}.",
        when(
            reads_stored_config,
            do(
                "Restore {file} on the node. If it is there, the manifest does not mount it: an upgrade drops volumes "
                "that were added by hand. Add the mount, and list it under extraVolumes in kube-system/kubeadm-config."
            ),
            do("Restore {file} on the node. If it is there, mount it into the pod."),
        ),
        symptom=True,
    ),
    Program.ANY.prints(
        "runtime_down",
        "kubernetes: cri-client",
        rf"container runtime is down|PLEG is not healthy|dial unix \S+\.sock: connect: (?:no such file|{_UNREACHED})"
        r"|Cannot connect to the Docker daemon",
        "The container runtime, or whatever serves that socket, does not answer.",
        do("On the node, start the runtime, and check that the socket's path is the one that it listens on."),
        follows=(Part.RUNTIME,),
        symptom=True,
    ),
    Program.ANY.prints(
        "etcd_unreachable",
        "kubernetes: apiserver/pkg/storage",
        rf":2379\b.{{0,200}}{_UNREACHED}|error creating storage factory|Unable to create storage backend"
        r"|etcdserver: (?:request timed out|no leader|leader changed)"
        r"|\"command failed\" err=\"context deadline exceeded",
        "It gets no answer from etcd.",
        do(
            "Get etcd running with a quorum. If it does run, see that its --listen-client-urls has the address that "
            "was asked, and check the API server's --etcd-servers and its client certificate."
        ),
        follows=(Part.ETCD,),
        symptom=True,
    ),
    Program.API_SERVER.prints(
        "start_hook",
        "kubernetes: apiserver/pkg/server",
        r"PostStartHook \W{1,3}(?P<hook>[\w/-]+)\W{1,3} failed"
        r"|poststarthook/(?P<other>[\w/-]{1,100}) (?:check )?failed",
        "Its start-up step {hook}{other} does not finish.",
        do(
            "That step writes to the cluster: look for a slow etcd, or an admission webhook that matches "
            "every resource."
        ),
        follows=(Part.ETCD,),
        symptom=True,
    ),
    Program.API_CLIENT.prints(
        "api_unreachable",
        "kubernetes: client-go",
        rf"dial tcp \S+:6443: (?:connect: )?{_UNREACHED}|leaderelection lost|[Ll]eader ?election lost",
        "It gets no answer from the API server.",
        do("Get the API server, and any load balancer before it, answering. This then recovers by itself."),
        follows=(Part.API_SERVER,),
        symptom=True,
    ),
    Program.CONTROLLERS.prints(
        "api_address",
        "kubernetes: client-go",
        r"https://(?P<address>[\w.\[\]:-]{1,260}:(?!443/|6443/|8443/)\d+)/apis?/\S{1,400} dial tcp \S+ connect: "
        r"connection refused",
        "It looks for the API server at {address}, where nothing listens.",
        do(
            "If that is a proxy, start it. Otherwise correct the server in the file that its --kubeconfig names, "
            "and restart it: it reads that file only once."
        ),
        follows=(Part.API_SERVER,),
        symptom=True,
    ),
    Program.API_CLIENT.prints(
        "service_unreachable",
        "kubernetes: client-go; coredns: plugin/ready",
        rf"dial tcp (?:\d+\.\d+\.\d+\.1|\[\S+::1\]):443: (?:connect: )?{_UNREACHED}"
        rf"|(?:Still waiting on|Plugins not ready): \W{{1,3}}kubernetes",
        "It does not reach the API server through the kubernetes Service.",
        do("Get kube-proxy and the network plugin working on its node, and check the node's firewall."),
        follows=(Part.SERVICE_PROXY, Part.NETWORK_PLUGIN, Part.API_SERVER),
        symptom=True,
    ),
    Program.ANY.prints(
        "dns_unreachable",
        "Go: net",
        rf"lookup \S+ on \S+:53: .{{0,120}}(?:{_UNREACHED}|server misbehaving)",
        "Its nameserver does not answer.",
        do("Get the cluster's DNS pods ready, and check that this node reaches them."),
        follows=(Part.CLUSTER_DNS, Part.SERVICE_PROXY, Part.NETWORK_PLUGIN),
        symptom=True,
    ),
    Program.POD_START.prints(
        "sandbox_network",
        "containerd and cri-o",
        r"failed to (?:setup network for sandbox|create pod network sandbox)|network is not ready",
        "The node's network plugin does not give it a network.",
        do("Get the network plugin's pod on that node ready. If it was replaced, remove its file from /etc/cni/net.d."),
        follows=(Part.NETWORK_PLUGIN,),
        symptom=True,
    ),
    Program.API_CLIENT.prints(
        "cache_not_synced",
        "kubernetes-sigs/controller-runtime",
        r"failed to wait for \S+ caches to sync|timed out waiting for cache to be synced",
        "It could not list something that it watches.",
        do("Look further up in its log for an API that is not served, or that it may not read."),
        symptom=True,
    ),
)
