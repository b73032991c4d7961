"""The files of healthy hosts, as k3s, RKE2 and kOps lay them out."""

from tests.unit.made_certificates import Made, kubeconfig
from tests.unit.staged_host import StagedHost

K3S_UNIT = """[Service]
Type=notify
EnvironmentFile=-/etc/default/%N
EnvironmentFile=-/etc/systemd/system/{unit}.service.env
ExecStartPre=-/sbin/modprobe overlay
ExecStart=/usr/local/bin/k3s \\
    {role} \\
{arguments}
"""
UNITS = {"k3s": {"server": "k3s", "agent": "k3s-agent"}, "rke2": {"server": "rke2-server", "agent": "rke2-agent"}}
KUBELET_KIND = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
RKE2_PODS = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler")
# Each certificate below server/tls, by its CA.
SIGNED = {
    "client-ca": "client-admin client-controller client-scheduler client-kube-apiserver client-supervisor",
    "server-ca": "serving-kube-apiserver kube-scheduler/kube-scheduler",
    "request-header-ca": "client-auth-proxy",
    "etcd/server-ca": "etcd/client etcd/server-client",
    "etcd/peer-ca": "etcd/peer-server-client",
}
CAS = {name: Made(f"{name}@1700000000", end=3500) for name in SIGNED}
_EVERY_HOST = {"/var/lib/kubelet/pods": None, "/run/systemd/system": None, "/sys/fs/cgroup/cgroup.controllers": "cpu\n"}


def issued(ca, **dates):
    """Each file holds its CA too."""
    return Made("leaf", CAS[ca], **dates).pem + CAS[ca].pem


def k3s_unit(role, *arguments):
    """As its install script writes it."""
    unit, lines = UNITS["k3s"][role], "".join(f"\t'{word}' \\\n" for word in arguments)
    return {f"/etc/systemd/system/{unit}.service": K3S_UNIT.format(unit=unit, role=role, arguments=lines)}


def rancher_files(name, role, data=""):
    config = "token: hunter2\n" + (f"data-dir: {data}\n" if data else "")
    data = data or f"/var/lib/rancher/{name}"
    files = _EVERY_HOST | {
        f"/etc/rancher/{name}/config.yaml": config,
        "/run/k3s/containerd": None,
        f"{data}/agent/client-ca.crt": CAS["client-ca"].pem,
        f"{data}/agent/server-ca.crt": CAS["server-ca"].pem,
        f"{data}/agent/serving-kubelet.crt": issued("server-ca"),
        f"{data}/agent/kubelet.kubeconfig": "clusters:\n- cluster:\n    server: https://127.0.0.1:6443\n",
        f"{data}/agent/etc/kubelet.conf.d/00-{name}-defaults.conf": KUBELET_KIND
        + "failSwapOn: false\nclusterDNS:\n- 10.43.0.10\nclusterDomain: cluster.local\n",
        **{f"{data}/agent/client-{who}.crt": issued("client-ca") for who in ("kubelet", "kube-proxy")},
    }
    if name == "k3s":
        files |= k3s_unit(role)
    else:
        unit = "[Service]\nEnvironmentFile=-/etc/default/%N\nExecStart=/usr/local/bin/rke2 {}\n"
        files |= {f"/usr/local/lib/systemd/system/rke2-{one}.service": unit.format(one) for one in UNITS[name]}
    if role == "server":
        files[f"/etc/rancher/{name}/{name}.yaml"] = kubeconfig(CAS["server-ca"], Made("admin", CAS["client-ca"]))
        files[f"{data}/server/db/etcd/config"] = (
            "advertise-client-urls: https://127.0.0.1:2379\ninitial-advertise-peer-urls: https://127.0.0.1:2380\n"
            f"data-dir: {data}/server/db/etcd\nlisten-metrics-urls: http://127.0.0.1:2381\n"
        )
        files[f"{data}/server/db/etcd/member/snap/db"] = "x" * 4096
        for ca, leaves in SIGNED.items():
            files[f"{data}/server/tls/{ca}.crt"] = CAS[ca].pem
            files |= {f"{data}/server/tls/{leaf}.crt": issued(ca) for leaf in leaves.split()}
    return files


def kops_files():
    ca = Made("kubernetes-ca", end=3500)
    return _EVERY_HOST | {
        "/opt/kops/conf/kube_env.yaml": "InstanceGroupRole: Node\n",
        "/etc/kubernetes/manifests/kube-proxy.manifest": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: kube-proxy\n"
        "spec:\n  containers:\n  - name: kube-proxy\n    image: registry.k8s.io/kube-proxy:v1.33.4\n",
        "/lib/systemd/system/kubelet.service": "[Service]\nEnvironmentFile=/etc/sysconfig/kubelet\n"
        'ExecStart=/usr/local/bin/kubelet "$DAEMON_ARGS"\n',
        "/etc/sysconfig/kubelet": 'DAEMON_ARGS="--cgroup-driver=systemd --client-ca-file=/srv/kubernetes/ca.crt '
        "--cloud-provider=external --cluster-dns=100.64.0.10 --cluster-domain=cluster.local "
        "--kubeconfig=/var/lib/kubelet/kubeconfig --pod-infra-container-image=registry.k8s.io/pause:3.9 "
        "--pod-manifest-path=/etc/kubernetes/manifests --register-schedulable=true "
        '--config=/var/lib/kubelet/kubelet.conf"\n',
        "/var/lib/kubelet/kubelet.conf": KUBELET_KIND
        + "containerRuntimeEndpoint: unix:///run/containerd/containerd.sock\n",
        "/var/lib/kubelet/kubeconfig": kubeconfig(ca, Made("system:node:i-1", ca)),
        "/srv/kubernetes/ca.crt": ca.pem,
        "/srv/kubernetes/kubelet-server.crt": Made("i-1", ca).pem,
    }


def rancher_host(folder, name, role, files=None, version="1.33.4", data="", shell="dash"):
    staged = StagedHost(folder, rancher_files(name, role, data) | (files or {}), shell)
    suffix = "k3s1" if name == "k3s" else "rke2r1"
    return staged.tools(**{name: f"echo '{name} version v{version}+{suffix} (1a2b3c4d)'; echo 'go version go1.24.5'"})
