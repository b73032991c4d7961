"""Log bundles in the layout of installer-gather.sh. They are written for the tests, and come from no installation."""

DOMAIN = "lab.example.com"
ADDRESSES = ("192.0.2.101", "192.0.2.102", "192.0.2.103")
BOOTKUBE = "bootstrap/journals/bootkube.log"
SERVER = f"bootstrap/containers/machine-config-server-{'a' * 64}.log"
NO_ENTRIES = "-- Logs begin at Thu 2019-10-31 14:03:01 UTC. --\n-- No entries --\n"
LISTENING = "I1031 14:04:25.000000       1 api.go:51] launching server\n"
REQUESTED = "I1031 14:04:26.885488       1 api.go:97] Pool master requested by 192.0.2.80:46260\n"

RENDERED = ["Rendering MCO manifests...", "Starting etcd certificate signer...", "Waiting for etcd cluster..."]
HEALTHY = "https://etcd-{}." + DOMAIN + ":2379 is healthy: successfully committed proposal: took = 2.3ms"
REFUSED = (
    "https://etcd-{}." + DOMAIN + ":2379 is unhealthy: failed to connect: dial tcp {}:2379: connect: connection refused"
)
RETRY = ["Error: unhealthy cluster", "etcdctl failed. Retrying in 5 seconds..."]
ETCD_DOWN = [*(REFUSED.format(n, address) for n, address in enumerate(ADDRESSES)), *RETRY]
ETCD_UP = [*(HEALTHY.format(n) for n in range(3)), "etcd cluster up. Killing etcd certificate signer..."]
API_DOWN = [
    "Starting temporary bootstrap control plane...",
    'Still waiting for the Kubernetes API: Get "https://localhost:6443/readyz": dial tcp [::1]:6443: connect: '
    "connection refused",
]
API_UP = ["API is up", "\tPod Status:openshift-kube-apiserver/kube-apiserver\tDoesNotExist"]
COMPLETE = ["\tPod Status:openshift-kube-apiserver/kube-apiserver\tReady", "bootkube.service complete"]

STARTED = [
    "systemd[1]: Started Kubernetes Kubelet.",
    "hyperkube[1154]: I1031 14:10:00.1 server.go:1055] Started kubelet",
]
UNSIGNED = [
    "hyperkube[1154]: E1031 14:49:37.907026 1154 certificate_manager.go:385] Failed while requesting a signed "
    "certificate from the master: cannot create certificate signing request: the server rejected our request"
]
SIGNED = ["hyperkube[1154]: I1031 14:52:00.1 kubelet_node_status.go:75] Successfully registered node"]
CRASH = [
    "systemd[1]: Started Kubernetes Kubelet.",
    "hyperkube[1154]: F1031 14:10:00.1 server.go:273] failed to run Kubelet: unable to load bootstrap kubeconfig",
    "systemd[1]: kubelet.service: Main process exited, code=exited, status=255/n/a",
]


def journal(host, lines, unit=""):
    return "".join(f"Oct 31 14:45:33 {host}.{DOMAIN} {unit}{line}\n" for line in lines)


def master(number, kubelet=(*STARTED, *UNSIGNED), containers=("discovery", "certs")):
    folder = f"control-plane/{ADDRESSES[number]}"
    return {
        f"{folder}/failed-units.txt": "0 loaded units listed.\n",
        f"{folder}/journals/kubelet.log": journal(f"etcd-{number}", kubelet) or NO_ENTRIES,
        f"{folder}/journals/crio.log": journal(f"etcd-{number}", ["systemd[1]: Started Open Container Daemon."]),
        f"{folder}/containers": None,
        **{f"{folder}/containers/{name}-{'b' * 64}.log": f"last words of {name}\n" for name in containers},
    }


def silent(number):
    return {f"control-plane/{ADDRESSES[number]}": None}


def bundle(bootkube, *masters, server=LISTENING + REQUESTED * 3):
    files = {
        "failed-units.txt": "0 loaded units listed.\n",
        BOOTKUBE: journal("bootstrap", bootkube, "bootkube.sh[1783]: "),
        "bootstrap/journals/approve-csr.log": journal(
            "bootstrap", ['error: the server doesn\'t have a resource type "csr"'], "approve-csr.sh[1790]: "
        ),
        f"bootstrap/containers/machine-config-controller-{'c' * 64}.log": (
            "W1031 14:04:22.426844 1 render.go:137] Warning: the controller config referenced an unsupported platform\n"
        ),
        **({SERVER: server} if server else {}),
    }
    for host in masters:
        files |= host
    return {f"log-bundle-20191031145106/{path}": content for path, content in files.items()}


def incident():
    """Bug 1768051: no container on two hosts, and only etcd's init containers on the third."""
    return bundle([*RENDERED, *ETCD_DOWN * 3], master(0, containers=()), master(1, containers=()), master(2))


def succeeded():
    """The same errors at first."""
    joined = [master(n, [*CRASH, *STARTED, *UNSIGNED, *SIGNED], ["etcd-member"]) for n in range(3)]
    return bundle([*RENDERED, *ETCD_DOWN * 3, *ETCD_UP, *API_DOWN, *API_UP, *COMPLETE], *joined)
